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
 * struct dpu_checker - what the checks remember
 * @layout: of the program
 * @asleep: the threads that have stopped in this launch, expecting to be resumed
 * @waiting: those that have done nothing but compute since their @attempts
 * @stuck: those of them that came back to the same attempt in the same state
 * @attempts: by thread
 * @roundings: by thread
 * @reported: by PC, a mask of kinds of finding
 * @unwritten: by WRAM word
 * @mram_written: a bit for each word. Its pages cost memory only when used.
 */
struct dpu_checker {
	struct dpu_program_layout layout;
	u32 asleep;
	u32 waiting;
	u32 stuck;
	struct attempt attempts[DPU_MAX_THREADS];
	struct rounding roundings[DPU_MAX_THREADS];
	u8 reported[DPU_MAX_IRAM_SIZE];
	struct unwritten_word unwritten[WRAM_WORDS];
	u64 mram_written[MRAM_WORDS / 64];
};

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

/* check-sync.c */
void dpu_check_stop(struct dpu_core *core, u8 thread, const struct dpu_instruction *insn);
/* For each instruction that does more than compute. */
void dpu_check_progress(struct dpu_core *core, const struct dpu_thread *before,
			const struct dpu_instruction *insn);

#endif
