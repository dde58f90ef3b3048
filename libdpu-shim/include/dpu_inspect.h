/* SPDX-License-Identifier: MIT */
/*
 * Looking inside a DPU: an extension of libdpu-shim, on which dpu-run is built.
 *
 * Each call takes a single DPU, else DPU_ERR_INVALID_DPU_SET, and acts at once, ahead of the queue.
 * A pc counts instructions from the start of IRAM. A structure that starts with `size` may grow at
 * its end: set that member before passing one, and no byte past that size is touched.
 */
#ifndef DPU_INSPECT_H
#define DPU_INSPECT_H

#include <dpu.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DPU_INSPECT_MAX_TASKLETS 24
#define DPU_INSPECT_NR_REGISTERS 24
#define DPU_INSPECT_MAX_INSTRUCTIONS 4096

/* The chip that @program was built for: "v1A" or "v1B". */
const char *dpu_inspect_chip(const struct dpu_program_t *program);

/*
 * The function or label that @pc belongs to, and in @offset how many instructions into it. Where
 * there is none, or @program is NULL, the name is "IRAM".
 */
const char *dpu_inspect_function(const struct dpu_program_t *program, uint32_t pc,
				 uint32_t *offset);

/* The strings come from the executable unchecked, and last as long as the program. */
struct dpu_inspect_line {
	const char *directory; /* where the program was built */
	const char *file; /* absolute, or relative to that directory */
	uint32_t number;
};

/*
 * Stores the line of source that @pc came from. If that code was inlined, the lines of the calls
 * follow, innermost first. Returns how many lines it stored: at most @room, and 0 if the program
 * has no debugging information for @pc.
 */
uint32_t dpu_inspect_lines(const struct dpu_program_t *program, uint32_t pc,
			   struct dpu_inspect_line *lines, uint32_t room);

struct dpu_inspect_tasklet {
	uint64_t instruction; /* the one at pc */
	uint32_t registers[DPU_INSPECT_NR_REGISTERS];
	uint32_t pc; /* of its next instruction, or of the one that faulted */
	bool running; /* false if it sleeps, has ended or never began */
	bool zero_flag, carry_flag;
};

enum dpu_inspect_fault {
	DPU_INSPECT_NO_FAULT = 0,
	DPU_INSPECT_FAULT_INSTRUCTION = 1,
	DPU_INSPECT_BAD_ADDRESS = 2,
	DPU_INSPECT_BAD_DMA = 3,
	DPU_INSPECT_UNDEFINED_INSTRUCTION = 4,
	/* With no fault of the program's own: by simCheck in a deadlock, or by a debugger. */
	DPU_INSPECT_HALTED = 5
};

struct dpu_inspect_state {
	uint32_t size;
	uint32_t fault; /* an enum dpu_inspect_fault */
	uint32_t fault_tasklet;
	uint32_t fault_code; /* the operand of a fault instruction */
	int32_t fault_caller; /* the pc of the call to the function that faulted, or -1 */
	char explanation[512]; /* one line: DPU, tasklet, cause and place */
	uint32_t nr_tasklets; /* of the chip */
	struct dpu_inspect_tasklet tasklets[DPU_INSPECT_MAX_TASKLETS];
};

/* On any backend. A DPU that runs is paused and then carries on; one in fault stays in fault. */
dpu_error_t dpu_inspect_get_state(struct dpu_set_t dpu, struct dpu_inspect_state *state);

/* The rest need the simulator, and give DPU_ERR_INTERNAL on hardware. */

/* What the programs of a DPU have done since its last reset. */
struct dpu_inspect_counts {
	uint32_t size;
	uint64_t instructions;
	uint64_t cycles; /* by the simulator's model of the chip's timing */
	uint64_t mram_reads, mram_read_bytes;
	uint64_t mram_writes, mram_write_bytes;
};

dpu_error_t dpu_inspect_get_counts(struct dpu_set_t dpu, struct dpu_inspect_counts *counts);

enum dpu_inspect_finding_kind {
	DPU_INSPECT_STACK_OVERFLOW = 0,
	DPU_INSPECT_ROUNDED_DMA = 1,
	DPU_INSPECT_UNWRITTEN_MRAM = 2,
	DPU_INSPECT_ASLEEP = 3,
	DPU_INSPECT_DEADLOCK = 4,
	DPU_INSPECT_RACE = 5
};

/* A silent bug that simCheck=true has found. */
struct dpu_inspect_finding {
	uint32_t size;
	uint32_t kind; /* an enum dpu_inspect_finding_kind */
	uint32_t tasklet;
	uint32_t pc;
	const char *explanation; /* one line, valid during the call */
	/* For a race, the earlier of the two accesses. Otherwise 0. */
	uint32_t other_tasklet;
	uint32_t other_pc;
};

/*
 * Any member may be NULL. The functions are called from the threads that run DPUs, several at once
 * for different DPUs. Of the library, they may only call dpu_inspect_function(),
 * dpu_inspect_lines() and the getters of dpu_management.h.
 */
struct dpu_inspect_watch {
	uint32_t size;
	/* DPU_INSPECT_MAX_INSTRUCTIONS counters for this DPU alone, of how often each pc ran. */
	uint64_t *executions;
	/* Before each instruction. */
	void (*trace)(struct dpu_t *dpu, uint32_t tasklet, const struct dpu_inspect_tasklet *state,
		      void *context);
	/* In place of the log. A finding comes once per load, from the first DPU to meet it. */
	void (*finding)(struct dpu_t *dpu, const struct dpu_inspect_finding *finding,
			void *context);
	void *context;
};

/*
 * Replaces what watches @dpu by a copy of @watch, or by nothing. It slows that DPU down. A reset
 * runs a few instructions of its own, which a watch sees too.
 */
dpu_error_t dpu_inspect_set_watch(struct dpu_set_t dpu, const struct dpu_inspect_watch *watch);

#ifdef __cplusplus
}
#endif

#endif
