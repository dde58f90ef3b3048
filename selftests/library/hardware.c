// SPDX-License-Identifier: MIT
/* What only a driver can show. Runs as root in the testbed, and chooses its modes itself. */
#include <sys/mman.h>
#include <unistd.h>

#include <dpu_runner.h>

#include "selftests/library/blocks.h"

#define RANK0 "rankPath=/dev/dpu_rank0"
#define SYSFS "/sys/class/dpu_rank/dpu_rank0/"
#define PARAMETERS "/sys/module/dpu/parameters/"
#define NOBODY 65534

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
	{ RANK0 ",driverAbi=vendor", 1, false, false, "/dev/dax0.0" },
	{ RANK0 ",driverAbi=vendor,regionMode=safe", 2, true, true, NULL },
	{ RANK0 ",driverAbi=vendor,regionMode=hybrid", 3, true, false, "/dev/dpu_rank0" },
};

static const char *read_text(const char *path)
{
	const size_t size = 1 << 16;
	char *text = take_memory(size);
	FILE *file = fopen(path, "r");

	assert_non_null(file);
	assert_true(fread(text, 1, size - 1, file) > 0);
	fclose(file);
	return text;
}

static u64 read_number(const char *path)
{
	return strtoull(read_text(path), NULL, 0);
}

static void write_text(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

static int restore_driver(void **state)
{
	write_text(SYSFS "allowed_modes", "perf safe hybrid");
	write_text(PARAMETERS "max_blocks", "1048576");
	write_text(PARAMETERS "max_pinned_mib", "5120");
	return fixture_teardown(state);
}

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

TEST_WITH(a_transfer_past_the_drivers_limits_is_split, NULL, restore_driver)
{
	u64 generator = test_seed(), before;
	struct dpu_set_t set;

	write_text(PARAMETERS "max_pinned_mib", "1");
	set = take_ranks(1, SG_PROFILE ",regionMode=safe");
	check_random_blocks(set, 20000, true, &generator);
	/* Two plain transfers and two of blocks. */
	assert_true(usage_of(set).transfer_ioctls >= 2 * 4);
	give_back(set);

	/* Even one word of each DPU can be more than this many blocks. */
	write_text(PARAMETERS "max_blocks", "64");
	set = take_ranks(1, SG_PROFILE ",regionMode=safe");
	before = usage_of(set).transfer_ioctls;
	check_random_blocks(set, 24, false, &generator);
	assert_true(usage_of(set).transfer_ioctls - before > DPU_NR_DPUS);
}

TEST_WITH(root_can_restrict_the_modes, NULL, restore_driver)
{
	struct dpu_set_t set;

	write_text(SYSFS "allowed_modes", "safe");
	assert_error(dpu_alloc(1, RANK0 ",regionMode=perf", &set), DPU_ERR_ALLOCATION);
	assert_detail("/dev/dpu_rank0 does not allow regionMode=perf; it allows safe");
	assert_int_equal(usage_of(take_dpus(1, RANK0)).mode, DPU_SHIM_MODE_SAFE);
}

LIBRARY_TEST(a_refusal_names_the_owner_or_the_path)
{
	struct dpu_set_t set = take_dpus(1, "rankPath=/dev/../dev/dpu_rank1");
	char owner[64];

	assert_int_equal(dpu_get_rank_id(set.list.ranks[0]), 0x3001);
	assert_error(dpu_alloc(1, "rankPath=/dev/dpu_rank1", &set), DPU_ERR_ALLOCATION);
	snprintf(owner, sizeof(owner), "/dev/dpu_rank1 is held by process %d", getpid());
	assert_detail(owner);
	assert_error(dpu_alloc(1, "rankPath=/dev/null", &set), DPU_ERR_ALLOCATION);
	assert_detail("/dev/null is not a rank");
}

LIBRARY_TEST(a_refusal_names_the_missing_permission)
{
	struct dpu_set_t set;
	dpu_error_t error;

	assert_int_equal(seteuid(NOBODY), 0);
	error = dpu_alloc(1, "backend=auto", &set);
	assert_int_equal(seteuid(0), 0);
	assert_error(error, DPU_ERR_ALLOCATION);
	assert_detail("/dev/dpu_rank0: user 65534 has no permission");
}

static void note_dead_dpus(const struct dpu_shim_rank *rank, void *context)
{
	*(u64 *)context = rank->dead_dpus;
}

LIBRARY_TEST(dead_dpus_are_left_out_with_either_abi)
{
	u64 dead = read_number("/sys/class/dpu_rank/dpu_rank2/disabled_dpus"), listed;
	struct dpu_set_t set = take_loaded(DPU_ALLOCATE_ALL, "rankPath=/dev/dpu_rank2");

	assert_int_not_equal(dead, 0);
	assert_int_equal(enabled_dpus(set), ~dead);
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_ok(dpu_shim_list_ranks("driverAbi=vendor", note_dead_dpus, &listed));
	assert_int_equal(listed, dead);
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
