// SPDX-License-Identifier: MIT
/* Allocation on a machine that others use too. Runs as root in the testbed. */
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/library/server.h"

#define USER 1000

SERVER_TEST(a_request_that_cannot_be_met_opens_nothing)
{
	struct dpu_set_t set;

	take_ranks(1, "rankPath=/dev/dpu_rank1");
	watch_opens();
	assert_error(dpu_alloc_ranks(3, NULL, &set), DPU_ERR_ALLOCATION);
	assert_detail("3 ranks: 2 free (allocTimeout=SECONDS waits for more)");
	assert_error(dpu_alloc(2 * DPU_NR_DPUS, NULL, &set), DPU_ERR_ALLOCATION);
	assert_error(dpu_alloc_ranks(3, "driverAbi=vendor", &set), DPU_ERR_ALLOCATION);
	assert_error(dpu_alloc_ranks(1, "clockDivision=5", &set), DPU_ERR_ALLOCATION);

	write_text(SYSFS "allowed_modes", "safe");
	assert_error(dpu_alloc_ranks(2, "regionMode=perf", &set), DPU_ERR_ALLOCATION);
	assert_detail("/dev/dpu_rank0 does not allow regionMode=perf; it allows safe");
	assert_string_equal(opened(), "");

	assert_int_equal(usage_of(take_dpus(1, RANK0)).mode, DPU_SHIM_MODE_SAFE);
	assert_string_equal(opened(), "0");
}

/* Two processes ask at once for two of the three ranks. Returns how many got them. */
static int race(void)
{
	int start[2], results[2], end[2], nr_winners = 0;
	struct dpu_set_t set;
	bool won;

	assert_int_equal(pipe(start) | pipe(results) | pipe(end), 0);
	for (int i = 0; i < 2; i++) {
		if (fork())
			continue;
		close(start[1]);
		close(end[1]);
		won = !read(start[0], &won, 1) && !dpu_alloc_ranks(2, NULL, &set);
		_exit(write(results[1], &won, 1) != 1 || read(end[0], &won, 1));
	}
	close(results[1]);
	close(start[1]);
	for (int i = 0; i < 2; i++) {
		assert_int_equal(read(results[0], &won, 1), 1);
		nr_winners += won;
	}
	close(end[1]);
	while (wait(NULL) > 0)
		continue;
	close(start[0]);
	close(results[0]);
	close(end[0]);
	return nr_winners;
}

SERVER_TEST(of_two_processes_that_do_not_both_fit_one_succeeds)
{
	watch_opens();
	assert_int_equal(race(), 1);
	assert_int_equal(strlen(opened()), 2);
}

SERVER_TEST(one_succeeds_even_if_somebody_never_ends_their_turn)
{
	int directory = open(CLASS, O_RDONLY);

	assert_int_equal(flock(directory, LOCK_EX), 0);
	assert_int_equal(race(), 1);
	close(directory);
}

static atomic_uint nr_opens, nr_met;

static void wait_for_all_opens(const char *path)
{
	nr_opens++;
	nr_met += wait_for_count(&nr_opens, FIXTURE_NR_RANKS);
}

SERVER_TEST(ranks_are_opened_together)
{
	nr_opens = 0;
	before_open = wait_for_all_opens;
	take_ranks(FIXTURE_NR_RANKS, NULL);
	assert_int_equal(nr_met, FIXTURE_NR_RANKS);
}

static atomic_uint nr_on_their_node;

/* In the testbed, CPU n and every second rank from n on are on node n. */
static void check_cpus(const char *path)
{
	cpu_set_t cpus;

	if (!sched_getaffinity(0, sizeof(cpus), &cpus) && CPU_COUNT(&cpus) == 1)
		nr_on_their_node += !!CPU_ISSET(atoi(path + strlen("/dev/dpu_rank")) % 2, &cpus);
}

SERVER_TEST(a_thread_starts_on_its_ranks_node_and_the_caller_stays_free)
{
	cpu_set_t cpus;

	if (read_number(SYSFS "numa_node"))
		skip_because("these ranks have no NUMA node");
	before_open = check_cpus;
	take_ranks(FIXTURE_NR_RANKS, NULL);
	assert_int_equal(nr_on_their_node, FIXTURE_NR_RANKS);
	assert_int_equal(sched_getaffinity(0, sizeof(cpus), &cpus), 0);
	assert_int_equal(CPU_COUNT(&cpus), 2);
}

static int rival_fd;

static void take_first_choice(const char *path)
{
	if (!nr_opens++)
		rival_fd = openat(AT_FDCWD, path, O_RDWR);
}

SERVER_TEST(a_rank_that_is_taken_at_the_last_moment_is_replaced)
{
	nr_opens = 0;
	before_open = take_first_choice;
	take_ranks(2, NULL);
	assert_int_equal(close(rival_fd), 0);
	assert_int_equal(nr_opens, 3);
}

SERVER_TEST(a_rank_that_the_driver_has_reset_is_not_reset_again)
{
	u64 before = read_number(SYSFS "counters/commands"), attach;

	give_back(take_ranks(1, RANK0 ",regionMode=safe"));
	attach = read_number(SYSFS "counters/commands") - before;
	/* Another clock takes a reset, whose SRAM settings alone are 200 commands. */
	take_ranks(1, RANK0 ",regionMode=safe,clockDivision=8");
	assert_in_range(attach, 1, 199);
	assert_true(read_number(SYSFS "counters/commands") - before - attach > 200);
}

SERVER_TEST(with_no_address_space_for_a_window_auto_goes_on_to_safe)
{
	struct dpu_set_t set;

	watch_opens();
	assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){ 4000000ULL << 10, RLIM_INFINITY }),
			 0);
	assert_error(dpu_alloc(1, RANK0 ",regionMode=perf", &set), DPU_ERR_ALLOCATION);
	assert_detail("cannot use regionMode=perf: its mapping needs 8 GiB of address space");
	assert_string_equal(opened(), "");

	assert_ok(dpu_launch(take_loaded(1, RANK0), DPU_SYNCHRONOUS));
	assert_int_equal(read_number(SYSFS "mode"), DPU_SHIM_MODE_SAFE);
	assert_string_equal(opened(), "0");
}

static void use_up_address_space(const char *path)
{
	setrlimit(RLIMIT_AS, &(struct rlimit){ 1ULL << 32, RLIM_INFINITY });
}

SERVER_TEST(auto_goes_on_after_a_mapping_has_failed)
{
	before_open = use_up_address_space;
	assert_ok(dpu_launch(take_loaded(1, RANK0), DPU_SYNCHRONOUS));
	assert_int_equal(read_number(SYSFS "mode"), DPU_SHIM_MODE_SAFE);
}

static int limit_fd;

static void lower_the_limit(const char *path)
{
	nr_opens += pwrite(limit_fd, "1", 1, 0) == 1;
}

SERVER_TEST(a_user_stays_within_the_limit_on_ranks)
{
	struct dpu_set_t set;

	assert_int_equal(system("chown 1000 /dev/dpu_rank*"), 0);
	write_text(PARAMETERS "max_ranks_per_user", "2");
	limit_fd = open(PARAMETERS "max_ranks_per_user", O_WRONLY);
	watch_opens();
	assert_int_equal(seteuid(USER), 0);
	/* No wait could help, so there is none. */
	assert_error(dpu_alloc_ranks(3, "allocTimeout=100000", &set), DPU_ERR_ALLOCATION);
	assert_detail("a user may hold 2 ranks at once (module parameter max_ranks_per_user)");
	assert_string_equal(opened(), "");

	take_ranks(1, NULL);
	set = take_ranks(DPU_ALLOCATE_ALL, NULL);
	assert_int_equal(set.list.nr_ranks, 1);
	give_back(set);

	/* The driver's own refusal gets the same advice. */
	before_open = lower_the_limit;
	assert_error(dpu_alloc_ranks(1, NULL, &set), DPU_ERR_ALLOCATION);
	assert_detail("max_ranks_per_user");

	before_open = NULL;
	close(limit_fd);
	assert_int_equal(seteuid(0), 0);
	assert_int_equal(system("chown 0 /dev/dpu_rank*"), 0);
	take_ranks(2, NULL);
}

SERVER_TEST(a_rank_that_is_out_of_service_is_passed_over_with_its_reason)
{
	struct dpu_set_t set;

	write_text(SYSFS "in_service", "0");
	assert_error(dpu_alloc_ranks(3, "allocTimeout=100000", &set), DPU_ERR_ALLOCATION);
	assert_detail("/dev/dpu_rank0 is offline: taken out of service");
	assert_error(dpu_alloc_ranks(1, RANK0, &set), DPU_ERR_ALLOCATION);
	assert_detail("/dev/dpu_rank0 is offline: taken out of service");
	assert_int_equal(take_ranks(DPU_ALLOCATE_ALL, NULL).list.nr_ranks, 2);
}
