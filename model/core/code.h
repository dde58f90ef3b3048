/* SPDX-License-Identifier: MIT */
/* The content of an IRAM, decoded and translated once for all the cores that hold it. */
#ifndef DPU_MODEL_CORE_CODE_H
#define DPU_MODEL_CORE_CODE_H

#include "model/core/state.h"

struct dpu_op;

/*
 * Executes @op and tail-calls the handler of the next, so that these six stay in host registers.
 * Returns what dpu_threaded_run() does.
 */
typedef enum dpu_outcome dpu_handler(const struct dpu_op *op, struct dpu_thread *thread,
				     struct dpu_core *core, intptr_t deadline, u32 result,
				     u32 carry);

/**
 * struct dpu_op - an instruction as threaded code
 * @run: its handler
 * @target: of a jump
 * @offset: of a load or store
 * @immediate: the second source is this ORed with register @rb; one of them is usually 0
 * @pc: its index in IRAM
 * @rc: the destination; DPU_REG_DISCARD if there is none
 * @ra: the first source
 * @rb: see @immediate
 * @shift: as in &struct dpu_instruction
 */
struct dpu_op {
	dpu_handler *run;
	union {
		const struct dpu_op *target;
		u32 offset;
	};
	u32 immediate;
	u16 pc;
	u8 rc;
	u8 ra;
	u8 rb;
	u8 shift;
};

/**
 * struct dpu_decoded - an instruction, and what its neighbours say about it
 * @insn: its opcode may be DPU_OP_UNDEFINED
 * @spins: its jump closes a loop that repeats itself until another thread, or the host, acts
 */
struct dpu_decoded {
	struct dpu_instruction insn;
	bool spins;
};

/**
 * struct dpu_code - an entry of the cache
 * @serial: never the same for two contents; 0 while there is none
 * @last_use: orders the entries for replacement
 * @users: the cores that are running it
 * @length: of the three arrays; the rest of IRAM is zeros
 * @can_wrap: the last of them is the last of IRAM
 * @words: as in IRAM
 * @decoded: for the executor, with an undefined instruction at the end
 * @ops: likewise, for threaded code
 */
struct dpu_code {
	u64 serial;
	u64 last_use;
	unsigned int users;
	u32 length;
	bool can_wrap;
	u64 words[DPU_MAX_IRAM_SIZE];
	struct dpu_decoded decoded[DPU_MAX_IRAM_SIZE + 1];
	struct dpu_op ops[DPU_MAX_IRAM_SIZE + 1];
};

/* Between these two, @core->code matches IRAM unless @core->code_serial is 0. */
void dpu_code_get(struct dpu_core *core);
void dpu_code_put(struct dpu_core *core);

/* Fills in &dpu_decoded.spins. */
void dpu_find_spins(struct dpu_code *code);
/* Fills in &dpu_code.ops. */
void dpu_translate(struct dpu_code *code);

/*
 * Runs @thread and counts down @core->turn_left. Returns DPU_JUMPED or DPU_SPUN at the end of its
 * turn, and DPU_WENT_ON before an instruction that it leaves to the executor.
 */
enum dpu_outcome dpu_threaded_run(struct dpu_core *core, struct dpu_thread *thread);
/* Executes one instruction, or returns false if it leaves that to the executor. */
bool dpu_threaded_step(struct dpu_core *core, struct dpu_thread *thread);

#endif
