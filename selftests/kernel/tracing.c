// SPDX-License-Identifier: GPL-2.0
/* The driver's tracepoints, and a probe on the commands that it sends by itself. */
#include "selftests/kernel/gone.h"

#define TRACING "/sys/kernel/tracing/"
#define PROBE TRACING "events/kprobes/dpu_commit/"

TEST_F(idle, tracepoints_tell_the_story_of_a_rank)
{
	static const char *const events[] = {
		"dpu_state: rank=0 state=preparing",
		"dpu_state: rank=0 state=owned",
		"dpu_command: rank=0 words=",
		"1ff000000000000",
		"dpu_result: rank=0 words=",
		"dpu_transfer: rank=0 to_mram=1 dma=",
		"dpus=0x0000000000000105 address=0x40 length=24 error=0",
		"dpu_state: rank=0 state=closing",
		"dpu_state: rank=0 state=free",
	};
	struct rank *rank = &self->rank;
	const char *trace, *at;

	ASSERT_EQ(0, write_as(ROOT, "\n", TRACING "trace"));
	change_setting(TRACING "events/dpu/enable", "1");
	ASSERT_EQ(0, rank_open(rank, 0));
	dpu_link_word(&rank->link, DPU_CI_IDENTITY);
	ASSERT_EQ(0, dpu_link_flush(&rank->link));
	ASSERT_EQ(0, transfer(rank->fd, TO_MRAM, 0x105, 0x40, allocate(PAGE), 24));
	rank_close(rank);

	become(ROOT);
	trace = read_text(TRACING "trace");
	at = trace;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		at = strstr(at, events[i]);
		ASSERT_EQ_LOG(true, !!at, "no '%s' in:\n%s", events[i], trace);
	}
}

/* Of the last command in the trace that sets the clock, or -1. */
static int last_divider_code(void)
{
	uid_t user = become(ROOT);
	const char *at = read_text(TRACING "trace");
	int code = -1;

	while ((at = strstr(at + 1, "word=")))
		code = strtoull(at + strlen("word="), NULL, 16) & 0xff;
	become(user);
	return code;
}

/* Traces each word for CI 0 that passes @filter. Returns false if the kernel has no kprobes. */
static bool trace_words(const char *filter)
{
	uid_t user = become(ROOT);
	bool possible = exists(TRACING "kprobe_events");

	become(user);
	if (!possible)
		return false;
	change_setting(TRACING "kprobe_events",
		       "p:dpu_commit dpu:dpu_window_commit word=+0($arg2):x64");
	if (write_as(ROOT, "\n", TRACING "trace") || write_as(ROOT, filter, PROBE "filter"))
		die("cannot set up the trace");
	change_setting(PROBE "enable", "1");
	return true;
}

static bool was_traced(u64 word)
{
	uid_t user = become(ROOT);
	char text[32];
	bool found;

	snprintf(text, sizeof(text), "word=%#" PRIx64, word);
	found = strstr(read_text(TRACING "trace"), text);
	become(user);
	return found;
}

/* Structures and frames are the commands for DPUs. Their byte 7 is 0x11 or 0x33. */
#define FOR_DPUS "word >= 0x1100000000000000 && word < 0x3400000000000000"

TEST_F(idle, a_probe_sends_the_dpus_nothing)
{
	unbind_rank();
	if (!trace_words(FOR_DPUS " || word == 0x01ff000000000000"))
		SKIP(return, "this kernel has no kprobes");
	ASSERT_EQ(0, bind_rank());
	EXPECT_TRUE(was_traced(DPU_CI_IDENTITY));
	become(ROOT);
	EXPECT_EQ(NULL, strstr(read_text(TRACING "trace"), "word=0x11"));
	EXPECT_EQ(NULL, strstr(read_text(TRACING "trace"), "word=0x33"));
}

TEST_F(idle, going_to_sleep_stops_the_dpus)
{
	const u64 clear_run_bit_0 = 0x3398200000e37c00;

	if (!promised("SLEEP"))
		SKIP(return, "this guest's virtio devices would not work after a sleep");
	ASSERT_EQ(0, rank_start(&self->rank, 0, PERF));
	ASSERT_EQ(0, rank_start_spinning(&self->rank));
	if (!trace_words(FOR_DPUS))
		SKIP(return, "this kernel has no kprobes");
	suspend_machine();
	EXPECT_TRUE(was_traced(clear_run_bit_0));
	EXPECT_TRUE(state_is("free"));
	expect_gone(_metadata, &self->rank);
	EXPECT_EQ(0, use_rank(0, SAFE));
}

TEST_F(idle, the_clock_is_slow_while_the_rank_is_free)
{
	const int by_2 = 8, by_8 = 0;

	if (!trace_words("word >= 0x01ff00000000ff00 && word <= 0x01ff00000000ffff"))
		SKIP(return, "this kernel has no kprobes");
	ASSERT_EQ(0, rank_open(&self->rank, 0));
	ASSERT_EQ(2U, self->rank.info.out_clock_divider);
	EXPECT_EQ(by_2, last_divider_code());
	rank_close(&self->rank);
	EXPECT_EQ(by_8, last_divider_code());

	ASSERT_EQ(0, rank_open(&self->rank, 0));
	ASSERT_EQ(0, write_as(ROOT, "1", RANK0 "revoke"));
	EXPECT_EQ(by_8, last_divider_code());

	ASSERT_EQ(0, rank_open(&self->rank, 0));
	unbind_rank();
	EXPECT_EQ(by_8, last_divider_code());
}

TEST_HARNESS_MAIN
