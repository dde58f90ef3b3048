/* SPDX-License-Identifier: MIT */
/*
 * One DPU: its threads, WRAM and IRAM, and its end of the MRAM. The caller serialises all calls
 * on one core; different cores run at once.
 */
#ifndef DPU_MODEL_CORE_H
#define DPU_MODEL_CORE_H

#include "common/geometry.h"

enum dpu_schedule {
	/* Each thread runs for a while; the cycle counter is an estimate. */
	DPU_SCHEDULE_FAST,
	/* One instruction of each thread in turn. */
	DPU_SCHEDULE_EXACT,
};

struct dpu_core;

/* Decoded programs, shared by the cores that hold the same IRAM. It does its own locking. */
struct dpu_code_cache *dpu_code_cache_create(void);
/* After the last of its cores is destroyed. */
void dpu_code_cache_destroy(struct dpu_code_cache *cache);

/**
 * struct dpu_core_config - how to make a core
 * @chip: its version
 * @schedule: both are deterministic, however a run is cut into slices
 * @cache: shared with other cores
 * @mram: its MRAM, or the rank's window if @window
 * @window: @mram has the layout of common/window.h
 * @dpu: its number in the rank
 */
struct dpu_core_config {
	const struct dpu_chip *chip;
	enum dpu_schedule schedule;
	struct dpu_code_cache *cache;
	u8 *mram;
	bool window;
	unsigned int dpu;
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

/* Runs about @budget instructions, or fewer if the core halts or its last thread stops. */
void dpu_core_run(struct dpu_core *core, u32 budget);

/*
 * Running threads form a queue: boot and resume append to it, and a thread whose turn ends goes
 * to its back. Returns the thread at its head, or -1.
 */
int dpu_core_next_thread(const struct dpu_core *core);
/* Executes one instruction of the thread at the head, halted or not, and ends its turn. */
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

#endif
