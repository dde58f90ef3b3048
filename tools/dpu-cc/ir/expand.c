// SPDX-License-Identifier: MIT
/* Intrinsics for which the DPU has no instruction, written out for integers of any width. */
#include "tools/dpu-cc/ir/ir.h"

/* The bits of llvm.is.fpclass's mask, after the two for NaNs, run from -infinity to +infinity. */
#define CLASS_NEGATIVE_ZERO 5
#define CLASS_POSITIVE_ZERO 6

/* @x and @y are the first arguments, and @type and @bits those of @x. */
struct expansion {
	LLVMBuilderRef builder;
	LLVMValueRef call, x, y;
	LLVMTypeRef type;
	unsigned int bits;
};

static LLVMValueRef constant(const struct expansion *e, s64 number)
{
	return LLVMConstInt(e->type, number, true);
}

static LLVMValueRef apply(const struct expansion *e, LLVMOpcode op, LLVMValueRef a, LLVMValueRef b)
{
	return LLVMBuildBinOp(e->builder, op, a, b, "");
}

static LLVMValueRef test(const struct expansion *e, LLVMIntPredicate predicate, LLVMValueRef a,
			 LLVMValueRef b)
{
	return LLVMBuildICmp(e->builder, predicate, a, b, "");
}

static LLVMValueRef choose(const struct expansion *e, LLVMValueRef condition, LLVMValueRef a,
			   LLVMValueRef b)
{
	return LLVMBuildSelect(e->builder, condition, a, b, "");
}

static LLVMValueRef resize(const struct expansion *e, LLVMValueRef value, LLVMTypeRef type,
			   bool is_signed)
{
	return LLVMBuildIntCast2(e->builder, value, type, is_signed, "");
}

static LLVMValueRef sign_bit(const struct expansion *e)
{
	return apply(e, LLVMShl, constant(e, 1), constant(e, e->bits - 1));
}

static LLVMValueRef extreme(struct expansion *e, int predicate)
{
	return choose(e, test(e, predicate, e->x, e->y), e->x, e->y);
}

static LLVMValueRef absolute(struct expansion *e, int unused G_GNUC_UNUSED)
{
	return choose(e, test(e, LLVMIntSLT, e->x, constant(e, 0)),
		      apply(e, LLVMSub, constant(e, 0), e->x), e->x);
}

static LLVMValueRef three_way(struct expansion *e, int greater)
{
	LLVMTypeRef type = LLVMTypeOf(e->call);

	return apply(e, LLVMSub, resize(e, test(e, greater, e->x, e->y), type, false),
		     resize(e, test(e, greater, e->y, e->x), type, false));
}

static LLVMValueRef funnel_shift(struct expansion *e, int is_left)
{
	LLVMValueRef count = LLVMGetOperand(e->call, 2), one = constant(e, 1), rest;

	/* The selector has an instruction for this. */
	if (e->x == e->y && e->bits == WORD_BITS)
		return NULL;
	count = apply(e, LLVMURem, count, constant(e, e->bits));
	rest = apply(e, LLVMSub, constant(e, e->bits - 1), count);
	if (is_left)
		return apply(e, LLVMOr, apply(e, LLVMShl, e->x, count),
			     apply(e, LLVMLShr, apply(e, LLVMLShr, e->y, one), rest));
	return apply(e, LLVMOr, apply(e, LLVMLShr, e->y, count),
		     apply(e, LLVMShl, apply(e, LLVMShl, e->x, one), rest));
}

/* Reverses the order of the groups of @unit bits, by exchanging ever larger neighbours. */
static LLVMValueRef reverse(struct expansion *e, int unit)
{
	unsigned int bits = 1U << g_bit_storage(e->bits - 1);
	LLVMTypeRef type = LLVMIntType(bits);
	LLVMValueRef value = resize(e, e->x, type, false), mask = LLVMConstAllOnes(type);

	for (unsigned int step = bits / 2; step >= (unsigned int)unit; step /= 2) {
		LLVMValueRef count = LLVMConstInt(type, step, false);

		mask = apply(e, LLVMXor, mask, apply(e, LLVMShl, mask, count));
		value = apply(e, LLVMOr, apply(e, LLVMShl, apply(e, LLVMAnd, value, mask), count),
			      apply(e, LLVMAnd, apply(e, LLVMLShr, value, count), mask));
	}
	value = apply(e, LLVMLShr, value, LLVMConstInt(type, bits - e->bits, false));
	return resize(e, value, e->type, false);
}

static LLVMValueRef overflows(struct expansion *e, LLVMOpcode op, bool is_signed,
			      LLVMValueRef *result)
{
	LLVMTypeRef wide = LLVMIntType(2 * e->bits);
	LLVMValueRef exact;

	if (op == LLVMMul) {
		exact = apply(e, op, resize(e, e->x, wide, is_signed),
			      resize(e, e->y, wide, is_signed));
		*result = resize(e, exact, e->type, false);
		return test(e, LLVMIntNE, exact, resize(e, *result, wide, is_signed));
	}
	*result = apply(e, op, e->x, e->y);
	if (!is_signed)
		return test(e, LLVMIntULT, op == LLVMAdd ? *result : e->x, e->y);
	return apply(e, LLVMXor, test(e, op == LLVMAdd ? LLVMIntSLT : LLVMIntSGT, *result, e->x),
		     test(e, LLVMIntSLT, e->y, constant(e, 0)));
}

/* Here and below, a negative @op stands for the signed operation. */
static LLVMValueRef with_overflow(struct expansion *e, int op)
{
	LLVMValueRef result, flag = overflows(e, ABS(op), op < 0, &result);
	LLVMValueRef both = LLVMGetUndef(LLVMTypeOf(e->call));

	both = LLVMBuildInsertValue(e->builder, both, result, 0, "");
	return LLVMBuildInsertValue(e->builder, both, flag, 1, "");
}

static LLVMValueRef saturate(struct expansion *e, int op)
{
	LLVMValueRef result, flag = overflows(e, ABS(op), op < 0, &result);
	LLVMValueRef limit = constant(e, op == LLVMAdd ? -1 : 0);

	if (op < 0)
		limit = apply(e, LLVMXor, apply(e, LLVMAShr, result, constant(e, e->bits - 1)),
			      sign_bit(e));
	return choose(e, flag, limit, result);
}

static LLVMValueRef bits_of(struct expansion *e, LLVMValueRef real)
{
	e->type = LLVMIntType(e->bits);
	return LLVMBuildBitCast(e->builder, real, e->type, "");
}

static LLVMValueRef magnitude_of(struct expansion *e, LLVMValueRef real)
{
	LLVMValueRef bits = bits_of(e, real);

	return apply(e, LLVMAnd, bits, LLVMBuildNot(e->builder, sign_bit(e), ""));
}

static LLVMValueRef set_sign(struct expansion *e, int is_copied)
{
	LLVMValueRef bits = magnitude_of(e, e->x);

	if (is_copied)
		bits = apply(e, LLVMOr, bits, apply(e, LLVMAnd, bits_of(e, e->y), sign_bit(e)));
	return LLVMBuildBitCast(e->builder, bits, LLVMTypeOf(e->x), "");
}

static LLVMValueRef real_extreme(struct expansion *e, int predicate)
{
	LLVMValueRef is_nan = LLVMBuildFCmp(e->builder, LLVMRealUNO, e->y, e->y, "");
	LLVMValueRef wins = LLVMBuildFCmp(e->builder, predicate, e->x, e->y, "");

	return choose(e, apply(e, LLVMOr, is_nan, wins), e->x, e->y);
}

static LLVMValueRef multiply_add(struct expansion *e, int unused G_GNUC_UNUSED)
{
	return apply(e, LLVMFAdd, apply(e, LLVMFMul, e->x, e->y), LLVMGetOperand(e->call, 2));
}

static LLVMValueRef is_in_class(struct expansion *e, int unused G_GNUC_UNUSED)
{
	u64 sign = BIT_ULL(e->bits - 1), normal = BIT_ULL(e->bits == 64 ? 52 : 23);
	u64 infinity = sign - normal, mask = LLVMConstIntGetZExtValue(e->y);
	/* Where each class starts: zero, subnormal, normal, infinite, and the two of NaNs. */
	u64 starts[] = { 0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign };
	LLVMValueRef bits = bits_of(e, e->x), magnitude = magnitude_of(e, e->x);
	LLVMValueRef found = LLVMConstNull(LLVMInt1Type());

	for (unsigned int i = 0; i + 1 < ARRAY_SIZE(starts); i++) {
		bool positive = mask >> (i < 4 ? CLASS_POSITIVE_ZERO + i : i - 4) & 1;
		bool negative = mask >> (i < 4 ? CLASS_NEGATIVE_ZERO - i : i - 4) & 1;
		LLVMValueRef distance;

		if (!positive && !negative)
			continue;
		distance = apply(e, LLVMSub, positive && negative ? magnitude : bits,
				 constant(e, starts[i] | (positive ? 0 : sign)));
		found = apply(e, LLVMOr, found,
			      test(e, LLVMIntULT, distance,
				   constant(e, starts[i + 1] - starts[i])));
	}
	return found;
}

/* What the optimiser has not settled is unknown. */
static LLVMValueRef unknown(struct expansion *e, int is_size)
{
	return LLVMConstInt(LLVMTypeOf(e->call), is_size && LLVMIsNull(e->y) ? -1 : 0, true);
}

static const struct {
	const char *name;
	LLVMValueRef (*expand)(struct expansion *e, int variant);
	int variant;
} expanders[] = {
	{ "smin", extreme, LLVMIntSLT },
	{ "smax", extreme, LLVMIntSGT },
	{ "umin", extreme, LLVMIntULT },
	{ "umax", extreme, LLVMIntUGT },
	{ "abs", absolute, 0 },
	{ "scmp", three_way, LLVMIntSGT },
	{ "ucmp", three_way, LLVMIntUGT },
	{ "fshl", funnel_shift, true },
	{ "fshr", funnel_shift, false },
	{ "bswap", reverse, 8 },
	{ "bitreverse", reverse, 1 },
	{ "uadd.with.overflow", with_overflow, LLVMAdd },
	{ "usub.with.overflow", with_overflow, LLVMSub },
	{ "umul.with.overflow", with_overflow, LLVMMul },
	{ "sadd.with.overflow", with_overflow, -LLVMAdd },
	{ "ssub.with.overflow", with_overflow, -LLVMSub },
	{ "smul.with.overflow", with_overflow, -LLVMMul },
	{ "uadd.sat", saturate, LLVMAdd },
	{ "usub.sat", saturate, LLVMSub },
	{ "sadd.sat", saturate, -LLVMAdd },
	{ "ssub.sat", saturate, -LLVMSub },
	{ "fabs", set_sign, false },
	{ "copysign", set_sign, true },
	{ "minnum", real_extreme, LLVMRealOLT },
	{ "maxnum", real_extreme, LLVMRealOGT },
	{ "fmuladd", multiply_add, 0 },
	{ "is.fpclass", is_in_class, 0 },
	{ "is.constant", unknown, false },
	{ "objectsize", unknown, true },
};

static void expand(LLVMBuilderRef builder, LLVMValueRef call)
{
	for (size_t i = 0; i < ARRAY_SIZE(expanders); i++) {
		struct expansion e = { .builder = builder, .call = call };
		LLVMValueRef result;

		if (!ir_is_intrinsic(call, expanders[i].name))
			continue;
		e.x = LLVMGetOperand(call, 0);
		e.y = LLVMGetOperand(call, 1);
		e.type = LLVMTypeOf(e.x);
		e.bits = ir_bits(e.type);
		LLVMPositionBuilderBefore(builder, call);
		result = e.bits ? expanders[i].expand(&e, expanders[i].variant) : NULL;
		if (result) {
			LLVMReplaceAllUsesWith(call, result);
			LLVMInstructionEraseFromParent(call);
		}
		return;
	}
}

void ir_expand_intrinsics(LLVMValueRef function)
{
	LLVMBuilderRef builder = LLVMCreateBuilder();

	for_each_block(block, function) {
		for (LLVMValueRef at = LLVMGetFirstInstruction(block), next; at; at = next) {
			next = LLVMGetNextInstruction(at);
			if (LLVMIsAIntrinsicInst(at))
				expand(builder, at);
		}
	}
	LLVMDisposeBuilder(builder);
}
