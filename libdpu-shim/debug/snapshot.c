// SPDX-License-Identifier: MIT
/* Between a snapshot and the public form of the same facts, a context. */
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

dpu_error_t dpu_context_create(struct dpu_context_t *context, const struct dpu_chip *chip,
			       unsigned int flags)
{
	dpu_error_t error;

	describe_chip(chip, context);
	error = dpu_context_allocate(context, flags);
	if (!error)
		memset(context->scheduling, NOT_SCHEDULED, chip->nr_threads);
	return error;
}

void dpu_pcs_to_context(const struct dpu_chip *chip, const struct dpu_snapshot *snapshot,
			struct dpu_context_t *context)
{
	for (u32 i = 0; i < chip->nr_threads; i++)
		context->pcs[i] = snapshot->threads[i].pc;
}

void dpu_registers_to_context(const struct dpu_chip *chip, const struct dpu_snapshot *snapshot,
			      struct dpu_context_t *context)
{
	for (u32 i = 0; i < chip->nr_threads; i++) {
		const struct dpu_thread_state *thread = &snapshot->threads[i];

		memcpy(&context->registers[i * DPU_NR_REGISTERS], thread->registers,
		       sizeof(thread->registers));
		context->zero_flags[i] = thread->zero_flag;
		context->carry_flags[i] = thread->carry_flag;
	}
	memcpy(context->atomic_register, snapshot->locks, chip->nr_atomic_bits);
}

dpu_error_t dpu_stop_into_context(struct dpu_t *dpu, struct dpu_snapshot *snapshot,
				  struct dpu_context_t *context)
{
	const struct dpu_faults *faults = &snapshot->faults;
	struct dpu_inspect_state state = {};
	dpu_error_t error = dpu_diagnose(dpu, snapshot, &state);

	if (error)
		return error;
	dpu_pcs_to_context(dpu->rank->chip, snapshot, context);
	memset(context->scheduling, NOT_SCHEDULED, dpu->rank->chip->nr_threads);
	context->nr_of_running_threads = snapshot->nr_running;
	for (u8 turn = 0; turn < snapshot->nr_running; turn++)
		context->scheduling[snapshot->queue[turn]] = turn;

	context->bkp_fault = faults->raised[DPU_FAULT_BREAKPOINT];
	context->mem_fault = faults->raised[DPU_FAULT_MEMORY];
	context->dma_fault = faults->raised[DPU_FAULT_DMA];
	context->bkp_fault_thread_index = faults->thread[DPU_FAULT_BREAKPOINT];
	context->mem_fault_thread_index = faults->thread[DPU_FAULT_MEMORY];
	context->dma_fault_thread_index = faults->thread[DPU_FAULT_DMA];
	context->bkp_fault_id = state.fault_code;

	if (!faults->halted)
		snapshot->nr_running = 0;
	return DPU_OK;
}

struct dpu_faults dpu_faults_of_context(const struct dpu_context_t *context)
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

void dpu_registers_from_context(const struct dpu_chip *chip, const struct dpu_context_t *context,
				struct dpu_snapshot *snapshot)
{
	for (u32 i = 0; i < chip->nr_threads; i++) {
		struct dpu_thread_state *thread = &snapshot->threads[i];

		memcpy(thread->registers, &context->registers[i * DPU_NR_REGISTERS],
		       sizeof(thread->registers));
		thread->pc = context->pcs[i];
		thread->zero_flag = context->zero_flags[i];
		thread->carry_flag = context->carry_flags[i];
	}
	memcpy(snapshot->locks, context->atomic_register, chip->nr_atomic_bits);
}

void dpu_turns_from_context(const struct dpu_chip *chip, const struct dpu_context_t *context,
			    struct dpu_snapshot *snapshot)
{
	snapshot->nr_running = context->nr_of_running_threads;
	for (u32 i = 0; i < chip->nr_threads; i++)
		if (context->scheduling[i] != NOT_SCHEDULED)
			snapshot->queue[context->scheduling[i]] = i;
}

bool dpu_context_pcs_are_sound(const struct dpu_chip *chip, const struct dpu_context_t *context)
{
	for (u32 i = 0; i < chip->nr_threads; i++)
		if (context->pcs[i] >= DPU_MAX_IRAM_SIZE)
			return false;
	return true;
}

bool dpu_context_turns_are_sound(const struct dpu_chip *chip, const struct dpu_context_t *context)
{
	u32 turns = 0;

	for (u32 i = 0; i < chip->nr_threads; i++) {
		u8 turn = context->scheduling[i];

		if (turn == NOT_SCHEDULED)
			continue;
		if (turn >= chip->nr_threads || turns & BIT(turn))
			return false;
		turns |= BIT(turn);
	}
	return context->nr_of_running_threads <= chip->nr_threads &&
	       turns == BIT(context->nr_of_running_threads) - 1;
}

static bool threads_are_sound(const struct dpu_chip *chip, const struct dpu_context_t *context)
{
	struct dpu_faults faults = dpu_faults_of_context(context);

	for (int kind = 0; kind < DPU_NR_FAULT_KINDS; kind++)
		if (faults.thread[kind] >= chip->nr_threads)
			return false;
	return dpu_context_pcs_are_sound(chip, context) &&
	       dpu_context_turns_are_sound(chip, context);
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
	     !threads_are_sound(chip, context)))
		missing = "tasklets";
	if (!missing)
		return DPU_OK;
	return dpu_fail(DPU_ERR_INVALID_BUFFER_SIZE,
			"the checkpoint does not hold the %s of a %s DPU", missing, chip->name);
}
