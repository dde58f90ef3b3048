// SPDX-License-Identifier: MIT
/*
 * The calls of dpu_debug.h. Each freezes the DPU, moves some parts of a context, and thaws it.
 * Programs may allocate a context's arrays themselves and leave its lengths unset, so the lengths
 * always come from the chip.
 */
#include <dpu_debug.h>

#include "libdpu-shim/debug/snapshot.h"
#include "libdpu-shim/executable/executable.h"

typedef dpu_error_t action_t(struct dpu_t *dpu, struct dpu_snapshot *snapshot,
			     struct dpu_context_t *context);

dpu_error_t dpu_context_fill_from_rank(struct dpu_context_t *context, struct dpu_rank_t *rank)
{
	return dpu_context_create(context, rank->chip, DPU_CHECKPOINT_NONE);
}

void dpu_free_dpu_context(struct dpu_context_t *context)
{
	if (context)
		dpu_checkpoint_free(context);
}

static dpu_error_t while_frozen(struct dpu_t *dpu, action_t *action, struct dpu_context_t *context)
{
	dpu_error_t error = dpu_enter_dpu(dpu), thawed;
	struct dpu_snapshot snapshot;

	if (error)
		return error;
	error = dpu_freeze(dpu, &snapshot);
	if (error)
		return dpu_leave(dpu->rank, error);
	error = action(dpu, &snapshot, context);
	thawed = dpu_thaw_and_poll(dpu, &snapshot);
	return dpu_leave(dpu->rank, error ?: thawed);
}

static dpu_error_t read_pcs(struct dpu_t *dpu, struct dpu_snapshot *snapshot,
			    struct dpu_context_t *context)
{
	dpu_pcs_to_context(dpu->rank->chip, snapshot, context);
	return DPU_OK;
}

dpu_error_t dpu_extract_pcs_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context)
{
	return while_frozen(dpu, read_pcs, context);
}

static dpu_error_t read_registers(struct dpu_t *dpu, struct dpu_snapshot *snapshot,
				  struct dpu_context_t *context)
{
	dpu_error_t error = dpu_read_registers(dpu, snapshot);

	if (!error)
		dpu_registers_to_context(dpu->rank->chip, snapshot, context);
	return error;
}

dpu_error_t dpu_extract_context_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context)
{
	return while_frozen(dpu, read_registers, context);
}

static dpu_error_t write_registers(struct dpu_t *dpu, struct dpu_snapshot *snapshot,
				   struct dpu_context_t *context)
{
	const struct dpu_chip *chip = dpu->rank->chip;

	if (!dpu_context_pcs_are_sound(chip, context))
		return dpu_fail(DPU_ERR_INVALID_IRAM_ACCESS,
				"a program counter of the context is outside IRAM");
	dpu_registers_from_context(chip, context, snapshot);
	return dpu_write_registers(dpu, snapshot);
}

dpu_error_t dpu_restore_context_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context)
{
	return while_frozen(dpu, write_registers, context);
}

static dpu_error_t stop_tasklets(struct dpu_t *dpu, struct dpu_snapshot *snapshot,
				 struct dpu_context_t *context)
{
	dpu_error_t error = dpu_read_registers(dpu, snapshot);

	return error ?: dpu_stop_into_context(dpu, snapshot, context);
}

dpu_error_t dpu_initialize_fault_process_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context,
						 mram_addr_t unused __attribute__((unused)))
{
	return while_frozen(dpu, stop_tasklets, context);
}

static dpu_error_t resume_tasklets(struct dpu_t *dpu, struct dpu_snapshot *snapshot,
				   struct dpu_context_t *context)
{
	const struct dpu_chip *chip = dpu->rank->chip;

	if (!dpu_context_turns_are_sound(chip, context))
		return dpu_fail(DPU_ERR_INVALID_THREAD_ID,
				"the context does not give each running tasklet a turn of its own");
	dpu_turns_from_context(chip, context, snapshot);
	snapshot->faults = (struct dpu_faults){};
	dpu_rank_forget_run(dpu->rank, BIT_ULL(dpu->number));
	if (snapshot->nr_running)
		dpu->rank->awaited |= BIT_ULL(dpu->number);
	return DPU_OK;
}

dpu_error_t dpu_finalize_fault_process_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context)
{
	return while_frozen(dpu, resume_tasklets, context);
}
