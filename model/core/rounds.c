// SPDX-License-Identifier: MIT
/* Threads joining and leaving the rounds. docs/simulator.md gives the sources of the figures. */
#include "model/core/rounds.h"

#include "model/core/check.h"

/* What a transfer costs the DMA engine, in thousandths of a cycle. */
#define BURST_SIZE 1024
#define BURST_COST 38100
#define BYTE_COST 545
/* Its thread waits at least this many cycles, and half a cycle for each byte. */
#define READ_LATENCY 77
#define WRITE_LATENCY 61

/* Even and odd registers are in two banks, each of which serves two registers in a slot. */
unsigned int dpu_slots_of(const struct dpu_instruction *insn)
{
	u8 a = insn->ra, b = insn->rb, c = insn->rc;

	if (insn->destination != DPU_DEST_REGISTER || a >= DPU_NR_REGISTERS ||
	    b >= DPU_NR_REGISTERS || a == b || a == c || b == c)
		return 1;
	return a % 2 == c % 2 && b % 2 == c % 2 ? 2 : 1;
}

static void start_round(struct dpu_rounds *rounds, u64 *cycles)
{
	rounds->number++;
	rounds->next = 0;
	if (dpu_nr_in_dma(rounds) == rounds->nr_running)
		*cycles = max_t(u64, *cycles, rounds->dma_end[dpu_first_in_dma(rounds)]);
	while (dpu_nr_in_dma(rounds) && rounds->dma_end[dpu_first_in_dma(rounds)] <= *cycles) {
		rounds->due[dpu_first_in_dma(rounds)] = rounds->number;
		rounds->in_dma.head++;
	}
	*cycles += dpu_round_cycles(rounds);
}

u8 dpu_take_slot(struct dpu_rounds *rounds, u64 *cycles)
{
	for (;;) {
		u8 thread;

		if (rounds->next == rounds->nr_running)
			start_round(rounds, cycles);
		thread = rounds->order[rounds->next++];
		if (rounds->due[thread] == rounds->number)
			return thread;
	}
}

int dpu_core_next_thread(const struct dpu_core *core)
{
	struct dpu_rounds rounds = core->machine.rounds;
	u64 cycles = core->machine.counts.cycles;

	return rounds.nr_running ? dpu_take_slot(&rounds, &cycles) : -1;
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

/* No transfer ends before one that was asked for earlier, so &dpu_rounds.in_dma stays sorted. */
void dpu_wait_for_dma(struct dpu_machine *machine, u8 thread, u32 size, bool writes_mram)
{
	struct dpu_rounds *rounds = &machine->rounds;
	u32 busy = (DIV_ROUND_UP(size, BURST_SIZE) * BURST_COST + size * BYTE_COST + 500) / 1000;
	u32 latency = (writes_mram ? WRITE_LATENCY : READ_LATENCY) + size / 2;
	u64 start = max_t(u64, rounds->engine_free, machine->counts.cycles - DPU_PIPELINE_DEPTH);

	rounds->engine_free = start + busy;
	rounds->dma_end[thread] = start + max_t(u32, busy, latency);
	rounds->due[thread] = DPU_AFTER_DMA;
	queue_append(&rounds->in_dma, thread);
}

static void put_in_place(struct dpu_rounds *rounds, u8 thread, u32 place)
{
	rounds->order[place] = thread;
	rounds->place[thread] = place;
}

/* @place must be one that the present round has passed, or the next. */
static void join(struct dpu_rounds *rounds, u8 thread, u32 place)
{
	for (u32 i = rounds->nr_running++; i > place; i--)
		put_in_place(rounds, rounds->order[i - 1], i);
	put_in_place(rounds, thread, place);
	rounds->next++;
	rounds->due[thread] = rounds->number + 1;
}

static void leave(struct dpu_rounds *rounds, u8 thread)
{
	if (rounds->place[thread] < rounds->next)
		rounds->next--;
	rounds->nr_running--;
	for (u32 i = rounds->place[thread]; i < rounds->nr_running; i++)
		put_in_place(rounds, rounds->order[i + 1], i);
	if (rounds->due[thread] == DPU_AFTER_DMA)
		queue_remove(&rounds->in_dma, thread);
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
	struct dpu_rounds *rounds = &machine->rounds;

	bit &= DPU_RUN_BIT_MASK;
	if (dpu_thread_runs(core, bit))
		return true;
	if (bit < core->chip.nr_run_bits)
		machine->run_bits |= BIT_ULL(bit);
	if (bit >= core->chip.nr_threads)
		return false;

	if (boot)
		machine->threads[bit].pc = 0;
	/* It issues after all the others have, but before its waker does again. */
	join(rounds, bit, waker ? rounds->place[waker->id] : rounds->next);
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
	if (bit < core->chip.nr_threads)
		leave(&core->machine.rounds, bit);
	return true;
}
