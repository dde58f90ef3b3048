/* SPDX-License-Identifier: MIT */
/*
 * One DPU: its threads, WRAM and IRAM, and its end of the MRAM. The caller serialises all calls
 * on one core; different cores run at once.
 */
#ifndef DPU_MODEL_CORE_H
#define DPU_MODEL_CORE_H

#include "common/geometry.h"

enum dpu_schedule {
	/* The same results as the other, sooner. */
	DPU_SCHEDULE_FAST,
	/* One instruction of each thread in turn: the plain reference. */
	DPU_SCHEDULE_EXACT,
};

struct dpu_core;

/*
 * Decoded programs, shared by the cores that hold the same IRAM. It keeps the latest few, and does
 * its own locking. Returns NULL when out of memory.
 */
struct dpu_code_cache *dpu_code_cache_create(void);
/* After the last of its cores is destroyed. */
void dpu_code_cache_destroy(struct dpu_code_cache *cache);

/*
 * What the cores of a rank know of the untouched pages of their window, which must be private
 * anonymous memory. It does its own locking. Returns NULL when out of memory.
 */
struct dpu_blank_map *dpu_blank_map_create(void);
void dpu_blank_map_destroy(struct dpu_blank_map *map);

/**
 * struct dpu_core_config - how to make a core
 * @chip: its version
 * @schedule: makes no difference to the results, nor does how a run is cut into slices
 * @cache: shared with other cores
 * @mram: its MRAM, or the rank's window if @window
 * @window: @mram has the layout of common/window.h
 * @dpu: its number in the rank
 * @pages: optional; says which pages of a flat @mram are shared or still zero (model/pages.h)
 * @blanks: optional; makes it quick to write zeros over a window
 */
struct dpu_core_config {
	const struct dpu_chip *chip;
	enum dpu_schedule schedule;
	struct dpu_code_cache *cache;
	u8 *mram;
	bool window;
	unsigned int dpu;
	struct dpu_pages *pages;
	struct dpu_blank_map *blanks;
};

/* Returns NULL when out of memory. */
struct dpu_core *dpu_core_create(const struct dpu_core_config *config);
void dpu_core_destroy(struct dpu_core *core);
/* Stops the threads, and zeroes WRAM, IRAM, registers, atomic bits, counters and faults. */
void dpu_core_clear(struct dpu_core *core);

/* Indexes count instructions and words. Beyond the memory, a write is dropped and a read is 0. */
void dpu_core_write_iram(struct dpu_core *core, u32 index, u64 instruction);
u64 dpu_core_read_iram(const struct dpu_core *core, u32 index);
void dpu_core_write_wram(struct dpu_core *core, u32 index, u32 value);
u32 dpu_core_read_wram(const struct dpu_core *core, u32 index);

/* A DMA while the MRAM is not connected, as it is not at first, is a DMA fault. */
void dpu_core_connect_mram(struct dpu_core *core, bool connected);
/* Tells the core that the host has written this range of its MRAM. */
void dpu_core_mram_written(struct dpu_core *core, u32 address, u32 size);

/* As the instructions of the same names. Each returns the run bit's old value. */
bool dpu_core_boot(struct dpu_core *core, u8 bit);
bool dpu_core_resume(struct dpu_core *core, u8 bit);
bool dpu_core_clear_run(struct dpu_core *core, u8 bit);
bool dpu_core_read_run(const struct dpu_core *core, u8 bit);
/* Whether any thread has its run bit. */
bool dpu_core_running(const struct dpu_core *core);

enum dpu_fault_kind {
	DPU_FAULT_BREAKPOINT,
	DPU_FAULT_MEMORY,
	DPU_FAULT_DMA,
	DPU_NR_FAULT_KINDS,
};

/**
 * struct dpu_faults - the fault registers, which the control interface reads and writes
 * @halted: the fault state: no thread executes, though run bits stay set
 * @raised: by kind. An undefined instruction counts as a memory fault.
 * @thread: by kind, the thread that raised it last
 */
struct dpu_faults {
	bool halted;
	bool raised[DPU_NR_FAULT_KINDS];
	u8 thread[DPU_NR_FAULT_KINDS];
};

struct dpu_faults *dpu_core_faults(struct dpu_core *core);

/*
 * Runs @budget instructions, or fewer if the core halts or its last thread stops. The fast schedule
 * may run up to about twice as many.
 */
void dpu_core_run(struct dpu_core *core, u32 budget);

/* Returns the thread that is to issue next, or -1. */
int dpu_core_next_thread(const struct dpu_core *core);
/* Executes one instruction of that thread, halted or not, and ends its turn. */
void dpu_core_step(struct dpu_core *core);
u16 dpu_core_pc(const struct dpu_core *core, unsigned int thread);

/* Totals since the core was made or cleared. */
struct dpu_core_counts {
	u64 instructions;
	u64 cycles;
	u64 mram_reads;
	u64 mram_read_bytes;
	u64 mram_writes;
	u64 mram_write_bytes;
};

void dpu_core_counts(const struct dpu_core *core, struct dpu_core_counts *counts);

/* The rest is what hardware does not offer. */

struct dpu_thread_state {
	u32 registers[DPU_NR_REGISTERS];
	u16 pc;
	bool zero_flag;
	bool carry_flag;
	bool running;
};

void dpu_core_thread_state(const struct dpu_core *core, unsigned int thread,
			   struct dpu_thread_state *state);
bool dpu_core_atomic_bit(const struct dpu_core *core, u8 bit);

/* Each comment says what &dpu_fault_detail.value is. */
enum dpu_fault_cause {
	DPU_CAUSE_NONE,
	/* Breakpoints. */
	DPU_CAUSE_FAULT_INSTRUCTION, /* its code */
	DPU_CAUSE_DEADLOCK, /* the atomic bit; see DPU_FINDING_DEADLOCK */
	/* Memory faults. */
	DPU_CAUSE_UNDEFINED_INSTRUCTION, /* 0 */
	DPU_CAUSE_MISALIGNED, /* the WRAM address */
	DPU_CAUSE_OUTSIDE_WRAM, /* the WRAM address */
	DPU_CAUSE_OUT_OF_BOUNDS, /* the bounded pointer */
	/* DMA faults. */
	DPU_CAUSE_DMA_OUTSIDE_WRAM, /* the WRAM address */
	DPU_CAUSE_DMA_OUTSIDE_IRAM, /* the IRAM address, in bytes */
	DPU_CAUSE_DMA_OUTSIDE_MRAM, /* the MRAM address */
	DPU_CAUSE_MRAM_NOT_CONNECTED, /* the MRAM address */
};

/**
 * struct dpu_fault_detail - why a program faulted
 * @cause: DPU_CAUSE_NONE if it never has
 * @thread: which raised the fault
 * @pc: of the instruction itself, not the one after
 * @value: depends on @cause
 * @size: the bytes of a load, store or DMA; otherwise 0
 */
struct dpu_fault_detail {
	enum dpu_fault_cause cause;
	u8 thread;
	u16 pc;
	u32 value;
	u32 size;
};

/* The latest fault that the program raised. Only dpu_core_clear() forgets it. */
const struct dpu_fault_detail *dpu_core_fault_detail(const struct dpu_core *core);

/* The silent bugs of docs/checks.md. Each comment says what &dpu_finding.value is. */
enum dpu_finding_kind {
	DPU_FINDING_STACK_OVERFLOW, /* by how many bytes */
	DPU_FINDING_MRAM_ROUNDED, /* the MRAM address, as the program gave it */
	DPU_FINDING_WRAM_ROUNDED, /* the WRAM or IRAM address, likewise */
	DPU_FINDING_UNWRITTEN_MRAM, /* the MRAM address; the place is that of the ldma */
	DPU_FINDING_ASLEEP, /* a mask of the threads that sleep there */
	DPU_FINDING_DEADLOCK, /* the atomic bit. A breakpoint fault ends the launch. */
	DPU_FINDING_RACE, /* the WRAM address */
};

struct dpu_finding {
	enum dpu_finding_kind kind;
	u8 thread;
	u16 pc;
	u32 value;
	/* Of a race: whether this access writes, and the earlier one that it meets. */
	bool writes;
	bool other_writes;
	u8 other_thread;
	u16 other_pc;
};

/**
 * struct dpu_core_observer - who watches a core; any member may be NULL
 * @pc_counts: DPU_MAX_IRAM_SIZE counters, each raised when that instruction runs. Cores that can
 *             run at once need their own.
 * @trace: called before each instruction; it may use the calls that take a const core
 * @finding: turns the checks on. Called once for each kind and PC of a program.
 * @context: for the two calls, which come from the thread that runs the core
 *
 * An observed core is slower, and otherwise does just what it would have done.
 */
struct dpu_core_observer {
	u64 *pc_counts;
	void (*trace)(void *context, const struct dpu_core *core, unsigned int thread, u16 pc);
	void (*finding)(void *context, const struct dpu_finding *finding);
	void *context;
};

/*
 * Replaces the observer with a copy of @observer, or with none. The checks know only of the MRAM
 * that is written while they are on. Returns false when out of memory.
 */
bool dpu_core_observe(struct dpu_core *core, const struct dpu_core_observer *observer);

/**
 * struct dpu_program_layout - what the checks must know of an executable; 0 for what it lacks
 * @text_size: in instructions
 * @stack_table: the value of __sys_thread_stack_table_ptr
 * @scratch: the value of __sw_cache_buffer
 * @nr_tasklets: the value of NR_TASKLETS
 */
struct dpu_program_layout {
	u32 text_size;
	u32 stack_table;
	u32 scratch;
	u32 nr_tasklets;
};

/* Call it after each load. With the checks off it does nothing. */
void dpu_core_program_loaded(struct dpu_core *core, const struct dpu_program_layout *layout);

#endif
