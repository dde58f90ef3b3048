// SPDX-License-Identifier: MIT
/* The window's layout against literal values: the host and the model share it, mistakes and all. */
#include "selftests/copy/rig.h"

TEST(offsets_are_those_of_the_hardware)
{
	static const struct {
		unsigned int member;
		u32 address;
		u64 offset;
	} known[] = {
		{ 0, 0x8, 0x80 },	    { 4, 0, 0x40 },
		{ 1, 0, 0x40000 },	    { 0, 0x2000, 0x100000 },
		{ 0, 0x4000, 0x10000000 },  { 0, 0x8000, 0x200000 },
		{ 5, 0x123458, 0x49545c0 }, { 7, 0x3fffff8, 0x1fffdffc0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		assert_int_equal(dpu_window_offset(known[i].member, known[i].address),
				 known[i].offset);
		assert_int_equal(defined_offset(known[i].member, known[i].address),
				 known[i].offset);
	}
}

TEST(any_offset_is_the_defined_one_and_avoids_the_control_half)
{
	u64 generator = test_seed();

	for (int i = 0; i < 100000; i++) {
		unsigned int member = random_below(&generator, DPU_NR_MEMBERS);
		u32 address = random_below(&generator, DPU_MRAM_SIZE / 8) * 8;
		u64 offset = dpu_window_offset(member, address);

		assert_int_equal(offset, defined_offset(member, address));
		assert_int_equal(offset & DPU_WINDOW_CONTROL_BIT, 0);
		assert_int_equal(dpu_window_member(offset), member);
	}
}

TEST(byte_i_of_chip_c_is_at_8i_plus_c)
{
	u8 line[DPU_LINE_SIZE];

	for (unsigned int i = 0; i < sizeof(line); i++)
		line[i] = 0x10 * (i / 8) + i % 8;
	dpu_transpose_line(line, line);
	for (unsigned int i = 0; i < 8; i++)
		for (unsigned int chip = 0; chip < 8; chip++)
			assert_int_equal(line[8 * i + chip], 0x10 * chip + i);
}

TEST(a_lane_is_reached_at_any_address_and_size)
{
	static u8 data[3 * DPU_RUN_SIZE], back[sizeof(data)];
	struct rig rig = rig_open(DPU_SIMD_NONE);
	u64 generator = test_seed();

	for (int round = 0; round < 100; round++) {
		unsigned int dpu = random_below(&generator, DPU_NR_DPUS);
		u32 size = random_below(&generator, round % 2 ? 40 : sizeof(data));
		u32 address = 1 + random_below(&generator, DPU_MRAM_SIZE - size - 1);

		random_fill(&generator, data, size);
		dpu_lane_write(rig.dimm, dpu, address, data, size);
		dpu_lane_read(rig.dimm, dpu, address, back, size);
		assert_memory_equal(back, data, size);

		assert_int_equal(rig.dimm[defined_offset(dpu, address - 1)], 0);
		assert_int_equal(rig.dimm[defined_offset(dpu, address + size)], 0);
		for (u32 i = 0; i < size; i++) {
			u64 offset = defined_offset(dpu, address + i);

			assert_int_equal(rig.dimm[offset], data[i]);
			assert_int_equal(rig.dimm[offset ^ 1], 0);
			rig.dimm[offset] = 0;
		}
	}
	rig_close(&rig);
}
