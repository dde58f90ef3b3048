// SPDX-License-Identifier: MIT
#include "common/window.h"
#include "selftests/core/rig.h"

/* Bytes 0x81 to 0x88 at address 16, and that address in r1. */
#define BYTES "move r2, 0x88878685; move r3, 0x84838281; sd zero, 16, d2; move r1, 16; "
/* Ones from address 16 to 23, a value to store in d2, and that address in r1. */
#define ONES "sd zero, 16, -1; move r2, 0x08070605; move r3, 0x04030201; move r1, 16; "

CORE_TEST(loads)
{
	static const struct rig_case cases[] = {
		{ BYTES "lbu r0, r1, 3", "r0=0x84" },
		{ BYTES "lbs r0, r1, 5", "r0=0xffffff86" },
		{ BYTES "lhu r0, r1, 2", "r0=0x8483" },
		{ BYTES "lhs r0, r1, 6", "r0=0xffff8887" },
		{ BYTES "lw r0, r1, 4", "r0=0x88878685" },
		{ BYTES "move r1, 100; lw r0, r1, -84", "r0=0x84838281" },
		{ BYTES "lw r0, lneg, 17", "r0=0x84838281" },
		{ BYTES "ld d0, r1, 0", "r0=0x88878685 r1=0x84838281" },
		{ BYTES "lbu !big, r0, r1, 3", "r0=0x84" },
		{ BYTES "lhu !big, r0, r1, 2", "r0=0x8384" },
		{ BYTES "lhs !big, r0, r1, 2", "r0=0xffff8384" },
		{ BYTES "lw !big, r0, r1, 4", "r0=0x85868788" },
		{ BYTES "ld !big, d4, r1, 0", "r4=0x81828384 r5=0x85868788" },
		{ BYTES "lbu.u d2, r1, 0", "r2=0 r3=0x81" },
		{ BYTES "lbs.s d4, r1, 0", "r4=-1 r5=0xffffff81" },
		{ BYTES "lhu.u d2, r1, 0", "r2=0 r3=0x8281" },
		{ BYTES "lhs.s d4, r1, 0", "r4=-1 r5=0xffff8281" },
		{ BYTES "lw.u d2, r1, 0", "r2=0 r3=0x84838281" },
		{ BYTES "lw.s d4, r1, 0", "r4=-1 r5=0x84838281" },
		{ BYTES "lw r0, zero, 0", "r0=0 zf=0 cf=0" },
		{ BYTES "sub zero, one, 1, false; lw r0, r1, 0; sw r1, 0, r0", "zf=1 cf=1" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
}

CORE_TEST(stores)
{
	static const struct rig_case cases[] = {
		{ ONES "sb r1, 1, r3", "@16=0xffff01ff @20=-1" },
		{ ONES "sh r1, 6, r3", "@16=-1 @20=0x0201ffff" },
		{ ONES "sw r1, 4, r3", "@16=-1 @20=0x04030201" },
		{ ONES "sd r1, 0, d2", "@16=0x04030201 @20=0x08070605" },
		{ ONES "sh !big, r1, 0, r3", "@16=0xffff0102" },
		{ ONES "sw !big, r1, 0, r3", "@16=0x01020304 @20=-1" },
		{ ONES "sd !big, r1, 0, d2", "@16=0x05060708 @20=0x01020304" },
		{ ONES "sb r1, 2, 0x12", "@16=0xff12ffff" },
		{ ONES "sh r1, 2, 0x1234", "@16=0x1234ffff" },
		{ ONES "sw r1, -4, -2", "@12=-2 @8=0" },
		{ ONES "sd r1, 0, 0x1234", "@16=0x1234 @20=0" },
		{ ONES "sd r1, 8, -0x1234", "@24=-0x1234 @28=-1" },
		{ ONES "sd !big, r1, 0, 0x1234", "@16=0 @20=0x34120000" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
}

CORE_TEST(stores_of_the_thread_number)
{
	rig_load(rig, "sb_id zero, 1, 0x21; sh_id zero, 6, 0x100; sw_id zero, 8, -16; "
		      "sd_id zero, 16, -0x100; sw_id !big, zero, 24, 0");
	dpu_core_boot(rig->core, 5);
	rig_finish(rig);
	rig_expect(rig,
		   "@0=0x2500 @4=0x01050000 @8=-11 @12=0 @16=0xffffff05 @20=-1 @24=0x05000000");
}

static void expect_refused(struct rig *rig, const char *access, u32 pointer,
			   enum dpu_fault_cause cause, u32 size)
{
	rig_run(rig, "move r0, 7; move r1, %u; %s; move r0, 8", pointer, access);
	rig_expect(rig, "fault r0=7 pc=3 @0=0");
	rig_expect_fault(rig, DPU_FAULT_MEMORY,
			 (struct dpu_fault_detail){ cause, 0, 2, pointer, size });
}

CORE_TEST(bad_addresses_fault)
{
	u32 end = rig->config.chip->v1b ? 63488 : 65536;

	rig_run(rig, "move r1, %u; sd r1, -8, -1; lbu r0, r1, -1", end);
	rig_expect(rig, "r0=0xff");
	expect_refused(rig, "lbu r0, r1, 0", end, DPU_CAUSE_OUTSIDE_WRAM, 1);
	expect_refused(rig, "sd r1, 0, d0", end, DPU_CAUSE_OUTSIDE_WRAM, 8);
	expect_refused(rig, "sw r1, 0, r0", 0xfffffc, DPU_CAUSE_OUTSIDE_WRAM, 4);
	expect_refused(rig, "sh r1, 0, r0", 1, DPU_CAUSE_MISALIGNED, 2);
	expect_refused(rig, "lw r0, r1, 0", 2, DPU_CAUSE_MISALIGNED, 4);
	expect_refused(rig, "ld d0, r1, 0", 4, DPU_CAUSE_MISALIGNED, 8);
}

CORE_TEST(the_top_byte_of_an_address_is_ignored)
{
	rig_run(rig, "move r1, 0xc0000010; sw r1, 4, 77; lw r0, zero, 20; lbu r2, r1, 4");
	rig_expect(rig, "r0=77 r2=77");
}

CORE_TEST(bounded_pointers)
{
	static const struct rig_case cases[] = {
		{ BYTES "move r1, 0x00190010; lw r0, s1, 4", "r0=0x88878685" },
		{ BYTES "move r1, 0x00180010; lbu r0, s1, 7", "r0=0x88" },
		{ ONES "move r1, 0x00190010; sd s1, 0, d2; sb s1, 8, 9", "@20=0x08070605 @24=9" },
		{ "move r1, 0x0100fff0; add s0, s1, 15", "r0=0x0100ffff cf=0" },
		{ "move r1, 0x01000010; sub s0, s1, 16", "r0=0x01000000 cf=1" },
		{ "move r1, 0x01000010; add s0, s1, -16", "r0=0x01000000" },
		{ "move r1, 0x01000010; move r2, 8; sub s0, s1, s2", "r0=0x01000008" },
		{ "move r1, 0x01000010; sub s0, s1, 17", "fault r0=0x00ffffff pc=2" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
	expect_refused(rig, "lw r0, s1, 4", 0x00180010, DPU_CAUSE_OUT_OF_BOUNDS, 4);
	expect_refused(rig, "sb s1, 8, r0", 0x00180010, DPU_CAUSE_OUT_OF_BOUNDS, 1);

	rig_load(rig, "move r1, 0xab00fff0; add s0, s1, 16");
	dpu_core_boot(rig->core, 3);
	rig_finish(rig);
	rig_expect(rig, "fault t3 r0=0x06010000");
	rig_expect_fault(rig, DPU_FAULT_MEMORY,
			 (struct dpu_fault_detail){ DPU_CAUSE_OUT_OF_BOUNDS, 3, 1, 0xab00fff0, 0 });
}

CORE_TEST(dma_sizes_and_rounding)
{
	static const struct rig_case cases[] = {
		{ "move r1, 64; move r2, 16; ldma r1, r2, 1", "@60=0 @64=16 @76=28 @80=0" },
		{ "move r1, 71; move r2, 23; ldma r1, r2, 0", "@64=16 @68=20 @72=0" },
		{ "move r1, 0x02000040; ldma r1, r2, 1", "@92=28 @96=0" },
		{ "move r1, 0xff000040; ldma r1, r2, 2", "@76=12 @80=0" },
		{ "move r2, 8; ldma zero, r2, 255", "@0=8 @2044=2052 @2048=0" },
		{ "sub zero, one, 1, false; ldma zero, r2, 0", "zf=1 cf=1" },
	};
	u32 *words = (u32 *)rig->config.mram;

	for (u32 i = 0; i < 1024; i++)
		words[i] = 4 * i;
	rig_run_cases(rig, cases, ARRAY_SIZE(cases));

	rig_run(rig, BYTES "move r2, 0x2f; add r1, r1, 0x01000003; sdma r1, r2, 0; ldma r1, r2, 2");
	assert_memory_equal(&words[9], ((u32[]){ 36, 0x84838281, 0x88878685, 0, 0, 56 }), 24);
	assert_int_equal(rig_counts(rig).mram_writes, 1);
	assert_int_equal(rig_counts(rig).mram_write_bytes, 16);
	assert_int_equal(rig_counts(rig).mram_reads, 1);
	assert_int_equal(rig_counts(rig).mram_read_bytes, 32);
}

/* Each transfer is of 16 bytes. */
static void expect_dma(struct rig *rig, const char *mnemonic, u32 local, u32 mram,
		       enum dpu_fault_cause cause, u32 value)
{
	rig_run(rig, "move r1, %u; move r2, %u; %s r1, r2, 1", local, mram, mnemonic);
	assert_int_equal(rig_counts(rig).mram_reads + rig_counts(rig).mram_writes, !cause);
	if (cause == DPU_CAUSE_NONE)
		rig_expect(rig, "pc=4");
	else
		rig_expect_fault(rig, DPU_FAULT_DMA,
				 (struct dpu_fault_detail){ cause, 0, 2, value, 16 });
}

CORE_TEST(dma_beyond_a_memory_faults)
{
	u32 wram = rig->config.chip->v1b ? 63488 : 65536;
	u32 iram = 8 * (rig->config.chip->v1b ? 3968 : 4096);

	expect_dma(rig, "ldma", wram - 16, 0x4000000 - 16, DPU_CAUSE_NONE, 0);
	expect_dma(rig, "ldmai", iram - 16, 0, DPU_CAUSE_NONE, 0);
	expect_dma(rig, "ldma", wram - 8, 0, DPU_CAUSE_DMA_OUTSIDE_WRAM, wram - 8);
	expect_dma(rig, "sdma", 0xfffff8, 0, DPU_CAUSE_DMA_OUTSIDE_WRAM, 0xfffff8);
	expect_dma(rig, "ldmai", iram - 8, 0, DPU_CAUSE_DMA_OUTSIDE_IRAM, iram - 8);
	expect_dma(rig, "sdma", 0, 0x4000000 - 8, DPU_CAUSE_DMA_OUTSIDE_MRAM, 0x4000000 - 8);
	expect_dma(rig, "ldma", 0, 0xfffffff8, DPU_CAUSE_DMA_OUTSIDE_MRAM, 0xfffffff8);
	dpu_core_connect_mram(rig->core, false);
	expect_dma(rig, "sdma", 0, 64, DPU_CAUSE_MRAM_NOT_CONNECTED, 64);
}

CORE_TEST(ldmai_replaces_code_that_has_run)
{
	u64 *overlay = (u64 *)rig->config.mram;

	overlay[0] = rig_encode("add r0, r0, 100") | 0xabcdULL << 48;
	rig_run(rig, "again: add r0, r0, 1; jnz r3, done; move r3, 1; ldmai zero, r2, 0; "
		     "jump again; done:");
	rig_expect(rig, "r0=101");
	assert_int_equal(dpu_core_read_iram(rig->core, 0), overlay[0] & DPU_INSTRUCTION_MASK);
}

TEST(dma_reaches_its_own_lane_of_a_window)
{
	struct rig *rig = rig_create(RIG_WINDOW);
	const u8 *line = rig->config.mram + dpu_window_offset(RIG_DPU % 8, 0x123450);

	rig_run(rig, BYTES "move r2, 0x123450; sdma r1, r2, 0; ldma zero, r2, 0");
	rig_expect(rig, "@0=0x84838281 @4=0x88878685");
	for (unsigned int i = 0; i < DPU_LINE_SIZE; i++)
		assert_int_equal(line[i], i % 8 == RIG_DPU / 8 ? 0x81 + i / 8 : 0);
	rig_destroy(rig);
}

CORE_TEST(the_host_cannot_reach_beyond_a_memory)
{
	u32 words = rig->config.chip->wram_size / 4, slots = rig->config.chip->iram_size;

	for (u32 past = 0; past < 2; past++) {
		dpu_core_write_wram(rig->core, words - 1 + past, 7);
		dpu_core_write_iram(rig->core, slots - 1 + past, 7);
		assert_int_equal(dpu_core_read_wram(rig->core, words - 1 + past), past ? 0 : 7);
		assert_int_equal(dpu_core_read_iram(rig->core, slots - 1 + past), past ? 0 : 7);
	}
	dpu_core_clear(rig->core);
	assert_int_equal(dpu_core_read_wram(rig->core, words - 1), 0);
	assert_int_equal(dpu_core_read_iram(rig->core, slots - 1), 0);
}
