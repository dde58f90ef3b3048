// SPDX-License-Identifier: MIT
/* Floating point, as calls to the runtime. The functions have the names that libgcc gives them. */
/* checkpatch-ignore: LINE_SPACING, which misreads g_auto declarations */
#include "tools/dpu-cc/select/select.h"

/* The letter for a float or an int, and for a double or a long. */
static char mode_of(unsigned int bits)
{
	return bits > WORD_BITS ? 'd' : 's';
}

static struct value call_on_both(struct selector *s, LLVMValueRef operation, const char *stem,
				 char digit, unsigned int result_bits)
{
	struct value both[] = { operand_of(s, operation, 0), operand_of(s, operation, 1) };
	g_autofree char *name = g_strdup_printf("__%s%cf%c", stem, mode_of(both->bits), digit);

	return call_runtime(s, name, result_bits, both, 2);
}

/* "le" and "ge" return the sign of the difference. For a NaN, "le" gives 1 and "ge" -1. */
static struct operand compare_by(struct selector *s, LLVMValueRef operation, const char *stem,
				 enum dpu_condition condition)
{
	struct value sign = call_on_both(s, operation, stem, '2', WORD_BITS);

	return truth_of(s, test_word(condition, sign.words[0], number(0)));
}

static struct operand compare(struct selector *s, LLVMValueRef operation)
{
	static const struct {
		const char *stem;
		enum dpu_condition condition;
	} ways[] = {
		[LLVMRealOEQ] = { "le", DPU_CC_Z },    [LLVMRealUNE] = { "le", DPU_CC_NZ },
		[LLVMRealOLT] = { "le", DPU_CC_LTS },  [LLVMRealUGE] = { "le", DPU_CC_GES },
		[LLVMRealOLE] = { "le", DPU_CC_LES },  [LLVMRealUGT] = { "le", DPU_CC_GTS },
		[LLVMRealOGT] = { "ge", DPU_CC_GTS },  [LLVMRealULE] = { "ge", DPU_CC_LES },
		[LLVMRealOGE] = { "ge", DPU_CC_GES },  [LLVMRealULT] = { "ge", DPU_CC_LTS },
		[LLVMRealORD] = { "unord", DPU_CC_Z }, [LLVMRealUNO] = { "unord", DPU_CC_NZ },
	};
	LLVMRealPredicate predicate = LLVMGetFCmpPredicate(operation);
	struct operand equal;

	if (predicate == LLVMRealPredicateFalse || predicate == LLVMRealPredicateTrue)
		return number(predicate == LLVMRealPredicateTrue);
	if (predicate != LLVMRealUEQ && predicate != LLVMRealONE)
		return compare_by(s, operation, ways[predicate].stem, ways[predicate].condition);
	equal = compare_by(s, operation, "le", DPU_CC_Z);
	equal = compute(s, DPU_OP_OR, equal, compare_by(s, operation, "unord", DPU_CC_NZ));
	return compute(s, DPU_OP_XOR, equal, number(predicate == LLVMRealONE));
}

static struct value convert(struct selector *s, LLVMValueRef operation, unsigned int bits)
{
	struct value source = operand_of(s, operation, 0);
	char from = mode_of(source.bits), to = mode_of(bits);
	LLVMOpcode op = ir_opcode(operation);
	g_autofree char *name = NULL;

	if (MAX(bits, source.bits) > 64)
		unsupported(s,
			    "converting an integer of more than 64 bits to or from floating point");
	if (op == LLVMFPToSI || op == LLVMFPToUI) {
		name = g_strdup_printf("__fix%s%cf%ci", op == LLVMFPToUI ? "uns" : "", from, to);
	} else if (op == LLVMSIToFP || op == LLVMUIToFP) {
		name = g_strdup_printf("__float%s%ci%cf", op == LLVMUIToFP ? "un" : "", from, to);
		source = resize(s, source, source.bits, op == LLVMSIToFP);
	} else {
		name = g_strdup(op == LLVMFPExt ? "__extendsfdf2" : "__truncdfsf2");
	}
	return call_runtime(s, name, bits, &source, 1);
}

struct value select_real(struct selector *s, LLVMValueRef operation)
{
	unsigned int bits = ir_bits(LLVMTypeOf(operation));
	struct value result = value_new(bits);

	switch (ir_opcode(operation)) {
	case LLVMFAdd:
		return call_on_both(s, operation, "add", '3', bits);
	case LLVMFSub:
		return call_on_both(s, operation, "sub", '3', bits);
	case LLVMFMul:
		return call_on_both(s, operation, "mul", '3', bits);
	case LLVMFDiv:
		return call_on_both(s, operation, "div", '3', bits);
	case LLVMFRem:
		unsupported(s, "fmod()");
	case LLVMFNeg:
		result.words[result.nr_words - 1] = number(INT32_MIN);
		return bitwise(s, DPU_OP_XOR, operand_of(s, operation, 0), result);
	case LLVMFCmp:
		result.words[0] = compare(s, operation);
		return result;
	default:
		return convert(s, operation, bits);
	}
}
