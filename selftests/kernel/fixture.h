/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fixtures of every test program. Each runs the test as the unprivileged ALICE:
 *
 * idle:    with no rank open
 * opened:  with rank 0 open, and no mode chosen
 * in_mode: with rank 0 ready for work, once in each mode
 *
 * They are torn down after the test's process has ended, however it did: the machine is put back
 * as it was, and then no page may be pinned, no rank owned, and the module must be unused.
 *
 * checkpatch-ignore: SINGLE_STATEMENT_DO_WHILE_MACRO,FUNCTION_WITHOUT_ARGS,SPACING
 * It does not know what the harness's macros expand to.
 */
#ifndef SELFTESTS_KERNEL_FIXTURE_H
#define SELFTESTS_KERNEL_FIXTURE_H

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>

#include "selftests/kernel/lib/background.h"
#include "selftests/kernel/lib/machine.h"
#include "selftests/kernel/lib/rank.h"

#include <kselftest_harness.h>

/* The limit only ends a hang. Under KASAN, each of the many binds of a sweep takes seconds. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT (15 * PATIENCE_MS / 1000)

/* For loops: these say which case failed, and, unlike the harness's own, are one statement. */
#define CHECK_AND_LOG(check, expected, seen, ...)          \
	do {                                               \
		check(expected, seen) TH_LOG(__VA_ARGS__); \
	} while (0)
#define EXPECT_EQ_LOG(...) CHECK_AND_LOG(EXPECT_EQ, __VA_ARGS__)
#define ASSERT_EQ_LOG(...) CHECK_AND_LOG(ASSERT_EQ, __VA_ARGS__)

static inline void begin_test(void)
{
	machine_restore();
	log_in();
}

static inline void end_test(struct __test_metadata *_metadata)
{
	/* Closing files comes first: the test's children may take a moment to die. */
	EXPECT_TRUE(
		eventually(!exists("/sys/module/dpu") || !read_number("/sys/module/dpu/refcnt")));
	machine_restore();
	EXPECT_EQ(0, pinned_pages());
	for (unsigned int index = 0; index < NR_RANKS; index++) {
		/* An open brings back a rank that the test left offline. */
		if (!strcmp(read_text(RANK_N "state", index), "offline"))
			EXPECT_EQ(0, try_open_rank(index));
		EXPECT_STREQ("free", read_text(RANK_N "state", index));
	}
}

FIXTURE(idle)
{
	struct rank rank;
};

FIXTURE_SETUP(idle)
{
	begin_test();
}

FIXTURE_TEARDOWN_PARENT(idle)
{
	end_test(_metadata);
}

FIXTURE(opened)
{
	struct rank rank;
};

FIXTURE_SETUP(opened)
{
	begin_test();
	ASSERT_EQ(0, rank_open(&self->rank, 0));
}

FIXTURE_TEARDOWN_PARENT(opened)
{
	end_test(_metadata);
}

FIXTURE(in_mode)
{
	struct rank rank;
};

FIXTURE_VARIANT(in_mode)
{
	enum dpu_rank_mode mode;
};

FIXTURE_VARIANT_ADD(in_mode, perf){ PERF };
FIXTURE_VARIANT_ADD(in_mode, hybrid){ HYBRID };
FIXTURE_VARIANT_ADD(in_mode, safe){ SAFE };

FIXTURE_SETUP(in_mode)
{
	begin_test();
	ASSERT_EQ(0, rank_start(&self->rank, 0, variant->mode));
}

FIXTURE_TEARDOWN_PARENT(in_mode)
{
	end_test(_metadata);
}

#endif
