// SPDX-License-Identifier: MIT
/*
 * Threaded code, in which leads run: a small handler for each common form, which ends by jumping to
 * the next one. It stops before anything that another thread could see, and before a fault.
 */
#include "model/core/ahead.h"
#include "model/core/code.h"
#include "model/core/memory.h"

#define MUL_STEPS 32
/* One subtraction counts both: an instruction costs this for each of its slots, and 1 more. */
#define SLOT_COST 0x10000
#define PLAIN_COST (SLOT_COST + 1)

/* The arguments of a handler. It is never in memory: all that takes it is inlined. */
struct run {
	const struct dpu_op *op;
	struct dpu_thread *thread;
	struct dpu_ahead *ahead;
	s32 allowance;
	struct dpu_flags flags;
};

/* What one handler is for. */
struct form {
	u8 opcode;
	u8 destination;
	u8 action;
	u8 condition;
};

static __always_inline struct run run_of(const struct dpu_op *op, struct dpu_thread *thread,
					 struct dpu_ahead *ahead, s32 allowance, u32 result,
					 u32 carry)
{
	struct run run = { .op = op, .thread = thread, .ahead = ahead, .allowance = allowance };

	run.flags.result = result;
	run.flags.carry = carry;
	return run;
}

/* Defines a handler, whose body gets the arguments as `run`. */
#define HANDLER(name)                                                                         \
	static __always_inline s32 name##_body(struct run run);                               \
	static __attribute__((__noinline__)) s32 name(const struct dpu_op *op,                \
						      struct dpu_thread *thread,              \
						      struct dpu_ahead *ahead, s32 allowance, \
						      u32 result, u32 carry)                  \
	{                                                                                     \
		return name##_body(run_of(op, thread, ahead, allowance, result, carry));      \
	}                                                                                     \
	static __always_inline s32 name##_body(struct run run)

static __always_inline s32 hand_to(dpu_handler *handler, struct run run)
{
	return handler(run.op, run.thread, run.ahead, run.allowance, run.flags.result,
		       run.flags.carry);
}

/* Ends the lead before @run.op. */
HANDLER(leave)
{
	run.thread->flags = run.flags;
	run.thread->pc = run.op->pc;
	return run.allowance;
}

static __always_inline s32 go_to(struct run run, const struct dpu_op *next, s32 cost)
{
	run.op = next;
	run.allowance -= cost;
	if (__builtin_expect(run.allowance < 0, 0))
		return hand_to(leave, run);
	return hand_to(next->run, run);
}

static __always_inline u32 operand_b(struct run run)
{
	return run.thread->r[run.op->rb] | run.op->immediate;
}

static const struct dpu_instruction *instruction_of(struct run run)
{
	return &run.ahead->core->code->decoded[run.op->pc].insn;
}

static __always_inline s32 run_computation(struct run run, struct form form)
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
		return go_to(run, op->target, op->cost);
	return go_to(run, op + 1, op->cost);
}

/* Tries to get the claims that a load or store lacks, and then tries that again. */
HANDLER(claim)
{
	const struct dpu_instruction *insn = instruction_of(run);
	u32 address = access_address(run.thread, insn), end = address + access_size(insn->opcode);

	for (u32 word = address / DPU_WORD_SIZE; word * DPU_WORD_SIZE < end; word++) {
		if (!dpu_try_claim(run.ahead, run.thread->id, word, is_store(insn->opcode)))
			return hand_to(leave, run);
	}
	return hand_to(run.op->run, run);
}

static __always_inline bool has_claim(const struct dpu_ahead *ahead, size_t word, bool writes)
{
	return writes ? ahead->claims[word] == ahead->writable :
			ahead->readable >> ahead->claims[word] & 1;
}

static __always_inline void log_words(struct dpu_ahead *ahead, size_t word, size_t count)
{
	struct dpu_undo *undo = ahead->log_end;
	const u8 *wram = ahead->wram;

	ahead->log_end = undo + count;
	for (size_t i = 0; i < count; i++) {
		undo[i].word = word + i;
		memcpy(&undo[i].value, wram + (word + i) * DPU_WORD_SIZE, DPU_WORD_SIZE);
	}
}

static __always_inline s32 run_access(struct run run, struct form form)
{
	const struct dpu_op *op = run.op;
	struct dpu_ahead *ahead = run.ahead;
	u32 *r = run.thread->r;
	u32 address = r[op->ra] + op->offset, size = access_size(form.opcode);
	size_t word = address / DPU_WORD_SIZE, nr_words = DIV_ROUND_UP(size, DPU_WORD_SIZE);
	bool writes = is_store(form.opcode);
	u64 item = 0;

	if (__builtin_expect(word >= ahead->nr_words || address & (size - 1), 0))
		return hand_to(leave, run);
	if (__builtin_expect(!has_claim(ahead, word, writes) ||
				     !has_claim(ahead, word + nr_words - 1, writes),
			     0))
		return hand_to(claim, run);
	if (writes) {
		item = form.opcode == DPU_OP_SD ? read_pair(&r[op->rb]) : (u64)(s32)operand_b(run);
		log_words(ahead, word, nr_words);
		memcpy(ahead->wram + address, &item, size);
	} else {
		memcpy(&item, ahead->wram + address, size);
		write_loaded(&r[op->rc], form.opcode, form.destination, item);
	}
	return go_to(run, op + 1, PLAIN_COST);
}

static __always_inline s32 run_form(struct run run, struct form form)
{
	return form.opcode <= DPU_OP_SWAPD ? run_computation(run, form) : run_access(run, form);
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

HANDLER(run_rare_form)
{
	return run_form(run, form_of(instruction_of(run)));
}

HANDLER(run_nothing)
{
	return go_to(run, run.op + 1, PLAIN_COST);
}

HANDLER(call_fixed)
{
	run.thread->r[run.op->rc] = run.op->pc + 1;
	return go_to(run, run.op->target, PLAIN_COST);
}

HANDLER(call_computed)
{
	const struct dpu_code *code = run.ahead->core->code;
	u32 pc = (run.thread->r[run.op->ra] + operand_b(run)) & DPU_PC_MASK;

	if (pc >= code->length)
		return hand_to(leave, run);
	run.thread->r[run.op->rc] = run.op->pc + 1;
	return go_to(run, &code->ops[pc], run.op->cost);
}

/* All the steps of a multiplication, up to the one that finds no bit left and jumps out. */
HANDLER(multiply)
{
	u32 *pair = &run.thread->r[run.op->rc];
	s32 cost = (MUL_STEPS - leading_zeros(pair[0] | 1)) * PLAIN_COST;

	if (run.allowance < cost)
		return hand_to(run_rare_form, run);
	run.flags.result = 0;
	pair[1] += pair[0] * run.thread->r[run.op->ra];
	pair[0] = 0;
	return go_to(run, run.op->target, cost);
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
	PLAIN(X, SB) PLAIN(X, SH) PLAIN(X, SW) PLAIN(X, SD) PLAIN(X, SD_ID)

#define FORM(opcode, destination, action, condition) \
	{ DPU_OP_##opcode, DPU_DEST_##destination, DPU_ACTION_##action, DPU_CC_##condition }

#define DEFINE_HANDLER(o, d, a, c) \
	HANDLER(run_##o##_##d##_##a##_##c) \
	{ \
		return run_form(run, (struct form)FORM(o, d, a, c)); \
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
	return run_rare_form;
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

static bool calls_fixed_target(const struct dpu_instruction *insn)
{
	return insn->opcode == DPU_OP_CALL && insn->ra == DPU_REG_ZERO &&
	       insn->rb == DPU_REG_IMMEDIATE;
}

static dpu_handler *handler_at(const struct dpu_code *code, u32 pc)
{
	const struct dpu_instruction *insn = &code->decoded[pc].insn;

	if (insn->bounded || insn->big_endian || (code->can_wrap && pc + 1 == code->length))
		return leave;
	switch (insn->opcode) {
	case DPU_OP_ADD ... DPU_OP_SD_ID:
		return starts_multiplication(code, pc) ? multiply : handler_for(form_of(insn));
	case DPU_OP_CALL:
		return calls_fixed_target(insn) ? call_fixed : call_computed;
	case DPU_OP_NOP:
	case DPU_OP_TELL:
		return run_nothing;
	default:
		return leave;
	}
}

static struct dpu_op translate(const struct dpu_code *code, u32 pc)
{
	const struct dpu_instruction *insn = &code->decoded[pc].insn;
	bool stores_id = insn->opcode >= DPU_OP_SB_ID && insn->opcode <= DPU_OP_SD_ID;
	u32 target = (calls_fixed_target(insn) ? insn->immediate : insn->target) & DPU_PC_MASK;
	struct dpu_op op = {
		.run = handler_at(code, pc),
		.immediate = insn->rb == DPU_REG_IMMEDIATE ? insn->immediate : 0,
		.cost = code->decoded[pc].slots * SLOT_COST + 1,
		.pc = pc,
		.rc = insn->destination == DPU_DEST_NONE ? DPU_REG_DISCARD : insn->rc,
		.ra = insn->ra,
		.rb = stores_id ? DPU_REG_ID : insn->rb,
		.shift = insn->shift,
	};

	if (insn->action != DPU_ACTION_JUMP && !calls_fixed_target(insn))
		op.offset = insn->offset;
	else if (target < code->length)
		op.target = &code->ops[target];
	else
		op.run = leave;
	return op;
}

void dpu_translate(struct dpu_code *code)
{
	for (u32 pc = 0; pc <= code->length; pc++)
		code->ops[pc] = translate(code, pc);
}

struct dpu_progress dpu_threaded_run(struct dpu_ahead *ahead, struct dpu_thread *thread, u32 slots)
{
	const struct dpu_code *code = ahead->core->code;
	struct run run = { NULL, thread, ahead, slots * SLOT_COST - 1, thread->flags };
	u32 spent;

	if (thread->pc >= code->length)
		return (struct dpu_progress){};
	run.op = &code->ops[thread->pc];
	spent = run.allowance - hand_to(run.op->run, run);
	return (struct dpu_progress){ spent % SLOT_COST, spent / SLOT_COST };
}
