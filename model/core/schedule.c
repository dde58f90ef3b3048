// SPDX-License-Identifier: MIT
/*
 * Which thread runs when, and what that costs in cycles. A run stops only between turns, and where
 * a turn ends depends on nothing but the program, so slicing a run does not change it.
 */
#include "model/core/check.h"
#include "model/core/code.h"

/* A thread issues at most once in this many cycles. */
#define PIPELINE_DEPTH 11

static u32 queue_length(const struct dpu_queue *queue)
{
	return queue->tail - queue->head;
}

static u8 queue_first(const struct dpu_queue *queue)
{
	return queue->threads[queue->head % DPU_QUEUE_SIZE];
}

static void queue_append(struct dpu_queue *queue, u8 thread)
{
	queue->threads[queue->tail++ % DPU_QUEUE_SIZE] = thread;
}

static void queue_remove(struct dpu_queue *queue, u8 thread)
{
	u32 end = queue->tail;

	queue->tail = queue->head;
	for (u32 i = queue->head; i != end; i++) {
		if (queue->threads[i % DPU_QUEUE_SIZE] != thread)
			queue_append(queue, queue->threads[i % DPU_QUEUE_SIZE]);
	}
}

static void no_sooner_than(u64 *cycle, u64 earliest)
{
	*cycle = max_t(u64, *cycle, earliest);
}

bool dpu_core_read_run(const struct dpu_core *core, u8 bit)
{
	return dpu_thread_runs(core, bit & DPU_RUN_BIT_MASK);
}

bool dpu_core_running(const struct dpu_core *core)
{
	return dpu_running_threads(core);
}

bool dpu_wake(struct dpu_core *core, u8 bit, bool boot, const struct dpu_thread *waker)
{
	struct dpu_machine *machine = &core->machine;
	struct dpu_thread *thread;

	bit &= DPU_RUN_BIT_MASK;
	if (dpu_thread_runs(core, bit))
		return true;
	if (bit < core->chip.nr_run_bits)
		machine->run_bits |= BIT_ULL(bit);
	if (bit >= core->chip.nr_threads)
		return false;

	thread = &machine->threads[bit];
	if (boot)
		thread->pc = 0;
	no_sooner_than(&thread->ready_at, waker ? waker->ready_at : machine->counts.cycles);
	queue_append(&machine->ready, bit);
	return false;
}

static bool wake_from_host(struct dpu_core *core, u8 bit, bool boot)
{
	if (core->checker)
		dpu_check_host_acted(core);
	return dpu_wake(core, bit, boot, NULL);
}

bool dpu_core_boot(struct dpu_core *core, u8 bit)
{
	return wake_from_host(core, bit, true);
}

bool dpu_core_resume(struct dpu_core *core, u8 bit)
{
	return wake_from_host(core, bit, false);
}

bool dpu_core_clear_run(struct dpu_core *core, u8 bit)
{
	bit &= DPU_RUN_BIT_MASK;
	if (!dpu_thread_runs(core, bit))
		return false;
	core->machine.run_bits &= ~BIT_ULL(bit);
	queue_remove(&core->machine.ready, bit);
	queue_remove(&core->machine.in_dma, bit);
	return true;
}

void dpu_wait_for_dma(struct dpu_core *core, struct dpu_thread *thread, u32 cycles)
{
	struct dpu_timing *timing = &core->machine.timing;

	no_sooner_than(&timing->dma_at, thread->ready_at - PIPELINE_DEPTH);
	timing->dma_at += cycles;
	thread->ready_at = timing->dma_at;
}

/* The thread that has been able to issue for longest goes first. */
static __always_inline bool dma_ends_first(const struct dpu_machine *machine)
{
	if (!queue_length(&machine->in_dma))
		return false;
	if (!queue_length(&machine->ready))
		return true;
	return machine->threads[queue_first(&machine->in_dma)].ready_at <=
	       machine->threads[queue_first(&machine->ready)].ready_at;
}

int dpu_core_next_thread(const struct dpu_core *core)
{
	const struct dpu_machine *machine = &core->machine;

	if (!dpu_core_running(core))
		return -1;
	return queue_first(dma_ends_first(machine) ? &machine->in_dma : &machine->ready);
}

static __always_inline struct dpu_thread *take_next_thread(struct dpu_machine *machine)
{
	struct dpu_queue *queue = dma_ends_first(machine) ? &machine->in_dma : &machine->ready;
	struct dpu_thread *thread = &machine->threads[queue_first(queue)];

	queue->head++;
	return thread;
}

static enum dpu_outcome execute_observed(struct dpu_core *core, struct dpu_thread *thread,
					 const struct dpu_instruction *insn)
{
	const struct dpu_core_observer *observer = &core->observer;

	if (observer->pc_counts)
		observer->pc_counts[thread->pc]++;
	if (observer->trace)
		observer->trace(observer->context, core, thread->id, thread->pc);
	if (core->checker)
		return dpu_execute_checked(core, thread, insn);
	return dpu_execute(core, thread, insn);
}

/* Executes the thread's next instruction, and follows any change that it makes to IRAM. */
static __always_inline enum dpu_outcome execute_next(struct dpu_core *core,
						     struct dpu_thread *thread)
{
	const struct dpu_code *code = core->code;
	const struct dpu_decoded *next = &code->decoded[min_t(u32, thread->pc, code->length)];
	enum dpu_outcome outcome = core->observed ? execute_observed(core, thread, &next->insn) :
						    dpu_execute(core, thread, &next->insn);

	if (next->spins && outcome == DPU_JUMPED)
		outcome = DPU_SPUN;
	if (!core->code_serial) {
		dpu_code_put(core);
		dpu_code_get(core);
	}
	return outcome;
}

static __always_inline void requeue(struct dpu_core *core, const struct dpu_thread *thread,
				    enum dpu_outcome outcome)
{
	if (outcome == DPU_STARTED_DMA)
		queue_append(&core->machine.in_dma, thread->id);
	else if (dpu_thread_runs(core, thread->id))
		queue_append(&core->machine.ready, thread->id);
}

static __always_inline void take_exact_turn(struct dpu_core *core)
{
	struct dpu_machine *machine = &core->machine;
	struct dpu_thread *thread = take_next_thread(machine);
	u64 now = max_t(u64, machine->timing.issue_at, thread->ready_at);

	machine->counts.instructions++;
	machine->counts.cycles = now + 1;
	machine->timing.issue_at = now + 1;
	thread->ready_at = now + PIPELINE_DEPTH;
	if (!core->observed && dpu_threaded_step(core, thread)) {
		queue_append(&machine->ready, thread->id);
		return;
	}
	requeue(core, thread, execute_next(core, thread));
	if (!dpu_running_threads(core))
		machine->counts.cycles = thread->ready_at;
}

static __always_inline bool can_run(const struct dpu_core *core)
{
	const struct dpu_machine *machine = &core->machine;

	return !machine->faults.halted &&
	       (queue_length(&machine->ready) || queue_length(&machine->in_dma));
}

void dpu_core_run(struct dpu_core *core, u32 budget)
{
	u64 end = core->machine.counts.instructions + budget;

	if (!can_run(core))
		return;
	dpu_code_get(core);
	while (core->machine.counts.instructions < end && can_run(core))
		take_exact_turn(core);
	dpu_code_put(core);
}

void dpu_core_step(struct dpu_core *core)
{
	if (!dpu_core_running(core))
		return;
	dpu_code_get(core);
	take_exact_turn(core);
	dpu_code_put(core);
}
