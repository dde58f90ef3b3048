// SPDX-License-Identifier: MIT
/* Zeros written over a window, as a scrub does, must reach all the data and touch little else. */
#include <stdlib.h>
#include <sys/mman.h>

#include "common/copy.h"
#include "selftests/core/rig.h"

#define HOST_PAGE_SIZE 4096
#define NR_SPOTS 200

/* Writes zeros over the MRAM below r1, in transfers whose size is not a power of two. */
#define ZERO_DOWN                                                             \
	"again: add r1, r1, -1000; sdma zero, r1, 124; jgts r1, 999, again; " \
	"sdma zero, r0, 124"

static size_t pages_in_use(const struct rig *rig)
{
	size_t nr_pages = DPU_WINDOW_SIZE / HOST_PAGE_SIZE, count = 0;
	u8 *resident = malloc(nr_pages);

	assert_non_null(resident);
	assert_false(mincore(rig->config.mram, DPU_WINDOW_SIZE, resident));
	for (size_t page = 0; page < nr_pages; page++)
		count += resident[page] & 1;
	free(resident);
	return count;
}

static u8 byte_at(const struct rig *rig, unsigned int dpu, u32 address)
{
	u8 byte;

	dpu_lane_read(rig->config.mram, dpu, address, &byte, 1);
	return byte;
}

/* The second pass meets data that the host wrote after the first had looked. */
TEST(zeros_clear_what_the_host_wrote_and_touch_no_other_page)
{
	unsigned int neighbour = RIG_DPU + DPU_NR_MEMBERS;
	struct rig *rig = rig_create(RIG_WINDOW);
	u64 random = test_seed();
	u32 spots[NR_SPOTS];

	for (int pass = 0; pass < 2; pass++) {
		dpu_core_connect_mram(rig->core, false);
		for (size_t i = 0; i < NR_SPOTS; i++) {
			spots[i] = random_below(&random, DPU_MRAM_SIZE);
			dpu_lane_write(rig->config.mram, RIG_DPU, spots[i], "a", 1);
			dpu_lane_write(rig->config.mram, neighbour, spots[i], "b", 1);
		}
		dpu_core_connect_mram(rig->core, true);
		rig_run(rig, "move r1, %u; " ZERO_DOWN, DPU_MRAM_SIZE);
		rig_expect(rig, "r1=%u", DPU_MRAM_SIZE % 1000);
		for (size_t i = 0; i < NR_SPOTS; i++) {
			assert_int_equal(byte_at(rig, RIG_DPU, spots[i]), 0);
			assert_int_equal(byte_at(rig, neighbour, spots[i]), 'b');
		}
	}
	/* The MRAM lies in 262,144 pages. The first 64 KiB of zeros are checked by reading. */
	assert_in_range(pages_in_use(rig), 1, 2 * NR_SPOTS + 300);
	rig_destroy(rig);
}

TEST(zeros_clear_what_the_dpu_wrote_between_two_passes)
{
	struct rig *rig = rig_create(RIG_WINDOW);

	rig_run(rig, "move r1, 0x100000; " ZERO_DOWN);
	rig_run(rig, "sw zero, 0, 7; move r1, 0x1238; sdma zero, r1, 0");
	assert_int_equal(byte_at(rig, RIG_DPU, 0x1238), 7);
	rig_run(rig, "move r1, 0x100000; " ZERO_DOWN);
	assert_int_equal(byte_at(rig, RIG_DPU, 0x1238), 0);
	rig_destroy(rig);
}
