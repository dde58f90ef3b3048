// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "common/exchange.h"

/* Silicon answers within 101 reads; one more confirms the result. */
#define MAX_READS 102
#define MAX_COMMITS 3
/* A reset takes 10 reads for each step of the clock divider, which is at most 8. */
#define RESET_READS 80

static bool is_soft_reset(u64 word)
{
	return (word & ~0xffULL) == DPU_CI_SOFT_RESET;
}

static bool has_zero_byte(u64 word)
{
	return (word - 0x0101010101010101ULL) & ~word & 0x8080808080808080ULL;
}

static bool is_finished(const struct dpu_command *command, u8 colour, unsigned int ci, u64 result)
{
	u64 word = command->words[ci];
	u8 wrong_colour = dpu_ci_byte(result, 6) ^ (colour & BIT(ci) ? 0xff : 0);

	if (dpu_ci_kind(word) == DPU_CI_KIND_NOP || is_soft_reset(word))
		return true;
	if (word == DPU_CI_BYTE_ORDER)
		return has_zero_byte(result);
	if (!dpu_ci_is_result(result))
		return false;
	/* Up to three wrong bits report a decode fault or a collision, but the command is over. */
	if (hweight8(wrong_colour) > 3)
		return false;
	return !command->expect[ci] || command->expect[ci] == dpu_ci_byte(result, 0);
}

static void take_result(struct dpu_command *command, u8 *colour, unsigned int ci, u64 result)
{
	u64 word = command->words[ci];

	if (is_soft_reset(word))
		*colour &= ~BIT(ci);
	else if (dpu_ci_kind(word) != DPU_CI_KIND_NOP)
		*colour ^= BIT(ci);
	command->words[ci] = result;
}

/*
 * The payload may lag the valid byte, so a result counts only once it has looked finished in two
 * reads in a row. Takes from @pending the CIs that answer.
 */
static int collect(struct dpu_port *port, u8 *colour, struct dpu_command *command, u8 *pending)
{
	u64 results[DPU_NR_CIS];
	unsigned int ci;
	u8 seen = 0;

	for (int reads = 0; *pending && reads < MAX_READS; reads++) {
		int err = port->update(port, results);

		if (err)
			return err;
		dpu_for_each_bit(ci, *pending) {
			if (!is_finished(command, *colour, ci, results[ci])) {
				seen &= ~BIT(ci);
			} else if (!(seen & BIT(ci))) {
				seen |= BIT(ci);
			} else {
				take_result(command, colour, ci, results[ci]);
				*pending &= ~BIT(ci);
			}
		}
	}
	return 0;
}

static int commit(struct dpu_port *port, const struct dpu_command *command, u8 cis)
{
	u64 words[DPU_NR_CIS] = {};
	bool resets = false;
	unsigned int ci;
	int err;

	dpu_for_each_bit(ci, cis) {
		words[ci] = command->words[ci];
		resets |= is_soft_reset(words[ci]);
	}
	err = port->commit(port, words);
	for (int reads = 0; resets && !err && reads < RESET_READS; reads++)
		err = port->update(port, words);
	return err;
}

int dpu_exchange(struct dpu_port *port, u8 *colour, struct dpu_command *command)
{
	u8 pending = 0;

	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		if (command->words[ci] != DPU_CI_EMPTY)
			pending |= BIT(ci);

	for (int commits = 0; pending && commits < MAX_COMMITS; commits++) {
		int err = commit(port, command, pending);

		if (!err)
			err = collect(port, colour, command, &pending);
		if (err)
			return err;
	}
	return pending ? -ETIMEDOUT : 0;
}
