/* SPDX-License-Identifier: MIT */
/*
 * The chip's order, and its timing. Time passes in rounds. In each, every running thread that is
 * not waiting for a DMA has one slot in which to issue an instruction. They go in the order of
 * their places. There are more places than threads, so one that returns from a DMA moves no other.
 */
#ifndef DPU_MODEL_CORE_ROUNDS_H
#define DPU_MODEL_CORE_ROUNDS_H

#include "model/core/state.h"

/* A thread's next instruction starts when the last has left the pipeline. */
#define DPU_PIPELINE_DEPTH 11

static inline u32 dpu_nr_in_dma(const struct dpu_rounds *rounds)
{
	return rounds->in_dma.tail - rounds->in_dma.head;
}

static inline u8 dpu_first_in_dma(const struct dpu_rounds *rounds)
{
	return rounds->in_dma.threads[rounds->in_dma.head % DPU_QUEUE_SIZE];
}

static inline u32 dpu_round_cycles(const struct dpu_rounds *rounds)
{
	return max_t(u32, rounds->nr_running - dpu_nr_in_dma(rounds), DPU_PIPELINE_DEPTH);
}

/* The cycles from the end of this round to the end of the first transfer. */
static inline u64 dpu_dma_left(const struct dpu_rounds *rounds, u64 cycles)
{
	return rounds->dma_end[dpu_first_in_dma(rounds)] - cycles;
}

/* The round of the next slot of a running thread, if it has one in every round. */
static inline u64 dpu_next_slot(const struct dpu_rounds *rounds, u8 thread)
{
	return rounds->number + (rounds->place[thread] < rounds->next);
}

/* @places as a mask in which bit 0 is place @first, and those before it come last. */
static inline u32 dpu_places_from(u32 places, u32 first)
{
	return places >> first % DPU_NR_PLACES | places << -first % DPU_NR_PLACES;
}

static inline void dpu_take_place(struct dpu_rounds *rounds, u8 thread, u32 place)
{
	rounds->taken |= BIT(place);
	rounds->order[place] = thread;
	rounds->place[thread] = place;
}

/*
 * Between two rounds, brings back the first thread in a DMA, whose transfer ends in the coming
 * round, as far into it as @place is into the order. It gets the first free place from there.
 */
static inline void dpu_end_dma(struct dpu_rounds *rounds, u32 place)
{
	u8 thread = dpu_first_in_dma(rounds);

	place += __ffs64(dpu_places_from(~rounds->taken, place));
	dpu_take_place(rounds, thread, place % DPU_NR_PLACES);
	rounds->due[thread] = rounds->number + 1;
	rounds->in_dma.head++;
}

/* The slots that an instruction takes: 1, or 2 if its registers conflict. */
unsigned int dpu_slots_of(const struct dpu_instruction *insn);

/* Moves past the next slot in which a thread issues, and returns that thread. One must run. */
u8 dpu_take_slot(struct dpu_rounds *rounds, u64 *cycles);

/* Sets a run bit, and returns its old value. @waker is NULL for the host. */
bool dpu_wake(struct dpu_core *core, u8 bit, bool boot, const struct dpu_thread *waker);
/* Takes @thread out of the rounds until its transfer of @size bytes is over. */
void dpu_wait_for_dma(struct dpu_machine *machine, u8 thread, u32 size, bool writes_mram);

#endif
