/* SPDX-License-Identifier: MIT */
/*
 * What the files of a core share.
 *
 * execute.c and memory.c say what an instruction does, rounds.c which thread runs and when, and
 * schedule.c puts the two together. fast.c is a quicker way to the same state. check.c looks on.
 */
#ifndef DPU_MODEL_CORE_STATE_H
#define DPU_MODEL_CORE_STATE_H

#include "model/core.h"
#include "isa/isa.h"

#define DPU_PC_MASK (DPU_MAX_IRAM_SIZE - 1)
#define DPU_RUN_BIT_MASK 63
#define DPU_STACK_POINTER 22
#define DPU_MAX_DMA_SIZE 2048
/* The opcode that stands for a word that is no instruction. */
#define DPU_OP_UNDEFINED DPU_NR_OPCODES
/* Takes the results that go nowhere, so that threaded code need not ask. */
#define DPU_REG_DISCARD (DPU_REG_IMMEDIATE + 1)

struct dpu_flags {
	/* ZF is whether this is 0, which is left for its few readers to work out. */
	u32 result;
	u32 carry;
};

/**
 * struct dpu_thread - a hardware thread
 * @r: by enum dpu_register. DPU_REG_IMMEDIATE holds 0.
 * @flags: ZF and CF
 * @pc: its next instruction
 * @id: its number
 */
struct dpu_thread {
	u32 r[DPU_REG_DISCARD + 1];
	struct dpu_flags flags;
	u16 pc;
	u8 id;
};

#define DPU_NR_PLACES 32
#define DPU_QUEUE_SIZE 32

struct dpu_thread_queue {
	u8 threads[DPU_QUEUE_SIZE];
	u32 head;
	u32 tail;
};

/**
 * struct dpu_rounds - whose turn it is; see rounds.h
 * @number: of the present round, which ends at the core's count of cycles
 * @next: the first place that it has not passed
 * @nr_running: threads
 * @taken: a bit for each place that holds a thread; one that waits for a DMA has none
 * @order: by place, its thread
 * @place: by thread, its place
 * @due: by thread, the round of its next instruction
 * @in_dma: the threads that wait for a transfer, in the order of asking
 * @dma_end: by thread, the cycle in which that transfer is over
 * @engine_free: the cycle in which the DMA engine can start another
 */
struct dpu_rounds {
	u64 number;
	u32 next;
	u32 nr_running;
	u32 taken;
	u8 order[DPU_NR_PLACES];
	u8 place[DPU_MAX_THREADS];
	u64 due[DPU_MAX_THREADS];
	struct dpu_thread_queue in_dma;
	u64 dma_end[DPU_MAX_THREADS];
	u64 engine_free;
};

enum dpu_count_source {
	DPU_COUNT_NOTHING,
	DPU_COUNT_CYCLES,
	DPU_COUNT_INSTRUCTIONS,
};

/* A counter's value is @base plus the core's total of @source. */
struct dpu_counter {
	enum dpu_count_source source;
	u64 base;
};

/* All that dpu_core_clear() resets, except IRAM. */
struct dpu_machine {
	struct dpu_thread threads[DPU_MAX_THREADS];
	u64 run_bits;
	struct dpu_rounds rounds;
	struct dpu_core_counts counts;
	struct dpu_counter counters[2];
	unsigned int shown_counter;
	struct dpu_faults faults;
	struct dpu_fault_detail fault_detail;
	bool atomic_bits[DPU_MAX_ATOMIC_BITS];
	u8 wram[DPU_MAX_WRAM_SIZE] __attribute__((__aligned__(8)));
};

/**
 * struct dpu_core - a DPU
 * @config: as given
 * @chip: a copy, which saves a load on each access to WRAM
 * @mram_connected: the mux gives MRAM to the DPU
 * @zeros_in_a_row: the bytes of zeros that it has written since its MRAM last got other data
 * @mram_change_time: when that was, by the clock of &struct dpu_blank_map
 * @observed: @observer has something in it
 * @observer: as given
 * @checker: NULL unless the checks are on
 * @code: IRAM, decoded; it stays valid only from dpu_code_get() to dpu_code_put()
 * @code_serial: what &dpu_code.serial was then; 0 once IRAM has changed
 * @machine: what programs see
 * @iram_used: from here on IRAM holds zeros, and its pages may never have been touched
 * @iram: 48 bits in each
 */
struct dpu_core {
	struct dpu_core_config config;
	struct dpu_chip chip;
	bool mram_connected;
	u64 zeros_in_a_row;
	u64 mram_change_time;
	bool observed;
	struct dpu_core_observer observer;
	struct dpu_checker *checker;
	struct dpu_code *code;
	u64 code_serial;
	struct dpu_machine machine;
	u32 iram_used;
	u64 iram[DPU_MAX_IRAM_SIZE];
};

static inline bool dpu_thread_runs(const struct dpu_core *core, unsigned int thread)
{
	return core->machine.run_bits >> thread & 1;
}

static inline u64 dpu_running_threads(const struct dpu_core *core)
{
	return core->machine.run_bits & (BIT_ULL(core->chip.nr_threads) - 1);
}

static inline bool dpu_can_run(const struct dpu_core *core)
{
	return !core->machine.faults.halted && core->machine.rounds.nr_running;
}

/* The second source, be it a register or the immediate. */
static inline u32 dpu_operand_b(const struct dpu_thread *thread, const struct dpu_instruction *insn)
{
	return insn->rb == DPU_REG_IMMEDIATE ? insn->immediate : thread->r[insn->rb];
}

/* The bit that acquire, boot and their kin name with the sum of their operands. */
static inline u8 dpu_bit_index(u32 sum)
{
	return (sum ^ sum >> 8) & 0xff;
}

static inline u8 dpu_atomic_index(const struct dpu_core *core, u32 sum)
{
	return dpu_bit_index(sum) & (core->chip.nr_atomic_bits - 1);
}

/* execute.c */

enum dpu_outcome {
	DPU_WENT_ON,
	DPU_FAULTED,
};

enum dpu_outcome dpu_execute(struct dpu_core *core, struct dpu_thread *thread,
			     const struct dpu_instruction *insn);
void dpu_raise_fault(struct dpu_core *core, const struct dpu_fault_detail *detail);

/* counter.c */

u32 dpu_counter_read(const struct dpu_machine *machine);
bool dpu_counter_shows_instructions(const struct dpu_machine *machine);
void dpu_counter_configure(struct dpu_core *core, u32 request);

#endif
