// SPDX-License-Identifier: MIT
/* The state of a DPU, for the application and for the message about a fault. */
#include "libdpu-shim/debug/snapshot.h"
#include "libdpu-shim/executable/executable.h"

/* DPUs mostly fault alike, and each takes some thousands of commands to examine. */
#define MAX_EXPLAINED_PER_RANK 3

dpu_error_t dpu_fetch(struct dpu_t *dpu, u32 pc, u64 *instruction)
{
	struct dpu_range range = { DPU_MEMORY_IRAM, (u64)pc * DPU_INSTRUCTION_SIZE,
				   DPU_INSTRUCTION_SIZE };

	*instruction = 0;
	return pc < dpu->rank->chip->iram_size ? dpu_read(dpu, range, instruction) : DPU_OK;
}

void dpu_export_thread(const struct dpu_thread_state *thread, u64 instruction,
		       struct dpu_inspect_tasklet *tasklet)
{
	memcpy(tasklet->registers, thread->registers, sizeof(tasklet->registers));
	tasklet->instruction = instruction;
	tasklet->pc = thread->pc;
	tasklet->running = thread->running;
	tasklet->zero_flag = thread->zero_flag;
	tasklet->carry_flag = thread->carry_flag;
}

static dpu_error_t describe(struct dpu_t *dpu, const struct dpu_snapshot *snapshot,
			    struct dpu_inspect_state *state)
{
	dpu_error_t error = dpu_diagnose(dpu, snapshot, state);

	state->nr_tasklets = dpu->rank->chip->nr_threads;
	for (unsigned int i = 0; i < state->nr_tasklets && !error; i++) {
		u64 instruction;

		error = dpu_fetch(dpu, snapshot->threads[i].pc, &instruction);
		dpu_export_thread(&snapshot->threads[i], instruction, &state->tasklets[i]);
	}
	return error;
}

static dpu_error_t examine(struct dpu_t *dpu, struct dpu_inspect_state *state)
{
	struct dpu_snapshot snapshot;
	dpu_error_t error = dpu_freeze(dpu, &snapshot), thawed;

	if (error)
		return error;
	error = dpu_read_registers(dpu, &snapshot);
	if (!error)
		error = describe(dpu, &snapshot, state);
	thawed = dpu_thaw(dpu, &snapshot);
	return error ? error : thawed;
}

dpu_error_t dpu_inspect_get_state(struct dpu_set_t dpu, struct dpu_inspect_state *state)
{
	dpu_error_t error = dpu_check_single(dpu, "inspecting a DPU");
	struct dpu_inspect_state whole = { .size = state->size };

	if (error)
		return error;
	dpu_lock_rank(dpu.dpu->rank);
	error = examine(dpu.dpu, &whole);
	dpu_unlock_rank(dpu.dpu->rank);
	if (!error)
		memcpy(state, &whole, min_t(size_t, state->size, sizeof(whole)));
	return error;
}

void dpu_explain_faults(struct dpu_rank_t *rank, u64 dpus)
{
	char text[DPU_DETAIL_SIZE] = "";
	unsigned int shown = 0;

	for (; dpus && shown < MAX_EXPLAINED_PER_RANK; dpus &= dpus - 1, shown++) {
		struct dpu_t *dpu = &rank->dpus[__ffs64(dpus)];
		struct dpu_inspect_state state = {};

		dpu_append(text, sizeof(text), "%s", shown ? "\n" : "");
		if (examine(dpu, &state) || !state.fault)
			dpu_append(text, sizeof(text), DPU_NAME " is in fault", DPU_NAME_OF(dpu));
		else
			dpu_append(text, sizeof(text), "%s", state.explanation);
		if (dpu->program)
			dpu_append(text, sizeof(text), ", in %s", dpu_program_name(dpu->program));
	}
	if (dpus)
		dpu_append(text, sizeof(text), "\nand %u more of rank %u in fault", hweight64(dpus),
			   dpu_rank_number(rank));
	dpu_fail(DPU_ERR_DPU_FAULT, "%s", text);
}
