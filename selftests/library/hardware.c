// SPDX-License-Identifier: MIT
/* What only a driver can show. Runs as root in the testbed, and chooses its modes itself. */
#include <sys/mman.h>
#include <unistd.h>

#include <dpu_runner.h>

#include "selftests/library/blocks.h"
#include "selftests/library/server.h"

struct way {
	const char *profile;
	u32 mode;
	bool control_ioctls;
	bool data_ioctls;
	/* The node that the process maps. */
	const char *mapping;
};

static const struct way ways[] = {
	{ RANK0, 1, false, false, "/dev/dpu_rank0" },
	{ RANK0 ",regionMode=safe", 2, true, true, NULL },
	{ RANK0 ",regionMode=hybrid", 3, true, false, "/dev/dpu_rank0" },
	{ RANK0 ",driverAbi=vendor", 1, false, false, "/dev/dax_dpu0" },
	{ RANK0 ",driverAbi=vendor,regionMode=safe", 2, true, true, NULL },
	{ RANK0 ",driverAbi=vendor,regionMode=hybrid", 3, true, false, "/dev/dpu_rank0" },
};

static u64 transfers_seen(void)
{
	return read_number(SYSFS "counters/dma_transfers") +
	       read_number(SYSFS "counters/cpu_transfers");
}

/* The driver's counters are the witness, not the library's. */
LIBRARY_TEST(each_mode_takes_its_own_path)
{
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		u64 commands = read_number(SYSFS "counters/commands"), transfers = transfers_seen();
		struct dpu_set_t set = take_ranks(1, ways[i].profile);
		const char *maps = read_text("/proc/self/maps");

		assert_ok(dpu_copy_to_symbol(set, ALL_MRAM, 0, &commands, 8));
		/* The vendor's ABI chooses a mode only by mapping something. */
		if (ways[i].mapping || !usage_of(set).vendor_abi)
			assert_int_equal(read_number(SYSFS "mode"), ways[i].mode);
		assert_int_equal(usage_of(set).mode, ways[i].mode);
		assert_int_equal(usage_of(set).vendor_abi, !!strstr(ways[i].profile, "vendor"));
		assert_int_equal(read_number(SYSFS "counters/commands") > commands,
				 ways[i].control_ioctls);
		assert_int_equal(transfers_seen() - transfers, ways[i].data_ioctls);
		if (ways[i].mapping)
			assert_contains(maps, ways[i].mapping);
		else
			assert_null(strstr(maps, "/dev/d"));
		give_back(set);
	}
}

LIBRARY_TEST(what_one_mode_writes_a_dpu_and_the_other_modes_read)
{
	const size_t count = ARRAY_SIZE(ways), size = ECHO_SIZE / 8, all = DPU_NR_DPUS * size;
	u64 generator = test_seed();
	u8 *sent = random_bytes(&generator, count * all), *found = take_memory(all);

	/* Each writes a piece of its own, and reads them all as they appear; then once more. */
	for (size_t turn = 0; turn < 2 * count - 1; turn++) {
		struct dpu_set_t set = take_ranks(1, ways[turn % count].profile);

		if (turn < count)
			assert_ok(push_all(set, DPU_XFER_TO_DPU, ALL_MRAM, turn * size,
					   sent + turn * all, size));
		if (turn == count) {
			load_program(set, SUBJECT);
			assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
		}
		for (size_t i = 0; i <= turn && i < count; i++) {
			assert_ok(push_all(set, DPU_XFER_FROM_DPU,
					   turn == count ? ALL_WRAM : ALL_MRAM, i * size, found,
					   size));
			assert_memory_equal(found, sent + i * all, all);
		}
		give_back(set);
	}
}

SERVER_TEST(a_transfer_past_the_drivers_limit_on_blocks_is_split)
{
	u64 generator = test_seed(), before;
	struct dpu_set_t set;

	write_text(PARAMETERS "max_blocks", "128");
	set = take_ranks(1, SG_PROFILE ",regionMode=safe");
	check_random_blocks(set, 20000, true, &generator);
	/* With no split, there would be two plain transfers and two of blocks. */
	assert_true(usage_of(set).transfer_ioctls > 4);
	give_back(set);

	/* Even one word of each DPU can be more than this many blocks. */
	write_text(PARAMETERS "max_blocks", "64");
	set = take_ranks(1, SG_PROFILE ",regionMode=safe");
	before = usage_of(set).transfer_ioctls;
	check_random_blocks(set, 24, false, &generator);
	assert_true(usage_of(set).transfer_ioctls - before > DPU_NR_DPUS);
}

LIBRARY_TEST(the_kernel_copies_with_the_threads_that_the_profile_asks_for)
{
	const size_t size = 64 << 10;
	void *data = take_memory(DPU_NR_DPUS * size);
	u64 before;

	if (!strstr(read_text(SYSFS "features"), "threads"))
		skip_because("this device copies by DMA");
	for (unsigned int count = 1; count <= 2; count++) {
		struct dpu_set_t set;
		char profile[96];

		snprintf(profile, sizeof(profile), RANK0 ",regionMode=safe,nrThreadPerPool=%u",
			 count);
		set = take_ranks(1, profile);
		before = read_number(SYSFS "counters/copy_helpers");
		assert_ok(push_all(set, DPU_XFER_TO_DPU, ALL_MRAM, 0, data, size));
		assert_int_equal(read_number(SYSFS "counters/copy_helpers") > before, count > 1);
		give_back(set);
	}
}

LIBRARY_TEST(a_fault_outlives_its_owner_for_a_post_mortem)
{
	struct dpu_set_t set = take_loaded(DPU_NR_DPUS, RANK0);
	bool done, fault;

	write_variable(nth_dpu(set, 1), "crash", 1);
	assert_error(dpu_launch(set, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT);
	give_back(set);
	assert_int_equal(read_number(SYSFS "post_mortem"), 1);

	set = take_ranks(1, RANK0 ",disableResetOnAlloc=true");
	for (u32 i = 0; i < 2; i++) {
		assert_ok(dpu_status(nth_dpu(set, i), &done, &fault));
		assert_int_equal(fault, i == 1);
	}
	give_back(set);
	assert_ok(dpu_status(take_ranks(1, RANK0), &done, &fault));
	assert_false(fault);
}

LIBRARY_TEST(a_bad_pointer_in_safe_mode_is_an_error)
{
	struct dpu_set_t set = take_dpus(1, "regionMode=safe");
	void *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	u64 word = 0;

	assert_error(dpu_copy_to_symbol(set, ALL_MRAM, 0, page, 8), DPU_ERR_DRIVER);
	assert_detail("host buffer");
	munmap(page, 4096);
	assert_ok(dpu_copy_to_symbol(set, ALL_MRAM, 0, &word, 8));
}

LIBRARY_TEST(a_silent_rank_is_a_timeout)
{
	struct dpu_set_t set = take_dpus(1, RANK0);
	dpu_error_t error;

	assert_int_equal(system("testbed-fault 0 ci-silent"), 0);
	error = dpu_poll_rank(set.list.ranks[0]);
	assert_int_equal(system("testbed-fault 0 none"), 0);
	assert_error(error, DPU_ERR_TIMEOUT);
	assert_detail("rank 0: polling");
}
