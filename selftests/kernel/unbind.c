// SPDX-License-Identifier: GPL-2.0
/* Taking the driver away from a rank that is in use, and giving it back. */
#include <limits.h>

#include "selftests/kernel/gone.h"

TEST_F(in_mode, unbinding_ends_files_mappings_and_transfers)
{
	struct rank *rank = &self->rank;
	struct plain_transfer plain;
	struct background reader;

	ASSERT_EQ(0, rank_compute(rank));
	start_reading(&reader, &plain, rank);
	unbind_rank();
	EXPECT_EQ(-ENODEV, background_finish(&reader));
	EXPECT_EQ(0, pinned_pages());
	EXPECT_FALSE(exists(RANK0));
	EXPECT_FALSE(exists("/dev/dax_dpu0"));
	expect_gone(_metadata, rank);

	ASSERT_EQ(0, bind_rank());
	EXPECT_EQ(0, counter("ioctls"));
	EXPECT_EQ(0, use_rank(0, variant->mode));
	expect_gone(_metadata, rank);
}

TEST_F(opened, closing_an_old_file_leaves_the_new_owner_alone)
{
	int dax = open_dax(0);
	struct rank new;
	u64 running, faulted;
	u8 *window;

	ASSERT_EQ(0, map_window(dax, 0, DPU_WINDOW_SIZE, &window));
	ASSERT_EQ(0, try_load(window));
	unbind_rank();
	EXPECT_EQ(SIGBUS, try_load(window));
	ASSERT_EQ(0, bind_rank());

	ASSERT_EQ(0, rank_start(&new, 0, PERF));
	ASSERT_EQ(0, rank_start_spinning(&new));
	EXPECT_EQ(-ENODEV, map_window(dax, 0, PAGE, NULL));
	EXPECT_EQ(SIGBUS, try_load(window));
	munmap(window, DPU_WINDOW_SIZE);
	close(dax);
	rank_close(&self->rank);
	ASSERT_EQ(0, dpu_control_poll(&new.link, &running, &faulted));
	EXPECT_NE(0U, running);
	EXPECT_TRUE(state_is("owned"));
}

TEST_F(opened, unbinding_ends_a_run_of_commands_and_spares_the_other_rank)
{
	const u32 count = self->rank.info.out_max_commands;
	struct dpu_rank_command *commands = allocate(count * sizeof(*commands));
	struct dpu_rank_commands batch = {
		.size = sizeof(batch),
		.commands = to_u64(commands),
		.count = count,
	};
	struct background job = { self->rank.fd, DPU_RANK_RUN_COMMANDS, &batch, .repeat = true };
	s64 before = counter("commands");
	struct rank other;

	/* A NOP is its own result, so the batch can be sent again. */
	for (u32 i = 0; i < count; i++)
		commands[i].words[0] = DPU_CI_NOP;
	ASSERT_EQ(0, rank_start(&other, 1, HYBRID));
	background_start(&job);
	ASSERT_TRUE(eventually(counter("commands") > before));
	unbind_rank();
	EXPECT_EQ(-ENODEV, background_finish(&job));
	EXPECT_EQ(0, rank_compute(&other));
}

/* Faults in one part of the window after another, and returns the address that is refused. */
static void *fault_pages(void *window)
{
	u64 offset = 0;

	while (!try_load((u8 *)window + offset % DPU_WINDOW_SIZE))
		offset += 2 * MIB;
	return (u8 *)window + min_t(u64, offset, DPU_WINDOW_SIZE - 2 * MIB);
}

TEST_F(opened, no_page_fault_slips_past_an_unbind)
{
	s64 before = counter("page_faults");
	pthread_t thread;
	void *refused;
	u8 *window;

	ASSERT_EQ(0, map_window(self->rank.fd, 0, DPU_WINDOW_SIZE, &window));
	ASSERT_EQ(0, pthread_create(&thread, NULL, fault_pages, window));
	ASSERT_TRUE(eventually(counter("page_faults") > before));
	unbind_rank();
	pthread_join(thread, &refused);
	for (const u8 *at = window; at <= (u8 *)refused; at += 2 * MIB)
		ASSERT_EQ_LOG(SIGBUS, try_load(at), "at %#tx", at - window);
}

TEST_F(idle, opens_that_race_with_an_unbind_fail_cleanly)
{
	pid_t child = spawn();

	if (!child) {
		int err;

		while (!(err = try_open_rank(0)))
			;
		/* The node goes, then its number, then the rank. */
		_exit(err == -ENOENT || err == -ENXIO ? ENODEV : -err);
	}
	ASSERT_TRUE(eventually(state_is("preparing")));
	unbind_rank();
	EXPECT_EQ(ENODEV, reap(child));
	ASSERT_EQ(0, bind_rank());
	EXPECT_EQ(0, use_rank(0, SAFE));
}

TEST_F(idle, a_ranks_number_does_not_follow_the_order_of_binding)
{
	char first[PATH_MAX], second[PATH_MAX], driver[PATH_MAX], found[PATH_MAX];

	ASSERT_TRUE(realpath(RANK0 "device", first) && realpath(RANK1 "device", second) &&
		    realpath(RANK1 "device/driver", driver));
	EXPECT_GT(0, strcmp(first, second));
	unbind_rank();
	ASSERT_EQ(0, write_as(ROOT, basename(second), "%s/unbind", driver));
	ASSERT_EQ(0, write_as(ROOT, basename(second), "%s/bind", driver));
	EXPECT_FALSE(exists(RANK0));
	ASSERT_EQ(0, bind_rank());
	EXPECT_STREQ(first, realpath(RANK0 "device", found));
	EXPECT_STREQ(second, realpath(RANK1 "device", found));
}

TEST_F(idle, a_mode_that_the_module_withdraws_stays_withdrawn)
{
	ASSERT_EQ(0, unload_module());
	EXPECT_EQ(-EINVAL, load_module("allowed_modes=safe,fast"));
	ASSERT_EQ(0, load_module("allowed_modes=Hybrid,safe"));
	rebind_rank();
	EXPECT_STREQ("safe hybrid", read_text(RANK0 "allowed_modes"));
	EXPECT_EQ(-EPERM, write_as(ROOT, "perf safe", RANK0 "allowed_modes"));
	EXPECT_EQ(-EPERM, write_as(ROOT, "1", RANK0 "mode"));
	EXPECT_EQ(-EACCES, write_as(ROOT, "perf", PARAMETERS "allowed_modes"));
	EXPECT_EQ(-EPERM, use_rank(0, PERF));
	EXPECT_EQ(0, use_rank(0, HYBRID));
}

TEST_F(opened, the_module_stays_while_anything_of_a_rank_is_held)
{
	int dax = open_dax(0);
	u8 *window;

	ASSERT_EQ(0, map_window(dax, 0, PAGE, &window));
	unbind_rank();
	EXPECT_EQ(-EWOULDBLOCK, unload_module());
	rank_close(&self->rank);
	close(dax);
	EXPECT_EQ(-EWOULDBLOCK, unload_module());
	munmap(window, PAGE);

	ASSERT_EQ(0, unload_module());
	EXPECT_FALSE(exists("/sys/class/dpu_rank"));
	EXPECT_EQ(-EINVAL, load_module("scrub=sometimes"));
	ASSERT_EQ(0, load_module(NULL));
	EXPECT_EQ(0, use_rank(0, PERF));
}

TEST_HARNESS_MAIN
