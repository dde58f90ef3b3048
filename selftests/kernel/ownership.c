// SPDX-License-Identifier: GPL-2.0
/* One owner at a time: who may open, share and map a rank, and what closing it does. */
#include "selftests/kernel/fixture.h"

static int set_debug_mode(int fd, unsigned long on)
{
	return call(fd, DPU_VENDOR_DEBUG_MODE, (void *)on);
}

TEST_F(opened, an_owned_rank_is_busy_for_everyone)
{
	EXPECT_EQ(-EBUSY, try_open_rank(0));
	become(BOB);
	EXPECT_EQ(-EBUSY, try_open_rank(0));
	become(ROOT);
	EXPECT_EQ(-EBUSY, try_open_rank(0));
	become(ALICE);
	EXPECT_EQ(0, use_rank(1, SAFE));

	EXPECT_TRUE(state_is("owned"));
	EXPECT_EQ(1, read_number(RANK0 "is_owned"));
	EXPECT_EQ(1, read_number(RANK0 "usage_count"));
	EXPECT_EQ(getpid(), read_number(RANK0 "owner_pid"));
	EXPECT_EQ(ALICE, read_number(RANK0 "owner_uid"));

	rank_close(&self->rank);
	EXPECT_TRUE(state_is("free"));
	EXPECT_EQ(0, read_number(RANK0 "is_owned"));
	EXPECT_EQ(0, read_number(RANK0 "usage_count"));
	EXPECT_EQ(0, read_number(RANK0 "owner_pid"));
	EXPECT_EQ(-1, read_number(RANK0 "owner_uid"));
}

TEST_F(idle, owning_takes_write_access)
{
	EXPECT_EQ(-EPERM, open_file(O_RDONLY, "/dev/dpu_rank0"));
	EXPECT_TRUE(state_is("free"));
}

static void *race_to_open(void *barrier)
{
	pthread_barrier_wait(barrier);
	return (void *)(long)open_rank(0);
}

TEST_F(idle, one_of_several_racing_opens_wins)
{
	pthread_barrier_t barrier;
	pthread_t threads[6];
	int winners = 0;

	pthread_barrier_init(&barrier, NULL, ARRAY_SIZE(threads));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, race_to_open, &barrier));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		void *fd;

		pthread_join(threads[i], &fd);
		if ((long)fd >= 0)
			winners++;
		else
			EXPECT_EQ(-EBUSY, (long)fd);
	}
	EXPECT_EQ(1, winners);
}

TEST_F(in_mode, ownership_passes_to_a_child)
{
	pid_t child = spawn();

	if (!child)
		_exit(-rank_compute(&self->rank));
	EXPECT_EQ(0, reap(child));
	EXPECT_EQ(-EBUSY, try_open_rank(0));
}

TEST_F(opened, a_mapping_of_the_rank_node_keeps_the_rank)
{
	u8 *window;

	ASSERT_EQ(0, map_window(self->rank.fd, 0, PAGE, &window));
	close(self->rank.fd);
	EXPECT_EQ(-EBUSY, try_open_rank(0));
	EXPECT_EQ(0, try_store(window));
	munmap(window, PAGE);
	EXPECT_TRUE(state_is("free"));
}

TEST_F(in_mode, the_last_close_stops_the_dpus_and_clears_the_modes)
{
	struct rank *rank = &self->rank;
	u64 running, faulted;

	ASSERT_EQ(0, rank_launch(rank, BIT_ULL(63), &program_fault, 1));
	ASSERT_EQ(0, rank_start_spinning(rank));
	ASSERT_TRUE(eventually(!dpu_control_poll(&rank->link, &running, &faulted) && faulted));
	ASSERT_NE(0U, running);
	ASSERT_EQ(0, set_debug_mode(rank->fd, 1));
	rank_close(rank);
	EXPECT_EQ(0, read_number(RANK0 "mode"));
	EXPECT_EQ(0, read_number(RANK0 "debug_mode"));

	ASSERT_EQ(0, rank_start(rank, 0, variant->mode == SAFE ? PERF : SAFE));
	ASSERT_EQ(0, dpu_control_poll(&rank->link, &running, &faulted));
	EXPECT_EQ(0U, running | faulted);
	EXPECT_EQ(0, rank_compute(rank));
}

TEST_F(opened, debug_mode_shares_the_rank_as_it_is)
{
	struct rank *rank = &self->rank;
	struct dpu_rank_info info;
	u64 running, faulted;
	int second;

	ASSERT_EQ(0, rank_enter(rank, SAFE));
	ASSERT_EQ(0, rank_start_spinning(rank));
	ASSERT_EQ(0, set_debug_mode(rank->fd, 1));
	second = open_rank(0);
	ASSERT_EQ(0, get_info(second, &info));
	EXPECT_EQ(SAFE, (int)info.out_mode);
	EXPECT_EQ(2, read_number(RANK0 "usage_count"));

	close(rank->fd);
	rank->fd = second;
	EXPECT_TRUE(state_is("owned"));
	ASSERT_EQ(0, dpu_control_poll(&rank->link, &running, &faulted));
	EXPECT_NE(0U, running);
}

TEST_F(opened, debug_mode_admits_only_the_same_user_or_a_privileged_one)
{
	EXPECT_EQ(-EINVAL, set_debug_mode(self->rank.fd, 2));
	ASSERT_EQ(0, write_as(ROOT, "1", RANK0 "debug_mode"));
	EXPECT_EQ(0, try_open_rank(0));
	become(BOB);
	EXPECT_EQ(-EBUSY, try_open_rank(0));
	become(ROOT);
	EXPECT_EQ(0, try_open_rank(0));
	EXPECT_EQ(ALICE, read_number(RANK0 "owner_uid"));

	ASSERT_EQ(0, set_debug_mode(self->rank.fd, 0));
	EXPECT_EQ(-EBUSY, try_open_rank(0));
}

TEST_F(idle, the_dax_node_grants_nothing)
{
	struct dpu_rank_info info;
	int dax = open_dax(0);

	ASSERT_LE(0, dax);
	EXPECT_TRUE(state_is("free"));
	EXPECT_EQ(-EPERM, map_window(dax, 0, PAGE, NULL));
	EXPECT_EQ(-ENOTTY, get_info(dax, &info));
	EXPECT_EQ(0, read_number(RANK0 "mode"));

	ASSERT_EQ(0, rank_open(&self->rank, 1));
	EXPECT_EQ(-EPERM, map_window(dax, 0, PAGE, NULL));
}

static void *map_dax(void *dax)
{
	return (void *)(long)map_window(*(int *)dax, 0, PAGE, NULL);
}

TEST_F(opened, only_the_owning_process_maps_the_dax_node)
{
	static const uid_t users[] = { ALICE, BOB, ROOT };
	int dax = open_dax(0);
	pthread_t thread;
	void *result;

	for (size_t i = 0; i < ARRAY_SIZE(users); i++) {
		pid_t child = spawn();

		if (!child) {
			become(users[i]);
			EXPECT_EQ(-EPERM, map_window(dax, 0, PAGE, NULL));
			EXPECT_EQ(-EPERM, map_window(open_dax(0), 0, PAGE, NULL));
			_exit(0);
		}
		EXPECT_EQ(0, reap(child));
	}
	EXPECT_EQ(0, read_number(RANK0 "mode"));
	ASSERT_EQ(0, pthread_create(&thread, NULL, map_dax, &dax));
	pthread_join(thread, &result);
	EXPECT_EQ(0, (long)result);
}

TEST_F(opened, a_dax_mapping_ends_with_the_ownership_for_good)
{
	int dax = open_dax(0);
	u8 *old, *new;

	ASSERT_EQ(0, map_window(dax, 0, DPU_WINDOW_SIZE, &old));
	ASSERT_EQ(0, try_store(old));
	rank_close(&self->rank);
	EXPECT_TRUE(state_is("free"));
	EXPECT_EQ(SIGBUS, try_load(old));
	EXPECT_EQ(SIGBUS, try_store(old + 64 * MIB));

	ASSERT_EQ(0, rank_open(&self->rank, 0));
	ASSERT_EQ(0, map_window(dax, 0, DPU_WINDOW_SIZE, &new));
	EXPECT_EQ(0, try_load(new));
	EXPECT_EQ(SIGBUS, try_load(old));
}

TEST_F(opened, an_inherited_dax_mapping_ends_too)
{
	u8 *window;
	pid_t child;
	int status;

	ASSERT_EQ(0, map_window(open_dax(0), 0, 2 * MIB, &window));
	ASSERT_EQ(0, try_load(window));
	child = spawn();
	if (!child) {
		close(self->rank.fd);
		EXPECT_EQ(0, try_load(window));
		raise(SIGSTOP);
		_exit(try_load(window));
	}
	ASSERT_EQ(child, waitpid(child, &status, WUNTRACED));
	rank_close(&self->rank);
	ASSERT_EQ(0, rank_start(&self->rank, 0, PERF));
	kill(child, SIGCONT);
	EXPECT_EQ(SIGBUS, reap(child));
}

TEST_F(opened, a_debuggers_dax_mapping_ends_with_its_own_file)
{
	u8 *window;
	pid_t child;

	ASSERT_EQ(0, set_debug_mode(self->rank.fd, 1));
	ASSERT_EQ(0, map_window(open_dax(0), 0, PAGE, &window));
	child = spawn();
	if (!child) {
		int fd = open_rank(0);

		ASSERT_EQ(0, map_window(open_dax(0), 0, PAGE, &window));
		EXPECT_EQ(0, try_load(window));
		close(fd);
		_exit(try_load(window));
	}
	EXPECT_EQ(SIGBUS, reap(child));
	EXPECT_EQ(0, try_load(window));
}

TEST_HARNESS_MAIN
