// SPDX-License-Identifier: MIT
/* Moving a context out of a DPU and into one. */
#include "libdpu-shim/debug/snapshot.h"
#include "libdpu-shim/executable/executable.h"

#define NOT_SCHEDULED 0xff

static void describe_chip(const struct dpu_chip *chip, struct dpu_context_t *context)
{
	*context = (struct dpu_context_t){};
	context->info.nr_threads = chip->nr_threads;
	context->info.nr_registers = DPU_NR_REGISTERS;
	context->info.nr_atomic_bits = chip->nr_atomic_bits;
	context->info.iram_size = chip->iram_size;
	context->info.mram_size = DPU_MRAM_SIZE;
	context->info.wram_size = chip->wram_size / sizeof(dpuword_t);
}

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

static void to_context(const struct dpu_snapshot *snapshot, struct dpu_context_t *context)
{
	const struct dpu_faults *faults = &snapshot->faults;

	for (u32 i = 0; i < context->info.nr_threads; i++) {
		const struct dpu_thread_state *thread = &snapshot->threads[i];

		memcpy(&context->registers[i * DPU_NR_REGISTERS], thread->registers,
		       sizeof(thread->registers));
		context->pcs[i] = thread->pc;
		context->zero_flags[i] = thread->zero_flag;
		context->carry_flags[i] = thread->carry_flag;
	}
	memcpy(context->atomic_register, snapshot->locks, context->info.nr_atomic_bits);

	context->nr_of_running_threads = snapshot->nr_running;
	for (u8 turn = 0; turn < snapshot->nr_running; turn++)
		context->scheduling[snapshot->queue[turn]] = turn;

	context->bkp_fault = faults->raised[DPU_FAULT_BREAKPOINT];
	context->mem_fault = faults->raised[DPU_FAULT_MEMORY];
	context->dma_fault = faults->raised[DPU_FAULT_DMA];
	context->bkp_fault_thread_index = faults->thread[DPU_FAULT_BREAKPOINT];
	context->mem_fault_thread_index = faults->thread[DPU_FAULT_MEMORY];
	context->dma_fault_thread_index = faults->thread[DPU_FAULT_DMA];
}

static struct dpu_faults faults_of(const struct dpu_context_t *context)
{
	struct dpu_faults faults = {
		.halted = context->bkp_fault || context->mem_fault || context->dma_fault,
		.raised[DPU_FAULT_BREAKPOINT] = context->bkp_fault,
		.raised[DPU_FAULT_MEMORY] = context->mem_fault,
		.raised[DPU_FAULT_DMA] = context->dma_fault,
	};

	if (context->bkp_fault)
		faults.thread[DPU_FAULT_BREAKPOINT] = context->bkp_fault_thread_index;
	if (context->mem_fault)
		faults.thread[DPU_FAULT_MEMORY] = context->mem_fault_thread_index;
	if (context->dma_fault)
		faults.thread[DPU_FAULT_DMA] = context->dma_fault_thread_index;
	return faults;
}

static void from_context(const struct dpu_context_t *context, struct dpu_snapshot *snapshot)
{
	*snapshot = (struct dpu_snapshot){
		.nr_running = context->nr_of_running_threads,
		.faults = faults_of(context),
	};
	for (u32 i = 0; i < context->info.nr_threads; i++) {
		struct dpu_thread_state *thread = &snapshot->threads[i];

		memcpy(thread->registers, &context->registers[i * DPU_NR_REGISTERS],
		       sizeof(thread->registers));
		thread->pc = context->pcs[i];
		thread->zero_flag = context->zero_flags[i];
		thread->carry_flag = context->carry_flags[i];
		if (context->scheduling[i] != NOT_SCHEDULED)
			snapshot->queue[context->scheduling[i]] = i;
	}
	memcpy(snapshot->locks, context->atomic_register, context->info.nr_atomic_bits);
}

/* Each running thread has a turn of its own, and every index names something that exists. */
static bool threads_are_sound(const struct dpu_context_t *context)
{
	struct dpu_faults faults = faults_of(context);
	u32 count = context->info.nr_threads, turns = 0;

	for (u32 i = 0; i < count; i++) {
		u8 turn = context->scheduling[i];

		if (context->pcs[i] >= DPU_MAX_IRAM_SIZE)
			return false;
		if (turn == NOT_SCHEDULED)
			continue;
		if (turn >= count || turns & BIT(turn))
			return false;
		turns |= BIT(turn);
	}
	for (int kind = 0; kind < DPU_NR_FAULT_KINDS; kind++)
		if (faults.thread[kind] >= count)
			return false;
	return context->nr_of_running_threads <= count &&
	       turns == BIT(context->nr_of_running_threads) - 1;
}

dpu_error_t dpu_context_check(const struct dpu_context_t *context, const struct dpu_chip *chip,
			      unsigned int flags)
{
	struct dpu_context_t wanted;
	const char *missing = NULL;

	describe_chip(chip, &wanted);
	if (flags & DPU_CHECKPOINT_IRAM &&
	    (!context->iram || context->info.iram_size != wanted.info.iram_size))
		missing = "IRAM";
	if (flags & DPU_CHECKPOINT_WRAM &&
	    (!context->wram || context->info.wram_size != wanted.info.wram_size))
		missing = "WRAM";
	if (flags & DPU_CHECKPOINT_MRAM &&
	    (!context->mram || context->info.mram_size != wanted.info.mram_size))
		missing = "MRAM";
	if (flags & DPU_CHECKPOINT_INTERNAL &&
	    (!context->registers || context->info.nr_threads != wanted.info.nr_threads ||
	     context->info.nr_registers != wanted.info.nr_registers ||
	     context->info.nr_atomic_bits != wanted.info.nr_atomic_bits ||
	     !threads_are_sound(context)))
		missing = "tasklets";
	if (!missing)
		return DPU_OK;
	return dpu_fail(DPU_ERR_INVALID_BUFFER_SIZE,
			"the checkpoint does not hold the %s of a %s DPU", missing, chip->name);
}

/* Ends a freeze with no thread running and no fault. */
static void leave_idle(struct dpu_snapshot *snapshot)
{
	snapshot->nr_running = 0;
	snapshot->faults = (struct dpu_faults){};
}

static dpu_error_t thaw_and_poll(struct dpu_t *dpu, const struct dpu_snapshot *snapshot)
{
	dpu_error_t error = dpu_thaw(dpu, snapshot);

	return error ? error : dpu_rank_poll(dpu->rank);
}

static dpu_error_t save_internal(struct dpu_t *dpu, struct dpu_context_t *context)
{
	struct dpu_inspect_state state = {};
	struct dpu_snapshot snapshot;
	dpu_error_t error = dpu_freeze(dpu, &snapshot);

	if (error)
		return error;
	error = dpu_read_registers(dpu, &snapshot) ?: dpu_diagnose(dpu, &snapshot, &state);
	if (error) {
		dpu_thaw(dpu, &snapshot);
		return error;
	}

	to_context(&snapshot, context);
	context->bkp_fault_id = state.fault_code;
	if (!snapshot.faults.halted)
		leave_idle(&snapshot);
	return thaw_and_poll(dpu, &snapshot);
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
	describe_chip(dpu.dpu->rank->chip, context);
	error = dpu_context_allocate(context, flags);
	if (error)
		return error;
	memset(context->scheduling, NOT_SCHEDULED, context->info.nr_threads);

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
	return error ? error : thaw_and_poll(dpu, &snapshot);
}

static dpu_error_t write_internal(struct dpu_t *dpu, const struct dpu_context_t *context,
				  bool carry_on)
{
	struct dpu_snapshot snapshot;
	dpu_error_t error;

	from_context(context, &snapshot);
	error = dpu_write_registers(dpu, &snapshot);
	if (!carry_on)
		leave_idle(&snapshot);
	/* As after a launch, a fault from here on fails the next job. */
	if (snapshot.nr_running && !snapshot.faults.halted)
		dpu->rank->awaited |= BIT_ULL(dpu->number);
	return error ? error : thaw_and_poll(dpu, &snapshot);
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
