// SPDX-License-Identifier: MIT
/* Finding ranks: their nodes, whatever those are called, and their dead DPUs. Runs as root. */
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "selftests/library/server.h"

#define VENDOR "driverAbi=vendor"
#define NOBODY 65534
#define NAMELESS_GROUP 4242

static void note_rank(const struct dpu_shim_rank *rank, void *context)
{
	((struct dpu_shim_rank *)context)[rank->number] = *rank;
}

static struct dpu_shim_rank *list_ranks(const char *profile)
{
	struct dpu_shim_rank *ranks = take_memory(FIXTURE_NR_RANKS * sizeof(*ranks));

	assert_ok(dpu_shim_list_ranks(profile, note_rank, ranks));
	return ranks;
}

static dev_t device_of(const char *path)
{
	struct stat node;

	assert_int_equal(stat(path, &node), 0);
	return node.st_rdev;
}

/* An empty /dev, as a container has. */
static void hide_nodes(void)
{
	assert_int_equal(mount("none", "/dev", "tmpfs", 0, NULL), 0);
}

static void make_node(const char *path, dev_t device)
{
	assert_int_equal(mknod(path, S_IFCHR | 0600, device), 0);
}

/* The vendor's driver sends a rank commands for each read of it, whoever is using the rank. */
SERVER_TEST(product_data_is_read_only_of_a_rank_that_has_been_opened)
{
	dpu_description_t description;

	watch_opens();
	assert_true(list_ranks(VENDOR)[2].dead_dpus_unknown);
	assert_false(list_ranks(NULL)[2].dead_dpus_unknown);
	assert_ok(dpu_get_profile_description(VENDOR, &description));
	dpu_free_description(description);
	assert_string_equal(opened(), "");

	take_dpus(1, VENDOR);
	assert_string_equal(opened(), "0v0");
	take_dpus(1, VENDOR ",ignoreVpd=true,rankPath=/dev/dpu_rank1");
	assert_string_equal(opened(), "1");
}

SERVER_TEST(dead_dpus_are_left_out_and_a_dead_chip_costs_only_its_own)
{
	static const char *const profiles[] = { "rankPath=/dev/dpu_rank2",
						"rankPath=/dev/dpu_rank2," VENDOR };
	u64 dead = read_number(CLASS "dpu_rank2/disabled_dpus");

	assert_int_not_equal(dead, 0);
	/* As under the vendor's driver, only the product data tells of a dead chip. */
	write_text("/tmp/all-cis", "255\n");
	assert_int_equal(mount("/tmp/all-cis", CLASS "dpu_rank2/ci_mask", NULL, MS_BIND, NULL), 0);

	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++) {
		struct dpu_set_t set = take_loaded(DPU_ALLOCATE_ALL, profiles[i]), dpu;

		assert_int_equal(enabled_dpus(set), ~dead);
		assert_int_equal(dpu_get_description(set.list.ranks[0])->hw.topology.ci_mask,
				 dpu_cis_of(~dead));
		assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
		DPU_FOREACH(set, dpu)
			assert_int_equal(read_variable(dpu, "runs"), 1);
		give_back(set);
	}
}

SERVER_TEST(dead_dpus_that_show_only_after_opening_are_made_up_for)
{
	struct dpu_set_t set, held = take_ranks(1, RANK0);

	take_ranks(1, "rankPath=/dev/dpu_rank1");
	assert_error(dpu_alloc(DPU_NR_DPUS, VENDOR, &set), DPU_ERR_ALLOCATION);
	assert_int_equal(read_number(CLASS "dpu_rank2/is_owned"), 0);
	give_back(held);
	assert_error(dpu_alloc(2 * DPU_NR_DPUS, VENDOR, &set), DPU_ERR_ALLOCATION);
	assert_int_equal(count_dpus(take_dpus(DPU_NR_DPUS + 1, VENDOR)), DPU_NR_DPUS + 1);
}

SERVER_TEST(a_renamed_node_gives_the_rank_that_it_is)
{
	u64 dead = read_number(CLASS "dpu_rank2/disabled_dpus");
	dev_t second = device_of("/dev/dpu_rank1"), third = device_of("/dev/dpu_rank2");
	struct dpu_shim_rank *ranks;
	struct dpu_set_t set;

	hide_nodes();
	make_node("/dev/dpu_rank0", third);
	ranks = list_ranks(NULL);
	assert_string_equal(ranks[0].path, "");
	assert_contains(ranks[0].no_access, "in a container, pass the rank in");
	assert_string_equal(ranks[2].path, "/dev/dpu_rank0");

	set = take_ranks(DPU_ALLOCATE_ALL, NULL);
	assert_int_equal(set.list.nr_ranks, 1);
	assert_int_equal(dpu_get_rank_id(set.list.ranks[0]), 0x3002);
	assert_int_equal(enabled_dpus(set), ~dead);

	assert_int_equal(mkdir("/dev/elsewhere", 0700), 0);
	make_node("/dev/elsewhere/mine", second);
	set = take_ranks(1, "rankPath=/dev/elsewhere/mine");
	assert_int_equal(dpu_get_rank_id(set.list.ranks[0]), 0x3001);
}

/* /dev/zero stands for persistent memory: it too can be mapped, and is not the rank. */
SERVER_TEST(another_device_with_the_name_of_the_dax_node_is_never_mapped)
{
	dev_t rank = device_of("/dev/dpu_rank0"), dax = device_of("/dev/dax_dpu0");
	dev_t zero = device_of("/dev/zero");
	struct dpu_set_t set;

	hide_nodes();
	make_node("/dev/dpu_rank0", rank);
	make_node("/dev/dax_dpu0", zero);
	make_node("/dev/dax0.0", zero);
	assert_error(dpu_alloc(1, VENDOR ",regionMode=perf", &set), DPU_ERR_ALLOCATION);
	assert_detail("cannot use regionMode=perf: /dev has no node for its dax device");
	set = take_dpus(1, VENDOR);
	assert_int_equal(usage_of(set).mode, DPU_SHIM_MODE_HYBRID);
	give_back(set);

	make_node("/dev/window", dax);
	assert_int_equal(usage_of(take_dpus(1, VENDOR)).mode, DPU_SHIM_MODE_PERF);
	assert_contains(read_text("/proc/self/maps"), "/dev/window");
}

SERVER_TEST(a_refusal_names_the_owner_or_the_path)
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

SERVER_TEST(a_refusal_says_how_to_get_permission)
{
	dev_t first = device_of("/dev/dpu_rank0"), second = device_of("/dev/dpu_rank1");
	struct dpu_set_t set;

	assert_int_equal(seteuid(NOBODY), 0);
	assert_error(dpu_alloc(1, "backend=auto", &set), DPU_ERR_ALLOCATION);
	assert_detail("/dev/dpu_rank0: Permission denied: have root add you to the group dpu,");

	assert_int_equal(seteuid(0), 0);
	hide_nodes();
	make_node("/dev/dpu_rank0", first);
	make_node("/dev/dpu_rank1", second);
	assert_int_equal(chown("/dev/dpu_rank1", 0, NAMELESS_GROUP), 0);
	assert_int_equal(chmod("/dev/dpu_rank1", 0660), 0);
	assert_int_equal(seteuid(NOBODY), 0);
	assert_error(dpu_alloc(1, NULL, &set), DPU_ERR_ALLOCATION);
	assert_detail("/dev/dpu_rank0: Permission denied: have root give the node to a group");
	assert_detail(
		"/dev/dpu_rank1: Permission denied: have root add you to the group with id 4242");
}
