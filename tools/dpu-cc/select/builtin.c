// SPDX-License-Identifier: MIT
/* Calls that become instructions: the DPU's built-ins, and LLVM's intrinsics. */
#include "tools/dpu-cc/runtime/include/dpufault.h"
#include "tools/dpu-cc/select/select.h"

static bool is_any_of(LLVMValueRef call, const char *const *names)
{
	while (*names && !ir_is_intrinsic(call, *names))
		names++;
	return *names;
}

#define IS(...) is_any_of(call, (const char *const[]){ __VA_ARGS__, NULL })

static struct address argument_address(struct selector *s, LLVMValueRef call, unsigned int index)
{
	return address_of(s, LLVMGetOperand(call, index), ir_argument_alignment(call, index));
}

static bool select_statement(struct selector *s, LLVMValueRef call)
{
	if (IS("memcpy", "memmove"))
		copy_memory(s, argument_address(s, call, 0), argument_address(s, call, 1),
			    word_of(s, call, 2), IS("memmove"));
	else if (IS("memset"))
		fill_memory(s, argument_address(s, call, 0), word_of(s, call, 1),
			    word_of(s, call, 2));
	else if (IS("va_start"))
		store_scalar(s, address_of(s, LLVMGetOperand(call, 0), 4), word_value(s->variadic));
	else if (IS("va_copy"))
		copy_memory(s, address_of(s, LLVMGetOperand(call, 0), 4),
			    address_of(s, LLVMGetOperand(call, 1), 4), number(4), false);
	else if (IS("stackrestore"))
		copy_to(s, REG_STACK, word_of(s, call, 0));
	else if (IS("trap", "ubsantrap"))
		emit_fault(s, __FAULT_HALT__);
	else if (IS("debugtrap"))
		emit_fault(s, 0);
	else
		return IS("lifetime", "assume", "va_end", "prefetch", "sideeffect", "donothing",
			  "experimental.noalias.scope.decl", "var.annotation");
	return true;
}

static struct value count_trailing_zeros(struct selector *s, struct value value)
{
	struct value ones = constant_value(value.bits, -1);

	return count_bits(s, DPU_OP_CAO,
			  bitwise(s, DPU_OP_AND, bitwise(s, DPU_OP_XOR, value, ones),
				  add_values(s, value, ones, false)));
}

static struct value select_expression(struct selector *s, LLVMValueRef call)
{
	const char *name = ir_callee_name(call) + strlen("llvm.");

	if (IS("ctlz", "ctpop"))
		return count_bits(s, IS("ctlz") ? DPU_OP_CLZ : DPU_OP_CAO, operand_of(s, call, 0));
	if (IS("cttz"))
		return count_trailing_zeros(s, operand_of(s, call, 0));
	/* All but the rotations of a word have been expanded. */
	if (IS("fshl", "fshr"))
		return word_value(compute(s, IS("fshl") ? DPU_OP_ROL : DPU_OP_ROR,
					  word_of(s, call, 0), word_of(s, call, 2)));
	if (IS("ptrmask"))
		return word_value(compute(s, DPU_OP_AND, word_of(s, call, 0), word_of(s, call, 1)));
	if (IS("stacksave"))
		return word_value(copy_of(s, REG_STACK));
	if (IS("expect", "annotation", "ptr.annotation", "threadlocal.address"))
		return operand_of(s, call, 0);
	unsupported(s,
		    g_strdup_printf("the built-in function '%.*s'", (int)strcspn(name, "."), name));
}

bool select_builtin(struct selector *s, LLVMValueRef call, struct value *result)
{
	const char *name = ir_callee_name(call);

	*result = value_new(0);
	if (!strcmp(name, "__builtin_dpu_tid"))
		*result = word_value(in_reg(DPU_REG_ID));
	else if (!strcmp(name, "__builtin_dpu_ldma") || !strcmp(name, "__builtin_dpu_sdma"))
		emit_dma(s, g_str_has_suffix(name, "ldma") ? DPU_OP_LDMA : DPU_OP_SDMA,
			 word_of(s, call, 0), word_of(s, call, 1), word_of(s, call, 2));
	else if (!g_str_has_prefix(name, "llvm."))
		return false;
	else if (!select_statement(s, call))
		*result = select_expression(s, call);
	return true;
}
