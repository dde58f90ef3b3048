/* SPDX-License-Identifier: MIT */
/*
 * What the checks share. They look at an instruction once it has run without a fault; @before is
 * its thread as the instruction found it.
 */
#ifndef DPU_MODEL_CORE_CHECKER_H
#define DPU_MODEL_CORE_CHECKER_H

#include "model/core/check.h"

#define MRAM_WORDS (DPU_MRAM_SIZE / DPU_MRAM_ALIGN)
#define WRAM_WORDS (DPU_MAX_WRAM_SIZE / DPU_MRAM_ALIGN)
/* Of the words in which races are looked for. */
#define WORD_SIZE 4

/**
 * struct unwritten_word - 8 bytes of WRAM that a DMA filled from MRAM that nobody wrote
 * @mram: where they came from
 * @pc: of that DMA
 * @thread: which ran it
 * @bytes: a mask of those that have not been stored to since
 */
struct unwritten_word {
	u32 mram;
	u16 pc;
	u8 thread;
	u8 bytes;
};

/**
 * struct rounding - what tells whether a thread means its MRAM addresses to be rounded down
 * @known: by remainder, the latest value of which it took that remainder modulo 8
 * @meant: the latest address whose rounding it knew of
 * @address: of its latest DMA in doubt
 * @pc: of that DMA
 * @patience: the instructions in which it may yet show that it knows; 0 if there is no doubt
 */
struct rounding {
	u32 known[DPU_MRAM_ALIGN];
	u32 meant;
	u32 address;
	u16 pc;
	u8 patience;
};

struct stack {
	u32 base;
	u32 size;
};

/* A thread as it was after it last failed to take a lock or to wake another. */
struct attempt {
	struct dpu_thread thread;
	struct dpu_fault_detail deadlock;
};

/**
 * struct sleeper - what tells a thread that waits to be woken from one that is parked
 * @from_id: a mask of its registers whose values come from its number
 * @signed_up: it has stored such a value, or at such an address, since it last took a lock
 * @released: its latest instruction released a lock
 */
struct sleeper {
	u64 from_id;
	bool signed_up;
	bool released;
};

/* Whether the instruction @word, a load, waits on a flag. */
struct known_load {
	u64 word : 48;
	u64 waits : 1;
};

/* For each thread, the time of its latest access that is known to be in the past. */
struct clock {
	u64 of[DPU_MAX_THREADS];
};

/* @time counts the accesses of @thread, from 1. */
struct access {
	u64 time : 47;
	u64 thread : 5;
	u64 pc : 12;
};

/* The latest write of a byte, and a mask of the threads that have read it since. */
struct history {
	struct access write;
	u32 readers;
};

/**
 * struct races - who has touched WRAM, and who knows of it
 * @threads: what each knows
 * @locks: what was known to those that released each
 * @run_bits: likewise, to those that changed each
 * @split: by word, whether it has been accessed in part. Until then, byte 0 stands for all four,
 *         and the pages of the others cost no memory.
 * @histories: by byte within its word, and by word
 * @reads: by thread and likewise, the latest read
 */
struct races {
	struct clock threads[DPU_MAX_THREADS];
	struct clock locks[DPU_MAX_ATOMIC_BITS];
	struct clock run_bits[DPU_RUN_BIT_MASK + 1];
	bool split[DPU_MAX_WRAM_SIZE / WORD_SIZE];
	struct history histories[WORD_SIZE][DPU_MAX_WRAM_SIZE / WORD_SIZE];
	struct access reads[DPU_MAX_THREADS][WORD_SIZE][DPU_MAX_WRAM_SIZE / WORD_SIZE];
};

/**
 * struct dpu_checker - what the checks remember
 * @layout: of the program
 * @asleep: the threads that have stopped in this launch, expecting to be resumed
 * @waiting: those that have done nothing but compute since their @attempts
 * @stuck: those of them that came back to the same attempt in the same state
 * @attempts: by thread
 * @roundings: by thread
 * @sleepers: by thread
 * @loads: by PC
 * @reported: by PC, a mask of kinds of finding
 * @unwritten: by WRAM word
 * @mram_written: a bit for each word
 * @races: see check-race.c
 *
 * A load clears all but the last two, which are large, and cost memory only where they are used.
 */
struct dpu_checker {
	struct dpu_program_layout layout;
	u32 asleep;
	u32 waiting;
	u32 stuck;
	struct attempt attempts[DPU_MAX_THREADS];
	struct rounding roundings[DPU_MAX_THREADS];
	struct sleeper sleepers[DPU_MAX_THREADS];
	struct known_load loads[DPU_MAX_IRAM_SIZE];
	u8 reported[DPU_MAX_IRAM_SIZE];
	struct unwritten_word unwritten[WRAM_WORDS];
	u64 mram_written[MRAM_WORDS / 64];
	struct races races;
};

static inline bool same_state(const struct dpu_thread *a, const struct dpu_thread *b)
{
	return a->pc == b->pc && a->flags.carry == b->flags.carry &&
	       !memcmp(a->r, b->r, DPU_NR_REGISTERS * sizeof(*a->r));
}

/* These two follow a value through a mask of registers. */
static inline bool reads_any(const struct dpu_instruction *insn, u64 registers)
{
	return (registers >> insn->ra | registers >> insn->rb) & 1;
}

static inline void mark_result(u64 *registers, const struct dpu_instruction *insn, bool marked)
{
	u64 result = (insn->destination == DPU_DEST_REGISTER ? 1ULL : 3ULL) << insn->rc;

	if (insn->destination != DPU_DEST_NONE)
		*registers = marked ? *registers | result : *registers & ~result;
}

/* Passes a finding on, unless its kind has been found at @pc before. */
void dpu_report(struct dpu_core *core, enum dpu_finding_kind kind, u8 thread, u16 pc, u32 value);
/* Its size is 0 if the program does not say. */
struct stack dpu_stack_of(const struct dpu_core *core, u8 thread);

/* check-dma.c */
void dpu_check_dma(struct dpu_core *core, const struct dpu_thread *before,
		   const struct dpu_instruction *insn);
void dpu_check_load(struct dpu_core *core, u32 address, u32 size);
/* For each `and`, and for any instruction while the thread has a DMA in doubt. */
void dpu_check_remainder(struct dpu_core *core, const struct dpu_thread *before,
			 const struct dpu_instruction *insn);

/* check-race.c */

enum access_kind {
	ACCESS_READ,
	ACCESS_WRITE,
	/* A read of a flag, by a loop that waits for it to change. */
	ACCESS_WAIT,
};

void dpu_check_race(struct dpu_core *core, const struct dpu_thread *before, enum access_kind kind,
		    u32 address, u32 size);
/* For each instruction on an atomic bit or a run bit. */
void dpu_check_order(struct dpu_core *core, const struct dpu_thread *before,
		     const struct dpu_instruction *insn);
/* All that has run so far is in every thread's past. */
void dpu_check_new_launch(struct races *races);

/* check-wait.c */
bool dpu_load_waits(struct dpu_core *core, const struct dpu_thread *before,
		    const struct dpu_instruction *insn);

/* check-sync.c */
void dpu_check_sleep(struct dpu_core *core, u8 thread, const struct dpu_instruction *insn);
/* For each instruction that does more than compute. */
void dpu_check_progress(struct dpu_core *core, const struct dpu_thread *before,
			const struct dpu_instruction *insn);

#endif
