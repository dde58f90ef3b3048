// SPDX-License-Identifier: MIT
/* The handshake, against scripted chips that misbehave. */
#include "selftests/protocol/rig.h"

struct script {
	struct dpu_port port;
	/* What CI 0 reads, the last for ever. CI 1 has always finished, with no colour. */
	const u64 *reads;
	size_t length;
	size_t nr_reads;
	size_t nr_commits;
	u64 last_commit[8];
};

static int commit(struct dpu_port *port, const u64 words[8])
{
	struct script *script = container_of(port, struct script, port);

	script->nr_commits++;
	memcpy(script->last_commit, words, sizeof(script->last_commit));
	return 0;
}

static int update(struct dpu_port *port, u64 words[8])
{
	struct script *script = container_of(port, struct script, port);

	words[0] = script->reads[min_t(size_t, script->nr_reads++, script->length - 1)];
	words[1] = 0x000000ff00000007;
	return 0;
}

static int play(struct script *script, struct dpu_command *command, u8 *colour, const u64 *reads,
		size_t length)
{
	*script = (struct script){ .port = { commit, update }, .reads = reads, .length = length };
	return dpu_exchange(&script->port, colour, command);
}

TEST(stale_pending_and_lagging_reads_are_passed_over)
{
	static const u64 reads[] = { 0x000000ff00000001, 0x3300000000000284, 0x00ff000000000000,
				     0x00ff00ff00000002, 0x00ff00ff00000003 };
	struct dpu_command command = { .words = { 0x3300000000000284 } };
	struct script script;
	u8 colour = 0x81;

	assert_ok(play(&script, &command, &colour, reads, ARRAY_SIZE(reads)));
	assert_int_equal(command.words[0], 0x00ff00ff00000003);
	assert_int_equal(command.words[1], 0);
	assert_int_equal(colour, 0x80);
	assert_int_equal(script.nr_commits, 1);
}

TEST(a_write_waits_for_its_mask)
{
	static const u64 reads[] = { 0xff00000001, 0xff00000001, 0xff00000001, 0xff00000003 };
	struct dpu_command command = { .words = { 0x3300000000000000 }, .expect = { 0x03 } };
	struct script script;
	u8 colour = 0;

	assert_ok(play(&script, &command, &colour, reads, ARRAY_SIZE(reads)));
	assert_int_equal(script.nr_reads, 5);
}

TEST(a_dead_bus_times_out_and_only_its_command_is_repeated)
{
	static const u64 dead[] = { 0, U64_MAX, 0x000f00ff00000000 };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(dead); i++) {
		struct dpu_command command = { .words = { 0x01ff000000000000,
							  0x01ff000000000000 } };
		struct script script;
		u8 colour = i & 1;

		assert_int_equal(play(&script, &command, &colour, &dead[i / 2], 1), -ETIMEDOUT);
		assert_int_equal(script.nr_commits, 3);
		assert_int_equal(script.last_commit[0], 0x01ff000000000000);
		assert_int_equal(script.last_commit[1], 0);
		assert_int_equal(command.words[1], 0x000000ff00000007);
	}
}

TEST(a_reset_is_waited_out_and_clears_the_colour)
{
	static const u64 reads[] = { U64_MAX };
	struct dpu_command command = { .words = { 0x01ff00000000ff00 } };
	struct script script;
	u8 colour = 0xff;

	assert_ok(play(&script, &command, &colour, reads, 1));
	assert_int_equal(colour, 0xfe);
	assert_true(script.nr_reads >= 80);
}
