// SPDX-License-Identifier: GPL-2.0
/* What only ranks in memory slots have: the SRAT, a microcontroller, and the prefetchers. */
#include <sys/sysinfo.h>

#include "selftests/kernel/fixture.h"

#define FAKE_CPU DEBUGFS "prefetch/fake_cpu"
#define INTEL "1"
#define NOT_INTEL "2"

/* The two CPUs' registers, in the high and the low byte. */
#define REGISTERS_BEFORE 0x2401
#define REGISTERS_DISABLED 0x2f0f

/* The driver polls a scrub 800,000 times before it gives up, and sleeps 50 us or more each time. */
#define SHORTEST_SCRUB_TIMEOUT_MS 40000

static void fake_cpus(const char *maker)
{
	change_setting(FAKE_CPU, maker);
	change_setting(DEBUGFS "prefetch/cpu0", "0x24");
	change_setting(DEBUGFS "prefetch/cpu1", "0x01");
}

static s64 prefetch_registers(void)
{
	uid_t user = become(ROOT);
	s64 first = read_number(DEBUGFS "prefetch/cpu0");
	s64 second = read_number(DEBUGFS "prefetch/cpu1");

	become(user);
	return first << 8 | second;
}

TEST_F(idle, each_rank_is_on_the_node_of_its_srat_entry)
{
	ASSERT_EQ(0, rank_open(&self->rank, 1));
	EXPECT_EQ(1, self->rank.info.out_numa_node);
	EXPECT_EQ(0, read_number(RANK0 "numa_node"));
	EXPECT_EQ(1, read_number(RANK1 "numa_node"));
	EXPECT_EQ(1, read_number("/sys/class/dpu_dax/dax_dpu1/numa_node"));
	EXPECT_TRUE(exists("/sys/bus/platform/drivers/dpu_region_mem/dpu_region_mem.1"));
}

static unsigned int claimed_windows(void)
{
	unsigned int count = 0;

	for (const char *at = read_text("/proc/iomem"); (at = strstr(at + 1, ": dpu"));)
		count++;
	return count;
}

TEST_F(idle, a_window_is_claimed_while_it_is_bound)
{
	unsigned int claimed = claimed_windows();

	unbind_rank();
	EXPECT_EQ(claimed - 1, claimed_windows());
	ASSERT_EQ(0, bind_rank());
	EXPECT_EQ(claimed, claimed_windows());
}

TEST_F(idle, an_unknown_cpu_is_refused_without_force)
{
	ASSERT_EQ(0, unload_module());
	ASSERT_EQ(0, load_module("force=0"));
	EXPECT_TRUE(state_is("offline"));
	EXPECT_NE(NULL, strstr(read_text(RANK0 "reason"), "force=1"));
	/* Nothing is known of the window, so not even root may write to it. */
	become(ROOT);
	EXPECT_EQ(-ENODEV, try_open_rank(0));
	EXPECT_EQ(-ENODEV, write_as(ROOT, "1", RANK0 "signal_led"));
}

TEST_F(idle, a_dimm_that_fails_its_checks_says_why_and_opens_only_for_root)
{
	static const struct {
		const char *fault, *reason;
	} cases[] = {
		{ "mcu-silent", "the microcontroller does not answer" },
		{ "vpd-damaged", "its dead DPUs are unknown, since its product data is damaged" },
		{ "vpd-untested", "its dead DPUs are unknown, since the DIMM was never tested" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		inject_fault(cases[i].fault);
		rebind_rank();
		EXPECT_TRUE(state_is("offline"));
		EXPECT_STREQ(cases[i].reason, read_text(RANK0 "reason"));
		EXPECT_EQ(-ENODEV, try_open_rank(0));

		/* The vendor's tools reset the rank themselves, and then test its DPUs. */
		become(ROOT);
		ASSERT_EQ(0, rank_open(&self->rank, 0));
		ASSERT_EQ(0, dpu_control_reset(&self->rank.link, &(struct dpu_clock){ 700, 2 },
					       DPU_ALL_DPUS));
		EXPECT_EQ(0, rank_enter(&self->rank, PERF) ?: rank_compute(&self->rank));
		rank_close(&self->rank);
		become(ALICE);
		EXPECT_TRUE(state_is("offline"));
	}
}

TEST_F(idle, untested_dpus_are_used_only_on_request)
{
	inject_fault("vpd-untested");
	ASSERT_EQ(0, unload_module());
	ASSERT_EQ(0, load_module("ignore_vpd=1"));
	EXPECT_EQ(0, use_rank(0, SAFE));
	EXPECT_EQ(promised("DEAD_DPUS"), read_number(RANK1 "disabled_dpus"));
}

TEST_F(idle, the_caches_are_written_back_between_a_mapping_and_the_next_owner)
{
	s64 flushes;

	ASSERT_EQ(0, use_rank(0, SAFE));
	flushes = counter("cache_flushes");
	ASSERT_EQ(0, use_rank(0, PERF));
	EXPECT_EQ(flushes, counter("cache_flushes"));
	ASSERT_EQ(0, use_rank(0, HYBRID));
	EXPECT_EQ(flushes + 1, counter("cache_flushes"));
	ASSERT_EQ(0, use_rank(0, SAFE));
	EXPECT_EQ(flushes + 2, counter("cache_flushes"));
}

/* Returns how many threads the driver has asked to help. */
static s64 copy_with(struct rank *rank, u32 nr_threads, enum direction direction, u8 *data,
		     u32 length)
{
	s64 before = counter("copy_helpers");
	struct plain_transfer plain;

	describe_transfer(&plain, direction, rank->dpus, 0, data, length);
	plain.request.nr_threads = nr_threads;
	if (call(rank->fd, DPU_RANK_TRANSFER, &plain.request))
		die("a transfer with %u threads failed", nr_threads);
	return counter("copy_helpers") - before;
}

TEST_F(opened, a_copy_takes_the_threads_asked_for_if_it_has_the_size_and_the_cpus)
{
	const u32 length = 8 * PAGE;
	u8 *data = allocate_pattern(DPU_NR_DPUS * length, 1),
	   *found = allocate(DPU_NR_DPUS * length);
	struct rank *rank = &self->rank;
	cpu_set_t one_cpu = { { 1 } };

	EXPECT_EQ(0, copy_with(rank, 0, FROM_MRAM, found, length));
	EXPECT_EQ(0, copy_with(rank, 1, FROM_MRAM, found, length));
	EXPECT_EQ(0, copy_with(rank, 2, FROM_MRAM, found, PAGE));
	EXPECT_EQ(1, copy_with(rank, 2, TO_MRAM, data, length));
	EXPECT_EQ(get_nprocs() - 1, copy_with(rank, U32_MAX, FROM_MRAM, found, length));
	EXPECT_EQ(0U, differing_dpus(rank->dpus, data, found, length));

	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one_cpu), &one_cpu));
	EXPECT_EQ(0, copy_with(rank, 2, FROM_MRAM, found, length));
}

TEST_F(idle, the_microcontroller_names_its_dimm)
{
	EXPECT_STREQ("drdimm_v2.0.0-emulated", read_text(RANK0 "mcu_version"));
	EXPECT_STREQ("EMULATED-DIMM", read_text(RANK0 "part_number"));
	EXPECT_STREQ("00000001", read_text(RANK0 "serial_number"));
	EXPECT_STREQ("00000002", read_text(RANK1 "serial_number"));
	/* The serial number leads to a slot in the DMI table. */
	EXPECT_STREQ("0", read_text(RANK0 "channel_id"));
	EXPECT_STREQ("1", read_text(RANK1 "channel_id"));
}

TEST_F(idle, the_led_works_only_while_the_rank_is_free)
{
	EXPECT_EQ(0, write_as(ROOT, "1\n", RANK0 "signal_led"));
	EXPECT_EQ(-EINVAL, write_as(ROOT, "2", RANK0 "signal_led"));
	ASSERT_EQ(0, rank_start(&self->rank, 0, SAFE));
	EXPECT_EQ(-EBUSY, write_as(ROOT, "0", RANK0 "signal_led"));
	EXPECT_EQ(0, rank_compute(&self->rank));
	rank_close(&self->rank);
	EXPECT_EQ(0, write_as(ROOT, "0", RANK0 "signal_led"));

	inject_fault("ci-silent");
	EXPECT_EQ(-ETIMEDOUT, write_as(ROOT, "1", RANK0 "signal_led"));
}

TEST_F(in_mode, there_are_no_events_to_wait_for)
{
	ASSERT_EQ(0, rank_compute(&self->rank));
	EXPECT_EQ(0, poll_events(self->rank.fd, 0));
	EXPECT_EQ(-EOPNOTSUPP, wait_for_event(self->rank.fd, PATIENCE_MS));
}

static bool is_scrubbing(pid_t child)
{
	uid_t user = become(ROOT);
	bool found = strstr(read_text("/proc/%d/stack", child), "dpu_control_scrub");

	become(user);
	return found;
}

/* Returns a child whose open is past the reset, in a scrub that cannot finish. */
static pid_t start_stuck_scrub(void)
{
	pid_t child;

	change_setting(PARAMETERS "scrub", "owner-change");
	inject_fault("dpu-stall");
	child = spawn();
	if (!child)
		_exit(-try_open_rank(0));
	if (!eventually(is_scrubbing(child)))
		die("the open did not scrub");
	return child;
}

TEST_F(idle, a_scrub_can_be_killed_and_is_then_still_owed)
{
	/* A rank just bound is owed a scrub, whichever tests came before. */
	rebind_rank();
	for (int attempt = 0; attempt < 2; attempt++) {
		pid_t child = start_stuck_scrub();

		EXPECT_TRUE(state_is("preparing"));
		EXPECT_EQ(-EBUSY, try_open_rank(0));
		EXPECT_EQ(-EBUSY, write_as(ROOT, "1", RANK0 "signal_led"));
		EXPECT_EQ(-SIGKILL, kill_and_reap(child));
		EXPECT_TRUE(state_is("free"));
	}
	EXPECT_EQ(0, counter("scrubs"));
	inject_fault("none");
	EXPECT_EQ(0, use_rank(0, SAFE));
	EXPECT_EQ(1, counter("scrubs"));
}

TEST_F(idle, unbinding_does_not_wait_for_a_scrub)
{
	pid_t child;
	u64 start;

	rebind_rank();
	start = now_ms();
	child = start_stuck_scrub();
	unbind_rank();
	EXPECT_EQ(ENODEV, reap(child));
	EXPECT_GT(start + SHORTEST_SCRUB_TIMEOUT_MS, now_ms());
}

TEST_F(idle, prefetchers_are_off_from_the_first_open_to_the_last_close)
{
	int first, second;

	EXPECT_STREQ("Y", read_text(PARAMETERS "disable_prefetchers"));
	fake_cpus(INTEL);
	first = open_rank(0);
	EXPECT_EQ(REGISTERS_DISABLED, prefetch_registers());
	second = open_rank(1);
	ASSERT_EQ(0, close(first));
	EXPECT_EQ(REGISTERS_DISABLED, prefetch_registers());
	/* What was changed is restored, whatever the parameter has become. */
	change_setting(PARAMETERS "disable_prefetchers", "N");
	ASSERT_EQ(0, close(second));
	EXPECT_EQ(REGISTERS_BEFORE, prefetch_registers());
}

TEST_F(idle, prefetchers_are_left_alone_on_request)
{
	fake_cpus(INTEL);
	change_setting(PARAMETERS "disable_prefetchers", "N");
	ASSERT_EQ(0, rank_open(&self->rank, 0));
	EXPECT_EQ(REGISTERS_BEFORE, prefetch_registers());
}

TEST_F(idle, prefetchers_are_left_alone_on_other_makers_cpus)
{
	fake_cpus(NOT_INTEL);
	ASSERT_EQ(0, rank_open(&self->rank, 0));
	EXPECT_EQ(REGISTERS_BEFORE, prefetch_registers());
}

TEST_F(idle, prefetchers_come_back_after_a_failed_open_and_after_an_unbind)
{
	fake_cpus(INTEL);
	inject_fault("ci-silent");
	EXPECT_EQ(-ENODEV, try_open_rank(0));
	EXPECT_EQ(REGISTERS_BEFORE, prefetch_registers());
	inject_fault("none");

	ASSERT_EQ(0, rank_open(&self->rank, 0));
	unbind_rank();
	EXPECT_EQ(REGISTERS_BEFORE, prefetch_registers());
	rank_close(&self->rank);
	EXPECT_EQ(REGISTERS_BEFORE, prefetch_registers());
}

TEST_F(idle, prefetchers_come_back_when_the_machine_goes_to_sleep)
{
	if (!promised("SLEEP"))
		SKIP(return, "this guest's virtio devices would not work after a sleep");
	fake_cpus(INTEL);
	ASSERT_EQ(0, rank_open(&self->rank, 0));
	suspend_machine();
	EXPECT_EQ(REGISTERS_BEFORE, prefetch_registers());
}

TEST_F(idle, prefetchers_follow_a_cpu_that_comes_and_goes)
{
	const char *online = "/sys/devices/system/cpu/cpu1/online";

	fake_cpus(INTEL);
	change_setting(online, "0");
	ASSERT_EQ(0, rank_open(&self->rank, 0));
	change_setting(online, "1");
	EXPECT_EQ(REGISTERS_DISABLED, prefetch_registers());
	change_setting(online, "0");
	rank_close(&self->rank);
	change_setting(online, "1");
	EXPECT_EQ(REGISTERS_BEFORE, prefetch_registers());
}

TEST_HARNESS_MAIN
