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
	if (!rounds->taken)
		*cycles += dpu_dma_left(rounds, *cycles);
	while (dpu_nr_in_dma(rounds) && dpu_dma_left(rounds, *cycles) < dpu_round_cycles(rounds))
		dpu_end_dma(rounds, dpu_dma_left(rounds, *cycles) * DPU_NR_PLACES /
					    dpu_round_cycles(rounds));
	rounds->number++;
	rounds->next = 0;
	*cycles += dpu_round_cycles(rounds);
}

u8 dpu_take_slot(struct dpu_rounds *rounds, u64 *cycles)
{
	for (;;) {
		u8 thread;

		if (!((u64)rounds->taken >> rounds->next))
			start_round(rounds, cycles);
		rounds->next += __ffs64(rounds->taken >> rounds->next);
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

static void queue_append(struct dpu_thread_queue *queue, u8 thread)
{
	queue->threads[queue->tail++ % DPU_QUEUE_SIZE] = thread;
}

static void queue_remove(struct dpu_thread_queue *queue, u8 thread)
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
	u32 rest_of_round = (DPU_NR_PLACES - rounds->place[thread]) * dpu_round_cycles(rounds) /
			    DPU_NR_PLACES;
	u64 start = max_t(s64, rounds->engine_free, machine->counts.cycles - rest_of_round);

	rounds->engine_free = start + busy;
	rounds->dma_end[thread] = start + max_t(u32, busy, latency);
	rounds->taken &= ~BIT(rounds->place[thread]);
	queue_append(&rounds->in_dma, thread);
}

/*
 * Puts @thread just before place @before, which is at most &dpu_rounds.next, to issue from the next
 * round on. All the threads are then spread evenly over the places.
 */
static void join(struct dpu_rounds *rounds, u8 thread, u32 before)
{
	u64 earlier = BIT_ULL(before) - 1, passed = BIT_ULL(rounds->next) - 1;
	u32 count = 0, nr_passed = 1 + hweight64(rounds->taken & passed), place, spacing;
	u8 threads[DPU_MAX_THREADS];

	dpu_for_each_bit(place, rounds->taken & earlier)
		threads[count++] = rounds->order[place];
	threads[count++] = thread;
	dpu_for_each_bit(place, rounds->taken & ~earlier)
		threads[count++] = rounds->order[place];

	spacing = 256 * DPU_NR_PLACES / count;
	rounds->taken = 0;
	for (u32 i = 0; i < count; i++)
		dpu_take_place(rounds, threads[i], i * spacing / 256);
	rounds->next = rounds->place[threads[nr_passed - 1]] + 1;
	rounds->due[thread] = rounds->number + 1;
	rounds->nr_running++;
}

static void leave(struct dpu_rounds *rounds, u8 thread)
{
	if (rounds->order[rounds->place[thread]] == thread)
		rounds->taken &= ~BIT(rounds->place[thread]);
	queue_remove(&rounds->in_dma, thread);
	rounds->nr_running--;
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
