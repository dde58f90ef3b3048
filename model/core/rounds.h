/* SPDX-License-Identifier: MIT */
/*
 * The chip's order, and its timing. Time passes in rounds. In each, every running thread that is
 * not waiting for a DMA has one slot in which to issue an instruction.
 */
#ifndef DPU_MODEL_CORE_ROUNDS_H
#define DPU_MODEL_CORE_ROUNDS_H

#include "model/core/state.h"

/* A thread's next instruction starts when the last has left the pipeline. */
#define DPU_PIPELINE_DEPTH 11
/* The value of &dpu_rounds.due for a thread that waits for a DMA. */
#define DPU_AFTER_DMA U64_MAX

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

/* The round of the next slot of a running thread, if it has one in every round. */
static inline u64 dpu_next_slot(const struct dpu_rounds *rounds, u8 thread)
{
	return rounds->number + (rounds->place[thread] < rounds->next);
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
