/* SPDX-License-Identifier: MIT */
/* The content of an IRAM, decoded and translated once for all the cores that hold it. */
#ifndef DPU_MODEL_CORE_CODE_H
#define DPU_MODEL_CORE_CODE_H

#include "model/core/state.h"

struct dpu_ahead;
struct dpu_op;

/*
 * Executes @op and tail-calls the handler of the next, so that these six stay in host registers.
 * Returns what is left of @allowance.
 */
typedef s32 dpu_handler(const struct dpu_op *op, struct dpu_thread *thread, struct dpu_ahead *ahead,
			s32 allowance, u32 result, u32 carry);

/**
 * struct dpu_op - an instruction as threaded code
 * @run: its handler
 * @target: of a jump
 * @offset: of a load or store
 * @immediate: the second source is this ORed with register @rb; one of them is usually 0
 * @cost: what it takes from the allowance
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
	s32 cost;
	u16 pc;
	u8 rc;
	u8 ra;
	u8 rb;
	u8 shift;
};

/**
 * struct dpu_decoded - an instruction for the executor
 * @insn: its opcode may be DPU_OP_UNDEFINED
 * @slots: see dpu_slots_of()
 */
struct dpu_decoded {
	struct dpu_instruction insn;
	u8 slots;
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

/* Follows any change that the last instruction made to IRAM. */
static inline void dpu_code_refresh(struct dpu_core *core)
{
	if (core->code_serial)
		return;
	dpu_code_put(core);
	dpu_code_get(core);
}

/* Counts the next instruction of a thread whose slot it is, and returns it for the executor. */
static inline const struct dpu_instruction *dpu_issue(struct dpu_core *core,
						      const struct dpu_thread *thread)
{
	const struct dpu_code *code = core->code;
	const struct dpu_decoded *next = &code->decoded[min_t(u32, thread->pc, code->length)];

	core->machine.counts.instructions++;
	core->machine.rounds.due[thread->id] += next->slots;
	return &next->insn;
}

/* Fills in &dpu_code.ops. */
void dpu_translate(struct dpu_code *code);

#endif
