// SPDX-License-Identifier: MIT
/* The words that stand for LLVM's values. */
#include "tools/dpu-cc/select/select.h"

static struct value zeros(unsigned int nr_words, unsigned int bits)
{
	return (struct value){ g_new0(struct operand, MAX(nr_words, 1)), nr_words, bits };
}

struct value value_new(unsigned int bits)
{
	return zeros(words_for(bits), bits);
}

struct value value_for(LLVMTypeRef type)
{
	return zeros(ir_nr_words(type), ir_bits(type));
}

struct value word_value(struct operand word)
{
	struct value value = value_new(WORD_BITS);

	value.words[0] = word;
	return value;
}

struct value constant_value(unsigned int bits, s64 constant)
{
	struct value value = value_new(bits);

	for (unsigned int i = 0; i < value.nr_words; i++, constant >>= WORD_BITS)
		value.words[i] = number(constant);
	return value;
}

struct value next_scalar(struct operand **words, unsigned int bits)
{
	struct value scalar = { *words, words_for(bits), bits };

	*words += scalar.nr_words;
	return scalar;
}

/* An alias of a whole function or variable is only another name, unless assembly replaces it. */
static struct symbol *resolve(struct selector *s, LLVMValueRef global)
{
	struct symbol *symbol = symbol_of(s->program, global);
	LLVMValueRef target;

	if (!symbol->value || !LLVMIsAGlobalAlias(global))
		return symbol;
	target = ir_strip_casts(LLVMAliasGetAliasee(global));
	return LLVMIsAGlobalValue(target) ? resolve(s, target) : symbol;
}

static struct value select_constant(struct selector *s, LLVMValueRef constant)
{
	LLVMTypeRef type = LLVMTypeOf(constant);
	struct value value = value_for(type);
	struct operand *next = value.words;

	if (!ir_is_supported(type))
		unsupported(s, "a vector or a 16-bit floating-point type");
	if (LLVMIsAConstantExpr(constant))
		return select_operation(s, constant);
	if (LLVMIsAGlobalValue(constant)) {
		next->symbol = resolve(s, constant);
	} else if (LLVMIsABlockAddress(constant)) {
		next->symbol = block_label(s->program,
					   LLVMValueAsBasicBlock(LLVMGetOperand(constant, 1)));
	} else if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) {
		g_autofree u32 *words = ir_constant_words(constant);

		for (unsigned int i = 0; i < value.nr_words; i++)
			value.words[i] = number(words[i]);
		/* Small negative numbers fit into instructions. */
		return resize(s, value, value.bits, value.bits > 1);
	}
	for (unsigned int i = 0; i < ir_nr_members(type); i++) {
		struct value member = select_constant(s, ir_constant_member(constant, i));

		next = mempcpy(next, member.words, member.nr_words * sizeof(*next));
	}
	return value;
}

struct value value_of(struct selector *s, LLVMValueRef source)
{
	if (LLVMIsAConstant(source))
		return select_constant(s, source);
	return *(struct value *)g_hash_table_lookup(s->values, source);
}

void set_value(struct selector *s, LLVMValueRef source, struct value value)
{
	g_hash_table_insert(s->values, source, g_memdup2(&value, sizeof(value)));
}

struct value operand_of(struct selector *s, LLVMValueRef user, unsigned int index)
{
	return value_of(s, LLVMGetOperand(user, index));
}

struct operand word_of(struct selector *s, LLVMValueRef user, unsigned int index)
{
	return operand_of(s, user, index).words[0];
}

/* extractvalue and insertvalue. */
struct value select_member(struct selector *s, LLVMValueRef operation)
{
	struct value whole = operand_of(s, operation, 0), result = value_for(LLVMTypeOf(operation));
	LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(operation, 0));
	const unsigned int *path = LLVMGetIndices(operation);
	size_t first = 0, size = sizeof(*whole.words);

	for (unsigned int depth = 0; depth < LLVMGetNumIndices(operation); depth++) {
		for (unsigned int i = 0; i < path[depth]; i++)
			first += ir_nr_words(ir_member_type(type, i));
		type = ir_member_type(type, path[depth]);
	}
	if (ir_opcode(operation) == LLVMExtractValue) {
		memcpy(result.words, whole.words + first, result.nr_words * size);
	} else {
		memcpy(result.words, whole.words, result.nr_words * size);
		memcpy(result.words + first, operand_of(s, operation, 1).words,
		       ir_nr_words(type) * size);
	}
	return result;
}
