// SPDX-License-Identifier: GPL-2.0
/* Taking a rank from its owner, and watching who has it. */
#include <glob.h>

#include "selftests/kernel/gone.h"

TEST_F(in_mode, a_revoked_rank_is_free_at_once_and_keeps_its_settings)
{
	struct rank *rank = &self->rank, next;
	struct plain_transfer plain;
	struct background reader;

	ASSERT_EQ(0, rank_compute(rank));
	change_setting(RANK0 "allowed_modes", "safe");
	EXPECT_EQ(-EINVAL, write_as(ROOT, "0", RANK0 "revoke"));
	start_reading(&reader, &plain, rank);
	ASSERT_EQ(0, write_as(ROOT, "1\n", RANK0 "revoke"));
	EXPECT_TRUE(state_is("free"));
	EXPECT_EQ(-ENODEV, background_finish(&reader));
	EXPECT_STREQ("safe", read_text(RANK0 "allowed_modes"));

	/* The old file has no effect on the next owner, even when it is closed. */
	ASSERT_EQ(0, rank_start(&next, 0, SAFE));
	expect_gone(_metadata, rank);
	rank_close(rank);
	EXPECT_TRUE(state_is("owned"));
	EXPECT_EQ(0, rank_compute(&next));
}

TEST_F(opened, revoking_ends_a_debuggers_claim_too)
{
	struct dpu_rank_info info;
	int debugger;

	ASSERT_EQ(0, rank_enter(&self->rank, SAFE));
	ASSERT_EQ(0, rank_start_spinning(&self->rank));
	change_setting(RANK0 "debug_mode", "1");
	debugger = open_rank(0);
	ASSERT_LE(0, debugger);
	ASSERT_EQ(0, write_as(ROOT, "1", RANK0 "revoke"));
	EXPECT_EQ(-ENODEV, get_info(debugger, &info));
	EXPECT_EQ(0, read_number(RANK0 "usage_count"));
	EXPECT_EQ(0, read_number(RANK0 "debug_mode"));
}

TEST_F(opened, a_rank_out_of_service_is_refused_to_all_until_it_is_put_back)
{
	change_setting(RANK0 "allowed_modes", "hybrid");
	change_setting(RANK0 "in_service", "0");
	expect_gone(_metadata, &self->rank);
	EXPECT_TRUE(state_is("offline"));
	EXPECT_STREQ("taken out of service", read_text(RANK0 "reason"));
	EXPECT_EQ(-ENODEV, try_open_rank(0));
	become(ROOT);
	EXPECT_EQ(-ENODEV, try_open_rank(0));
	become(ALICE);
	EXPECT_EQ(0, use_rank(1, SAFE));

	change_setting(RANK0 "in_service", "1");
	EXPECT_TRUE(state_is("free"));
	EXPECT_STREQ("hybrid", read_text(RANK0 "allowed_modes"));
	EXPECT_EQ(0, use_rank(0, HYBRID));
}

/* Reading the file arms it again. */
static bool has_changed(int state)
{
	struct pollfd request = { .fd = state, .events = POLLPRI };
	bool changed = poll(&request, 1, 0) == 1;
	char text[16];

	if (pread(state, text, sizeof(text), 0) <= 0)
		die("cannot read the state: %m");
	return changed;
}

TEST_F(idle, each_change_of_state_wakes_poll)
{
	int state = open_file(O_RDONLY, RANK0 "state");

	has_changed(state);
	EXPECT_EQ(0, try_open_rank(1));
	EXPECT_FALSE(has_changed(state));
	ASSERT_EQ(0, rank_open(&self->rank, 0));
	EXPECT_TRUE(has_changed(state));
	EXPECT_EQ(-EBUSY, try_open_rank(0));
	EXPECT_FALSE(has_changed(state));
	ASSERT_EQ(0, write_as(ROOT, "1", DEBUGFS "dpu_rank0/offline"));
	EXPECT_TRUE(has_changed(state));
	rank_close(&self->rank);
	change_setting(RANK0 "in_service", "1");
	EXPECT_TRUE(has_changed(state));
	change_setting(RANK0 "in_service", "0");
	EXPECT_TRUE(has_changed(state));
}

TEST_F(opened, the_owner_shown_is_a_process_that_has_the_file)
{
	pid_t child = spawn();

	if (!child)
		pause();
	EXPECT_EQ(getpid(), read_number(RANK0 "owner_pid"));
	rank_close(&self->rank);
	EXPECT_EQ(child, read_number(RANK0 "owner_pid"));
	kill_and_reap(child);
	EXPECT_EQ(0, read_number(RANK0 "owner_pid"));
}

TEST_F(idle, the_owner_shown_outlives_the_opener_with_only_a_mapping)
{
	pid_t opener, heir;
	int heirs[2];
	u8 *window;

	ASSERT_EQ(0, pipe(heirs));
	opener = spawn();
	if (!opener) {
		int fd = open_rank(0);

		if (map_window(fd, 0, PAGE, &window) || close(fd))
			_exit(1);
		heir = fork();
		if (!heir)
			pause();
		_exit(write(heirs[1], &heir, sizeof(heir)) != sizeof(heir));
	}
	ASSERT_EQ(0, reap(opener));
	ASSERT_EQ((ssize_t)sizeof(heir), read(heirs[0], &heir, sizeof(heir)));
	EXPECT_EQ(heir, read_number(RANK0 "owner_pid"));
	kill(heir, SIGKILL);
}

static s64 temperature(const char *hwmon, unsigned int ci)
{
	return read_number("%s/temp%u_input", hwmon, ci + 1);
}

TEST_F(idle, hwmon_has_each_chips_temperature_with_or_without_an_owner)
{
	const char *hwmon;
	glob_t found;

	if (!exists("/sys/class/hwmon"))
		SKIP(return, "this kernel has no hwmon");
	ASSERT_EQ(0, glob(RANK0 "device/hwmon/hwmon*", 0, NULL, &found));
	hwmon = found.gl_pathv[0];
	EXPECT_STREQ("dpu", read_text("%s/name", hwmon));
	EXPECT_EQ(45000, temperature(hwmon, 7));

	inject_fault("hot");
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		EXPECT_EQ(45000 + 10000 * ci, temperature(hwmon, ci));

	/* An owned rank is sent nothing, so it shows what the owner's last command was told. */
	ASSERT_EQ(0, rank_start(&self->rank, 0, PERF));
	ASSERT_EQ(0, dpu_control_wait_briefly(&self->rank.link, self->rank.dpus));
	inject_fault("none");
	EXPECT_EQ(115000, temperature(hwmon, 7));
	ASSERT_EQ(0, dpu_control_wait_briefly(&self->rank.link, self->rank.dpus));
	EXPECT_EQ(45000, temperature(hwmon, 7));
}

TEST_HARNESS_MAIN
