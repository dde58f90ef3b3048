// SPDX-License-Identifier: MIT
/*
 * Threaded code: a small handler for each common form, which ends by jumping to the next one.
 * Before any other form, and before anything that would fault, it leaves for the executor.
 *
 * Straight code counts nothing. The deadline is the address that it would reach when the turn is
 * used up; a jump moves it by as much as it moves the PC, and only a jump compares the two.
 */
#include "model/core/code.h"
#include "model/core/memory.h"

#define MUL_STEPS 32

/* The arguments of a handler. It is never in memory: all that takes it is inlined. */
struct run {
	const struct dpu_op *op;
	struct dpu_thread *thread;
	struct dpu_core *core;
	intptr_t deadline;
	struct dpu_flags flags;
};

/* What one handler is for. */
struct form {
	u8 opcode;
	u8 destination;
	u8 action;
	u8 condition;
};

static __always_inline enum dpu_outcome go_to(struct run run, const struct dpu_op *op)
{
	return op->run(op, run.thread, run.core, run.deadline, run.flags.result, run.flags.carry);
}

/* Brings the thread up to date, to go on at @run.op. */
static __always_inline enum dpu_outcome finish(struct run run, enum dpu_outcome outcome)
{
	run.thread->flags = run.flags;
	run.thread->pc = run.op->pc;
	run.core->turn_left = (run.deadline - (intptr_t)run.op) / (intptr_t)sizeof(*run.op);
	return outcome;
}

/* These two are out of line, so that a handler has no more than a jump for them. */
static __attribute__((__noinline__)) dpu_handler leave, end_turn;

static enum dpu_outcome leave(const struct dpu_op *op, struct dpu_thread *thread,
			      struct dpu_core *core, intptr_t deadline, u32 result, u32 carry)
{
	struct run run = { op, thread, core, deadline, { result, carry } };

	return finish(run, DPU_WENT_ON);
}

static enum dpu_outcome end_turn(const struct dpu_op *op, struct dpu_thread *thread,
				 struct dpu_core *core, intptr_t deadline, u32 result, u32 carry)
{
	struct run run = { op, thread, core, deadline, { result, carry } };

	return finish(run, DPU_JUMPED);
}

static __always_inline enum dpu_outcome exit_by(dpu_handler *handler, struct run run)
{
	return handler(run.op, run.thread, run.core, run.deadline, run.flags.result,
		       run.flags.carry);
}

static __always_inline struct run after_jump(struct run run, const struct dpu_op *target)
{
	run.deadline += (intptr_t)target - (intptr_t)(run.op + 1);
	run.op = target;
	return run;
}

static __always_inline enum dpu_outcome jump(struct run run, const struct dpu_op *target)
{
	run = after_jump(run, target);
	if (__builtin_expect((intptr_t)target >= run.deadline, 0))
		return exit_by(end_turn, run);
	return go_to(run, target);
}

static __always_inline u32 operand_b(struct run run)
{
	return run.thread->r[run.op->rb] | run.op->immediate;
}

static __always_inline enum dpu_outcome run_computation(struct run run, struct form form)
{
	const struct dpu_op *op = run.op;
	u32 *r = run.thread->r;
	struct dpu_alu alu = alu_start(r[op->ra], operand_b(run), op->shift, run.flags);
	bool holds;

	if (form.destination == DPU_DEST_PAIR)
		alu_compute_pair(&alu, form.opcode, &r[op->rc], &r[op->rb]);
	else
		alu_compute(&alu, form.opcode);
	holds = alu_holds(&alu, form.opcode, form.condition);
	write_result(&r[op->rc], form.destination, form.action == DPU_ACTION_SET ? holds : alu.x);
	run.flags = alu.after;
	if (form.action == DPU_ACTION_JUMP && holds)
		return jump(run, op->target);
	return go_to(run, op + 1);
}

static __always_inline enum dpu_outcome run_access(struct run run, struct form form)
{
	const struct dpu_op *op = run.op;
	u32 *r = run.thread->r;
	u32 address = r[op->ra] + op->offset, size = access_size(form.opcode);
	u64 item = 0;

	if (__builtin_expect(address >= run.core->chip.wram_size || address & (size - 1), 0))
		return exit_by(leave, run);
	if (is_load(form.opcode)) {
		memcpy(&item, run.core->machine.wram + address, size);
		write_loaded(&r[op->rc], form.opcode, form.destination, item);
	} else {
		item = form.opcode == DPU_OP_SD ? read_pair(&r[op->rb]) : (u64)(s32)operand_b(run);
		memcpy(run.core->machine.wram + address, &item, size);
	}
	return go_to(run, op + 1);
}

static __always_inline enum dpu_outcome run_call(struct run run)
{
	const struct dpu_code *code = run.core->code;
	u32 pc = (run.thread->r[run.op->ra] + operand_b(run)) & DPU_PC_MASK;

	if (pc >= code->length)
		return exit_by(leave, run);
	run.thread->r[run.op->rc] = run.op->pc + 1;
	return jump(run, &code->ops[pc]);
}

/* The condition is nz, and an acquire is a spin. */
static __always_inline enum dpu_outcome run_atomic(struct run run, bool acquire)
{
	u32 sum = run.thread->r[run.op->ra] + run.op->immediate;
	u8 *bit = &run.core->machine.atomic_bits[dpu_atomic_index(run.core, sum)];

	if (!acquire && *bit == DPU_ATOMIC_WANTED)
		return exit_by(leave, run);
	run.flags.result = *bit;
	if (*bit == DPU_ATOMIC_FREE) {
		*bit = acquire ? DPU_ATOMIC_HELD : DPU_ATOMIC_FREE;
		return go_to(run, run.op + 1);
	}
	*bit = acquire ? DPU_ATOMIC_WANTED : DPU_ATOMIC_FREE;
	if (acquire)
		return finish(after_jump(run, run.op->target), DPU_SPUN);
	return jump(run, run.op->target);
}

static __always_inline enum dpu_outcome run_form(struct run run, struct form form)
{
	if (form.opcode <= DPU_OP_SWAPD)
		return run_computation(run, form);
	if (is_load(form.opcode) || is_store(form.opcode))
		return run_access(run, form);
	if (form.opcode == DPU_OP_CALL)
		return run_call(run);
	return run_atomic(run, form.opcode == DPU_OP_ACQUIRE);
}

/* All the steps of a multiplication, up to the one that finds no bit left and jumps out. */
static enum dpu_outcome multiply(const struct dpu_op *op, struct dpu_thread *thread,
				 struct dpu_core *core, intptr_t deadline, u32 result, u32 carry)
{
	struct run run = { op, thread, core, deadline, { result, carry } };
	u32 *pair = &thread->r[op->rc];

	run.op += MUL_STEPS - 1 - leading_zeros(pair[0] | 1);
	run.flags.result = 0;
	pair[1] += pair[0] * thread->r[op->ra];
	pair[0] = 0;
	return jump(run, op->target);
}

/* clang-format off */
#define PLAIN(X, opcode) X(opcode, REGISTER, NONE, FALSE)
#define WIDE(X, opcode) \
	PLAIN(X, opcode) X(opcode, PAIR_UNSIGNED, NONE, FALSE) X(opcode, PAIR_SIGNED, NONE, FALSE)
#define JUMP(X, opcode, condition) X(opcode, REGISTER, JUMP, condition)
#define JUMPS(X, opcode, a, b) JUMP(X, opcode, a) JUMP(X, opcode, b)
#define SETS(X, opcode, a, b) X(opcode, REGISTER, SET, a) X(opcode, REGISTER, SET, b)
#define TESTS(X, opcode, a, b) JUMPS(X, opcode, a, b) SETS(X, opcode, a, b)
#define COMMON(X, opcode) WIDE(X, opcode) JUMP(X, opcode, TRUE) JUMPS(X, opcode, Z, NZ)

/* The forms that compiled programs spend their time in. */
#define FORMS(X) \
	COMMON(X, ADD) JUMPS(X, ADD, PL, MI) JUMPS(X, ADD, C, NC) JUMPS(X, ADD, NC5, NC6) \
	JUMPS(X, ADD, NC7, NC8) JUMPS(X, ADD, NC9, NC10) \
	PLAIN(X, ADDC) JUMP(X, ADDC, TRUE) \
	COMMON(X, SUB) SETS(X, SUB, Z, NZ) JUMPS(X, SUB, PL, MI) TESTS(X, SUB, LTU, GEU) \
	TESTS(X, SUB, LEU, GTU) TESTS(X, SUB, LTS, GES) TESTS(X, SUB, LES, GTS) \
	PLAIN(X, SUBC) JUMP(X, SUBC, TRUE) TESTS(X, SUBC, XZ, XNZ) TESTS(X, SUBC, LTU, GEU) \
	TESTS(X, SUBC, LTS, GES) TESTS(X, SUBC, XLEU, XGTU) TESTS(X, SUBC, XLES, XGTS) \
	PLAIN(X, RSUB) JUMP(X, RSUB, TRUE) PLAIN(X, RSUBC) \
	COMMON(X, AND) SETS(X, AND, Z, NZ) COMMON(X, OR) SETS(X, OR, Z, NZ) \
	JUMPS(X, OR, PL, MI) COMMON(X, XOR) SETS(X, XOR, Z, NZ) \
	PLAIN(X, NAND) PLAIN(X, ANDN) PLAIN(X, NOR) PLAIN(X, ORN) PLAIN(X, NXOR) \
	PLAIN(X, HASH) PLAIN(X, CMPB4) \
	COMMON(X, LSL) JUMPS(X, LSL, SH32, NSH32) COMMON(X, LSR) JUMPS(X, LSR, SH32, NSH32) \
	COMMON(X, ASR) JUMPS(X, ASR, SH32, NSH32) PLAIN(X, ROL) PLAIN(X, ROR) \
	PLAIN(X, LSL1) PLAIN(X, LSLX) PLAIN(X, LSL1X) PLAIN(X, LSR1) PLAIN(X, LSRX) \
	PLAIN(X, LSR1X) PLAIN(X, LSL_ADD) JUMP(X, LSL_ADD, TRUE) PLAIN(X, LSL_SUB) \
	PLAIN(X, LSR_ADD) PLAIN(X, ROL_ADD) \
	PLAIN(X, CLZ) JUMPS(X, CLZ, MAX, NMAX) PLAIN(X, CLO) JUMPS(X, CLO, Z, NZ) \
	PLAIN(X, CLS) PLAIN(X, CAO) PLAIN(X, SATS) \
	PLAIN(X, EXTUB) PLAIN(X, EXTUH) PLAIN(X, EXTSB) PLAIN(X, EXTSH) \
	PLAIN(X, MUL_UL_UL) JUMPS(X, MUL_UL_UL, SMALL, LARGE) PLAIN(X, MUL_UL_UH) \
	PLAIN(X, MUL_UH_UL) PLAIN(X, MUL_UH_UH) PLAIN(X, MUL_SL_UL) PLAIN(X, MUL_SL_UH) \
	PLAIN(X, MUL_SH_UL) PLAIN(X, MUL_SH_UH) PLAIN(X, MUL_SL_SL) PLAIN(X, MUL_SL_SH) \
	PLAIN(X, MUL_SH_SL) PLAIN(X, MUL_SH_SH) \
	X(MUL_STEP, PAIR, NONE, FALSE) X(MUL_STEP, PAIR, JUMP, Z) X(DIV_STEP, PAIR, NONE, FALSE) \
	X(MOVD, PAIR, NONE, FALSE) X(MOVD, PAIR, JUMP, TRUE) X(SWAPD, PAIR, NONE, FALSE) \
	PLAIN(X, LBU) PLAIN(X, LBS) PLAIN(X, LHU) PLAIN(X, LHS) WIDE(X, LW) \
	X(LBU, PAIR_UNSIGNED, NONE, FALSE) X(LD, PAIR, NONE, FALSE) \
	PLAIN(X, SB) PLAIN(X, SH) PLAIN(X, SW) PLAIN(X, SD) PLAIN(X, SD_ID) \
	PLAIN(X, CALL) JUMP(X, ACQUIRE, NZ) JUMP(X, RELEASE, NZ)

#define FORM(opcode, destination, action, condition) \
	{ DPU_OP_##opcode, DPU_DEST_##destination, DPU_ACTION_##action, DPU_CC_##condition }

#define DEFINE_HANDLER(o, d, a, c) \
	static enum dpu_outcome run_##o##_##d##_##a##_##c( \
		const struct dpu_op *op, struct dpu_thread *thread, struct dpu_core *core, \
		intptr_t deadline, u32 result, u32 carry) \
	{ \
		struct run run = { op, thread, core, deadline, { result, carry } }; \
		struct form form = FORM(o, d, a, c); \
\
		return run_form(run, form); \
	}

#define HANDLER_ROW(o, d, a, c) { FORM(o, d, a, c), run_##o##_##d##_##a##_##c },

FORMS(DEFINE_HANDLER)

static const struct {
	struct form form;
	dpu_handler *run;
} handlers[] = { FORMS(HANDLER_ROW) };
/* clang-format on */

static dpu_handler *handler_for(struct form form)
{
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++) {
		if (!memcmp(&handlers[i].form, &form, sizeof(form)))
			return handlers[i].run;
	}
	return leave;
}

static struct form form_of(const struct dpu_instruction *insn)
{
	struct form form = { insn->opcode, insn->destination, insn->action, insn->condition };

	if (insn->destination == DPU_DEST_NONE)
		form.destination = DPU_DEST_REGISTER;
	if (insn->action == DPU_ACTION_JUMP && insn->condition == DPU_CC_FALSE)
		form.action = DPU_ACTION_NONE;
	/* That handler stores a sign-extended 32-bit value, whatever it is ORed with. */
	if (insn->opcode == DPU_OP_SD && insn->rb == DPU_REG_IMMEDIATE)
		form.opcode = DPU_OP_SD_ID;
	return form;
}

/* The chip has no 32-bit multiplier, so programs call a run of one mul_step for each bit. */
static bool starts_multiplication(const struct dpu_code *code, u32 pc)
{
	const struct dpu_instruction *first = &code->decoded[pc].insn;

	for (u32 step = 0; step < MUL_STEPS; step++) {
		const struct dpu_instruction *insn = &code->decoded[pc + step].insn;

		if (insn->opcode != DPU_OP_MUL_STEP || insn->shift != step ||
		    insn->condition != DPU_CC_Z || insn->target != first->target ||
		    insn->ra != first->ra || insn->rb != first->rc || insn->rc != first->rc)
			return false;
	}
	return first->ra / 2 != first->rc / 2 && pc + MUL_STEPS < code->length;
}

static struct dpu_op translate(const struct dpu_code *code, u32 pc)
{
	const struct dpu_instruction *insn = &code->decoded[pc].insn;
	bool is_acquire = insn->opcode == DPU_OP_ACQUIRE;
	u32 target = insn->action == DPU_ACTION_JUMP ? insn->target & DPU_PC_MASK : 0;
	struct dpu_op op = {
		.run = leave,
		.pc = pc,
		.immediate = insn->rb == DPU_REG_IMMEDIATE ? insn->immediate : 0,
		.rc = insn->destination == DPU_DEST_NONE ? DPU_REG_DISCARD : insn->rc,
		.ra = insn->ra,
		.rb = insn->opcode == DPU_OP_SD_ID ? DPU_REG_ID : insn->rb,
		.shift = insn->shift,
	};

	/* The handler of acquire takes it to be a spin, and no other handler can end one. */
	if (insn->bounded || insn->big_endian || target >= code->length ||
	    code->decoded[pc].spins != is_acquire || (code->can_wrap && pc + 1 == code->length))
		return op;

	op.run = starts_multiplication(code, pc) ? multiply : handler_for(form_of(insn));
	if (insn->action == DPU_ACTION_JUMP)
		op.target = &code->ops[target];
	else
		op.offset = insn->offset;
	return op;
}

void dpu_translate(struct dpu_code *code)
{
	for (u32 pc = 0; pc <= code->length; pc++)
		code->ops[pc] = translate(code, pc);
}

enum dpu_outcome dpu_threaded_run(struct dpu_core *core, struct dpu_thread *thread)
{
	struct run run = { .thread = thread, .core = core, .flags = thread->flags };

	if (thread->pc >= core->code->length)
		return DPU_WENT_ON;
	run.op = &core->code->ops[thread->pc];
	run.deadline = (intptr_t)run.op + core->turn_left * (intptr_t)sizeof(*run.op);
	return go_to(run, run.op);
}

bool dpu_threaded_step(struct dpu_core *core, struct dpu_thread *thread)
{
	/* Whether it goes on or jumps, a copy of the instruction is followed by an exit. */
	struct run run = { NULL, thread, core, INTPTR_MIN / 2, thread->flags };
	struct dpu_op ops[2];

	if (thread->pc >= core->code->length || core->code->ops[thread->pc].run == multiply)
		return false;
	ops[0] = core->code->ops[thread->pc];
	ops[1].run = end_turn;
	ops[1].pc = thread->pc + 1;
	return go_to(run, ops) != DPU_WENT_ON;
}
