// SPDX-License-Identifier: GPL-2.0
/* The owner's commands, from either ABI, on their way to the control interfaces. */
#include <linux/capability.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "driver/debug.h"
#include "driver/rank/rank.h"
#include "driver/rank/trace.h"

static_assert(sizeof(struct dpu_command) == sizeof(struct dpu_rank_command));
static_assert(offsetof(struct dpu_command, expect) == offsetof(struct dpu_rank_command, expect));

/*
 * The microcontroller takes NOP words that have DPU_MCU_FROM_HOST. The board may move any bit of
 * that byte into its place, and a CI keeps its word while the others are written, so every single
 * word with such a bit counts.
 */
static bool may_reach_mcu(const u64 words[DPU_NR_CIS])
{
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		if (dpu_ci_kind(words[ci]) == DPU_CI_KIND_NOP && dpu_ci_byte(words[ci], 6))
			return true;
	}
	return false;
}

/* The microcontroller sets voltages. In perf mode the owner could store the words itself. */
static int check_words(struct dpu_rank *rank, const u64 words[DPU_NR_CIS])
{
	if (!may_reach_mcu(words) || READ_ONCE(rank->mode) == DPU_RANK_MODE_PERF)
		return 0;
	return capable(CAP_SYS_RAWIO) ? 0 : -EPERM;
}

static void note_command(struct dpu_rank *rank, const u64 words[DPU_NR_CIS])
{
	atomic64_inc(&rank->counters.commands);
	trace_dpu_command(rank->id, words);
}

int dpu_rank_commit(struct dpu_claim *claim, const u64 words[DPU_NR_CIS])
{
	struct dpu_rank *rank = claim->rank;
	int err = check_words(rank, words) ?: dpu_claim_begin_io(claim);

	if (err)
		return err;
	note_command(rank, words);
	err = rank->region->port.commit(&rank->region->port, words);
	dpu_rank_end_io(rank);
	return err;
}

int dpu_rank_update(struct dpu_claim *claim, u64 words[DPU_NR_CIS])
{
	struct dpu_rank *rank = claim->rank;
	int err = dpu_claim_begin_io(claim);

	if (err)
		return err;
	err = rank->region->port.update(&rank->region->port, words);
	if (!err)
		trace_dpu_result(rank->id, words);
	dpu_rank_end_io(rank);
	return err;
}

static int exchange(struct dpu_rank *rank, u8 *colour, struct dpu_command *command)
{
	int err = dpu_region_checkpoint(rank->region);

	if (err)
		return err;
	note_command(rank, command->words);
	err = dpu_exchange(&rank->region->port, colour, command);
	if (!err)
		trace_dpu_result(rank->id, command->words);
	return err;
}

static int run_batch(struct dpu_claim *claim, struct dpu_rank_commands *request,
		     struct dpu_command *commands)
{
	struct dpu_rank *rank = claim->rank;
	u8 colour = request->colour;
	int err = 0;

	for (u32 i = 0; i < request->count && !err; i++)
		err = check_words(rank, commands[i].words);
	if (!err)
		err = dpu_claim_begin_io(claim);
	if (err)
		return err;

	for (; request->out_done < request->count; request->out_done++) {
		err = exchange(rank, &colour, &commands[request->out_done]);
		if (err)
			break;
	}
	dpu_rank_end_io(rank);
	request->colour = colour;
	return err;
}

int dpu_rank_run_commands(struct dpu_claim *claim, struct dpu_rank_commands *request)
{
	void __user *user = u64_to_user_ptr(request->commands);
	struct dpu_command *commands;
	size_t size = request->count * sizeof(*commands);
	int err;

	request->out_done = 0;
	if (request->flags || request->__reserved)
		return -EOPNOTSUPP;
	if (request->colour > DPU_ALL_CIS)
		return -EINVAL;
	if (request->count > DPU_MAX_COMMANDS)
		return -EMSGSIZE;

	commands = dpu_try_alloc(kvmalloc(size, GFP_KERNEL_ACCOUNT));
	if (!commands)
		return -ENOMEM;
	if (copy_from_user(commands, user, size))
		err = -EFAULT;
	else
		err = run_batch(claim, request, commands);
	if (copy_to_user(user, commands, request->out_done * sizeof(*commands)))
		err = -EFAULT;
	kvfree(commands);
	return err;
}
