// SPDX-License-Identifier: MIT
/* Moving a context out of a DPU and into one. */
#include "libdpu-shim/debug/snapshot.h"
#include "libdpu-shim/executable/executable.h"

static dpu_error_t copy_memories(struct dpu_t *dpu, const struct dpu_context_t *context,
				 unsigned int flags, dpu_xfer_t direction)
{
	/* MRAM goes first, since it alone can be busy. */
	const struct {
		unsigned int flag;
		struct dpu_range range;
		void *data;
	} memories[] = {
		{ DPU_CHECKPOINT_MRAM,
		  { DPU_MEMORY_MRAM, 0, context->info.mram_size },
		  context->mram },
		{ DPU_CHECKPOINT_IRAM,
		  { DPU_MEMORY_IRAM, 0, context->info.iram_size * sizeof(dpuinstruction_t) },
		  context->iram },
		{ DPU_CHECKPOINT_WRAM,
		  { DPU_MEMORY_WRAM, 0, context->info.wram_size * sizeof(dpuword_t) },
		  context->wram },
	};
	dpu_error_t error = DPU_OK;
	void *buffers[DPU_NR_DPUS];

	for (size_t i = 0; i < ARRAY_SIZE(memories) && !error; i++) {
		buffers[dpu->number] = memories[i].data;
		if (flags & memories[i].flag)
			error = dpu_rank_copy(dpu->rank, BIT_ULL(dpu->number), memories[i].range,
					      direction, buffers);
	}
	return error;
}

/* Ends a freeze with no thread running and no fault. */
static void leave_idle(struct dpu_snapshot *snapshot)
{
	snapshot->nr_running = 0;
	snapshot->faults = (struct dpu_faults){};
}

static dpu_error_t save_internal(struct dpu_t *dpu, struct dpu_context_t *context)
{
	struct dpu_snapshot snapshot;
	dpu_error_t error = dpu_freeze(dpu, &snapshot), thawed;

	if (error)
		return error;
	error = dpu_read_registers(dpu, &snapshot);
	if (!error) {
		dpu_registers_to_context(dpu->rank->chip, &snapshot, context);
		error = dpu_stop_into_context(dpu, &snapshot, context);
	}
	thawed = dpu_thaw_and_poll(dpu, &snapshot);
	return error ?: thawed;
}

/* Before the DPU is stopped, which a failure could not undo. */
static dpu_error_t check_mram_is_free(struct dpu_t *dpu, unsigned int flags)
{
	struct dpu_rank_t *rank = dpu->rank;
	u64 stopping = flags & DPU_CHECKPOINT_INTERNAL ? BIT_ULL(dpu->number) : 0;
	dpu_error_t error = dpu_rank_poll(rank);

	if (error || !(flags & DPU_CHECKPOINT_MRAM) || !(rank->running & ~stopping))
		return error;
	return dpu_fail(DPU_ERR_MRAM_BUSY,
			"a checkpoint cannot reach MRAM while DPUs of rank %u run",
			dpu_rank_number(rank));
}

dpu_error_t dpu_checkpoint_save(struct dpu_set_t dpu, dpu_checkpoint_flags_t flags,
				struct dpu_context_t *context)
{
	dpu_error_t error = dpu_check_single(dpu, "saving a checkpoint");

	if (error)
		return error;
	error = dpu_context_create(context, dpu.dpu->rank->chip, flags);
	if (error)
		return error;

	dpu_lock_rank(dpu.dpu->rank);
	error = check_mram_is_free(dpu.dpu, flags);
	if (!error && flags & DPU_CHECKPOINT_INTERNAL)
		error = save_internal(dpu.dpu, context);
	if (!error)
		error = copy_memories(dpu.dpu, context, flags, DPU_XFER_FROM_DPU);
	dpu_unlock_rank(dpu.dpu->rank);

	if (error)
		dpu_checkpoint_free(context);
	return error;
}

static dpu_error_t stop(struct dpu_t *dpu)
{
	struct dpu_snapshot snapshot;
	dpu_error_t error = dpu_freeze(dpu, &snapshot);

	leave_idle(&snapshot);
	return error ? error : dpu_thaw_and_poll(dpu, &snapshot);
}

static dpu_error_t write_internal(struct dpu_t *dpu, const struct dpu_context_t *context,
				  bool carry_on)
{
	struct dpu_snapshot snapshot = { .faults = dpu_faults_of_context(context) };
	dpu_error_t error;

	dpu_registers_from_context(dpu->rank->chip, context, &snapshot);
	dpu_turns_from_context(dpu->rank->chip, context, &snapshot);
	error = dpu_write_registers(dpu, &snapshot);
	if (!carry_on)
		leave_idle(&snapshot);
	/* As after a launch, a fault from here on fails the next job. */
	if (snapshot.nr_running && !snapshot.faults.halted)
		dpu->rank->awaited |= BIT_ULL(dpu->number);
	return error ? error : dpu_thaw_and_poll(dpu, &snapshot);
}

dpu_error_t dpu_context_write(struct dpu_t *dpu, const struct dpu_context_t *context,
			      unsigned int flags, bool carry_on)
{
	dpu_error_t error = check_mram_is_free(dpu, flags);

	if (!error && flags & DPU_CHECKPOINT_INTERNAL)
		error = stop(dpu);
	if (!error)
		error = copy_memories(dpu, context, flags, DPU_XFER_TO_DPU);
	if (!error && flags & DPU_CHECKPOINT_INTERNAL)
		error = write_internal(dpu, context, carry_on);
	return error;
}

dpu_error_t dpu_checkpoint_restore(struct dpu_set_t dpu, dpu_checkpoint_flags_t flags,
				   struct dpu_context_t *context)
{
	dpu_error_t error = dpu_check_single(dpu, "restoring a checkpoint");

	if (!error)
		error = dpu_context_check(context, dpu.dpu->rank->chip, flags);
	if (error)
		return error;
	dpu_lock_rank(dpu.dpu->rank);
	error = dpu_context_write(dpu.dpu, context, flags, true);
	return dpu_leave(dpu.dpu->rank, error);
}
