/* SPDX-License-Identifier: MIT */
/*
 * Threads that run ahead of the chip's order.
 *
 * The present is where &struct dpu_rounds says. What a thread does beyond it is its lead. A lead
 * touches only the thread's own registers and the words of WRAM on which it has a claim, and no
 * thread has a claim on a word that another may write. So a lead is what the thread would have
 * done in order, provided that it is rewound to the present before it loses a claim.
 */
#ifndef DPU_MODEL_CORE_AHEAD_H
#define DPU_MODEL_CORE_AHEAD_H

#include "model/core/agenda.h"

/* In slots. */
#define DPU_MAX_LEAD 1024
#define DPU_WORD_SIZE 4

/* Who may touch a word while ahead. While nobody is ahead, any value is right for any word. */
enum dpu_claim {
	DPU_CLAIM_NONE,
	/* All may read it. */
	DPU_CLAIM_SHARED,
	/* Threads have met here, so nobody may claim it, until it has long been only read. */
	DPU_CLAIM_CONTENDED,
	/* Then come two for each thread: it may read, and it may write too. */
	DPU_CLAIM_OF_THREAD = 4,
};

static inline u8 dpu_read_claim(u8 thread)
{
	return DPU_CLAIM_OF_THREAD + 2 * thread;
}

static inline u8 dpu_write_claim(u8 thread)
{
	return dpu_read_claim(thread) + 1;
}

struct dpu_undo {
	u32 word;
	u32 value;
};

/**
 * struct dpu_lead - how to take back a thread's latest lead
 * @first: the round in which it starts
 * @last: the round of its last slot. Once the present has passed that, the rest means nothing.
 * @instructions: how many it has; the core has counted them already
 * @reach: the slots that the next lead may take. Rewinds shorten it, which bounds their cost.
 * @registers: as it found them
 * @flags: likewise
 * @pc: likewise
 * @log_end: of @log
 * @log: the words that it overwrote, oldest first
 */
struct dpu_lead {
	u64 first;
	u64 last;
	u32 instructions;
	u32 reach;
	u32 registers[DPU_NR_REGISTERS];
	struct dpu_flags flags;
	u16 pc;
	struct dpu_undo *log_end;
	struct dpu_undo log[2 * DPU_MAX_LEAD];
};

/**
 * struct dpu_ahead - the leads of a core's threads
 * @core: that core
 * @wram: its WRAM
 * @nr_words: in its WRAM
 * @writable: the claim with which the thread that is in threaded code may write
 * @readable: a bit for each claim with which it may read
 * @log_end: where it logs the next word that it overwrites
 * @horizon: no lead goes into this round
 * @agenda: has the instruction at the end of each lead
 * @claims: by word, an enum dpu_claim
 * @polls: by the low bits of a contended word, how often it has been read since it was written
 * @leads: by thread
 */
struct dpu_ahead {
	struct dpu_core *core;
	u8 *wram;
	u32 nr_words;
	u8 writable;
	u64 readable;
	struct dpu_undo *log_end;
	u64 horizon;
	struct dpu_agenda agenda;
	u8 claims[DPU_MAX_WRAM_SIZE / DPU_WORD_SIZE];
	u8 polls[256];
	struct dpu_lead leads[DPU_MAX_THREADS];
};

/* ahead.c */

/* Runs a thread that has no lead as far as it safely can, and puts it on the agenda. */
void dpu_run_ahead(struct dpu_ahead *ahead, struct dpu_thread *thread);
/* Each returns whether there was anything beyond the present to take back. */
bool dpu_rewind(struct dpu_ahead *ahead, u8 thread);
bool dpu_rewind_all(struct dpu_ahead *ahead);

static inline bool dpu_is_ahead(const struct dpu_ahead *ahead, u8 thread)
{
	return ahead->leads[thread].last >= dpu_next_slot(&ahead->core->machine.rounds, thread);
}

/* claims.c */

/* For a lead. It fails if another lead may depend on the word. */
bool dpu_try_claim(struct dpu_ahead *ahead, u8 thread, u32 word, bool writes);
/* Before an access in the present, these rewind the leads that it could change or see. */
void dpu_prepare_access(struct dpu_ahead *ahead, u8 thread, u32 address, u32 size, bool writes);
void dpu_prepare_dma(struct dpu_ahead *ahead, u8 thread, u32 address, u32 size, bool writes);

/* threaded.c */

struct dpu_progress {
	u16 instructions;
	u16 slots;
};

/* Executes the instructions that start within @slots, up to the first that a lead cannot have. */
struct dpu_progress dpu_threaded_run(struct dpu_ahead *ahead, struct dpu_thread *thread, u32 slots);

#endif
