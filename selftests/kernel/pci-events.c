// SPDX-License-Identifier: GPL-2.0
/* Waiting for DPUs with poll() and DPU_RANK_WAIT, whether or not the interrupt arrives. */
#include "selftests/kernel/fixture.h"

static void start_waiting(struct background *job, struct dpu_rank_wait *request, int fd)
{
	*request = (struct dpu_rank_wait){ .size = sizeof(*request), .timeout_ms = U32_MAX };
	*job = (struct background){ .fd = fd, .request = DPU_RANK_WAIT, .argument = request };
	background_start(job);
	if (!eventually(sleeps_in(job->tid, SYS_ioctl)))
		die("the waiter did not go to sleep");
}

TEST_F(in_mode, poll_reports_the_end_of_a_run_until_it_is_consumed)
{
	struct rank *rank = &self->rank;
	s64 interrupts = counter("interrupts");
	u64 start;

	ASSERT_EQ(0, rank_start_spinning(rank));
	EXPECT_EQ(0, poll_events(rank->fd, 20));
	start = now_ms();
	EXPECT_EQ(-ETIMEDOUT, wait_for_event(rank->fd, 30));
	EXPECT_LE(start + 20, now_ms());

	ASSERT_EQ(0, rank_stop_spinning(rank));
	EXPECT_EQ(POLLIN, poll_events(rank->fd, PATIENCE_MS));
	EXPECT_EQ(POLLIN, poll_events(rank->fd, 0));
	EXPECT_EQ(0, wait_for_event(rank->fd, 0));
	EXPECT_EQ(0, poll_events(rank->fd, 0));
	EXPECT_EQ(-ETIMEDOUT, wait_for_event(rank->fd, 0));
	EXPECT_TRUE(eventually(counter("interrupts") > interrupts));
}

TEST_F(opened, a_waiter_blocks_nobody_and_wakes_for_a_fault)
{
	struct rank *rank = &self->rank;
	struct dpu_rank_wait request;
	struct background waiter;
	u64 running, faulted;

	ASSERT_EQ(0, rank_enter(rank, SAFE));
	ASSERT_EQ(0, rank_start_spinning(rank));
	start_waiting(&waiter, &request, rank->fd);
	EXPECT_EQ(0, transfer(rank->fd, TO_MRAM, BIT_ULL(63), 0, allocate(PAGE), 8));
	EXPECT_EQ(0U, (unsigned int)waiter.calls);

	ASSERT_EQ(0, rank_launch(rank, BIT_ULL(63), &program_fault, 1));
	EXPECT_EQ(0, background_finish(&waiter));
	ASSERT_EQ(0, dpu_control_poll(&rank->link, &running, &faulted));
	EXPECT_EQ(BIT_ULL(0), running);
	EXPECT_EQ(BIT_ULL(63), faulted);
}

TEST_F(opened, an_event_does_not_reach_the_next_owner)
{
	struct rank *rank = &self->rank;

	ASSERT_EQ(0, rank_enter(rank, SAFE));
	ASSERT_EQ(0, rank_compute(rank));
	ASSERT_EQ(POLLIN, poll_events(rank->fd, PATIENCE_MS));
	rank_close(rank);
	inject_fault("irq-lost");
	ASSERT_EQ(0, rank_open(rank, 0));
	/* Long enough for the watchdog to find the end of the program that a reset runs. */
	EXPECT_EQ(0, poll_events(rank->fd, 400));
}

static void ignore(int number __attribute__((unused)))
{
}

TEST_F(opened, a_signal_ends_a_wait)
{
	const struct sigaction action = { .sa_handler = ignore };
	struct dpu_rank_wait request;
	struct background waiter;

	ASSERT_EQ(0, sigaction(SIGUSR1, &action, NULL));
	start_waiting(&waiter, &request, self->rank.fd);
	pthread_kill(waiter.thread, SIGUSR1);
	EXPECT_EQ(-EINTR, background_finish(&waiter));
}

TEST_F(opened, an_unbind_ends_a_wait_and_a_poll)
{
	struct dpu_rank_wait request;
	struct background waiter;
	pid_t poller = spawn();

	if (!poller)
		_exit(poll_events(self->rank.fd, -1));
	ASSERT_TRUE(eventually(sleeps_in(poller, SYS_poll)));
	start_waiting(&waiter, &request, self->rank.fd);
	unbind_rank();
	EXPECT_EQ(-ENODEV, background_finish(&waiter));
	EXPECT_EQ(POLLERR | POLLHUP, reap(poller));
}

TEST_F(opened, a_rank_that_vanishes_ends_a_wait)
{
	struct dpu_rank_wait request;
	struct background waiter;

	start_waiting(&waiter, &request, self->rank.fd);
	inject_fault("vanish");
	EXPECT_EQ(-ENODEV, background_finish(&waiter));
}

TEST_F(in_mode, lost_interrupts_only_delay_their_events)
{
	struct rank *rank = &self->rank;
	s64 lost = counter("lost_interrupts"), interrupts;

	inject_fault("irq-lost");
	interrupts = counter("interrupts");
	EXPECT_EQ(0, rank_compute(rank));
	EXPECT_EQ(POLLIN, poll_events(rank->fd, PATIENCE_MS));
	EXPECT_EQ(interrupts, counter("interrupts"));
	EXPECT_LT(lost, counter("lost_interrupts"));
}

TEST_F(idle, a_scrub_ends_without_its_interrupt)
{
	s64 scrubs = counter("scrubs");

	change_setting(PARAMETERS "scrub", "always");
	inject_fault("irq-lost");
	EXPECT_EQ(0, try_open_rank(0));
	EXPECT_EQ(scrubs + 1, counter("scrubs"));
}

TEST_F(idle, there_is_no_microcontroller)
{
	EXPECT_STREQ("", read_text(RANK0 "mcu_version"));
	EXPECT_STREQ("255", read_text(RANK0 "channel_id"));
	EXPECT_EQ(-EOPNOTSUPP, write_as(ROOT, "1", RANK0 "signal_led"));
}

TEST_HARNESS_MAIN
