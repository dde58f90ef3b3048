// SPDX-License-Identifier: MIT
/* Gives the operands of inline assembly their registers. print.c puts them into its text. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include <stdio.h>
#include <stdlib.h>

#include "tools/dpu-cc/select/select.h"

/* Where an output goes from the registers that start at @first: to @pointer, or to the result. */
struct destination {
	LLVMValueRef pointer;
	unsigned int bits, first;
};

/**
 * struct binder - the state while one statement's constraints are read
 * @results: the scalars that the statement returns, one for each output in a register
 * @fixed: inputs that must be in certain registers, as moves that are still to be emitted
 * @nr_results, @nr_arguments, @nr_labels: how many have been bound so far
 */
struct binder {
	struct selector *s;
	LLVMValueRef call;
	struct insn *insn;
	GArray *results, *destinations;
	GPtrArray *fixed;
	unsigned int nr_results, nr_arguments, nr_labels;
};

/* The registers that "{NAME}" stands for. clang has ARM's names; see driver/clobbers.c. */
static u32 registers_named(const char *name)
{
	static const char *const special[] = { "{sp}", "{lr}", "{pc}" };
	unsigned int index;
	char kind;

	for (size_t i = 0; i < ARRAY_SIZE(special); i++)
		if (!strcmp(name, special[i]))
			return BIT(13 + i);
	if (sscanf(name, "{%c%u}", &kind, &index) != 2 || index > REG_RETURN)
		return 0;
	return kind == 'd' ? 3U << (index & ~1U) : BIT(index);
}

/* Returns the register for the low word. Of a pair, *@high gets the other. */
static int choose_registers(struct binder *b, const char *code, unsigned int nr_words, int *high)
{
	int low;

	if (nr_words < 1 || nr_words > 2)
		unsupported(b->s, "an operand of inline assembly that is larger than 64 bits");
	if (*code == '{' && registers_named(code)) {
		*high = __ffs64(registers_named(code));
		if (nr_words == 2 && *high % 2)
			unsupported(b->s, "a 64-bit variable that starts in an odd register");
		return *high + (nr_words == 2);
	}
	if (!strchr(code, 'r') && !strchr(code, 'X'))
		unsupported(b->s, g_strdup_printf("the constraint \"%s\" for this operand", code));
	low = nr_words == 2 ? pair_new(b->s) : vreg_new(b->s->f);
	*high = low + 1;
	return low;
}

static struct asm_operand bind_output(struct binder *b, const char *code, bool is_early,
				      unsigned int bits)
{
	unsigned int nr_words = words_for(bits);
	struct asm_operand operand = { .kind = ASM_OUTPUT, .low = b->insn->nr_defs, .high = -1 };
	int high;

	insn_def(b->insn, choose_registers(b, code, nr_words, &high));
	if (nr_words == 2) {
		operand.high = b->insn->nr_defs;
		insn_def(b->insn, high);
	}
	if (is_early)
		b->insn->assembly->early |= (BIT_ULL(nr_words) - 1) << operand.low;
	return operand;
}

static int add_input(struct binder *b, int reg, struct operand word)
{
	if (is_virtual(reg))
		copy_to(b->s, reg, word);
	else
		g_ptr_array_add(b->fixed, move_new(reg, in_reg(first_source(b->s, word))));
	insn_use(b->insn, reg);
	return b->insn->nr_uses - 1;
}

/* An input that starts out in the register of an output. */
static struct asm_operand bind_tied(struct binder *b, struct asm_operand output, struct value value)
{
	if (output.kind != ASM_OUTPUT)
		unsupported(b->s, "an input of inline assembly that is tied to memory");
	value = resize(b->s, value, 64, false);
	add_input(b, b->insn->defs[output.low], value.words[0]);
	if (output.high >= 0)
		add_input(b, b->insn->defs[output.high], value.words[1]);
	return output;
}

/* Before LLVM 15, a label is an argument like any other. */
static unsigned int successor_named_by(const struct binder *b, LLVMValueRef argument)
{
	if (ir_opcode(b->call) != LLVMCallBr || !LLVMIsABlockAddress(argument))
		return 0;
	for (unsigned int i = 1; i < LLVMGetNumSuccessors(b->call); i++)
		if (LLVMBasicBlockAsValue(LLVMGetSuccessor(b->call, i)) ==
		    LLVMGetOperand(argument, 1))
			return i;
	return 0;
}

static struct asm_operand bind_input(struct binder *b, const char *code, bool is_memory)
{
	LLVMValueRef argument = LLVMGetOperand(b->call, b->nr_arguments++);
	struct asm_operand operand = { .kind = is_memory ? ASM_MEMORY : ASM_INPUT, .high = -1 };
	struct value value = value_of(b->s, argument);
	int low, high;

	if (successor_named_by(b, argument))
		return (struct asm_operand){ .kind = ASM_LABEL,
					     .successor = successor_named_by(b, argument) };
	if (!is_memory && *code != '{' && strpbrk(code, "insX") &&
	    value.words[0].kind == OPERAND_CONSTANT)
		return (struct asm_operand){ .kind = ASM_CONSTANT, .constant = value.words[0] };
	if (!value.bits)
		unsupported(b->s, "a structure as an operand of inline assembly");
	if (known_bits(b->s, value.words[0], true) > value.bits)
		value = resize(b->s, value, value.bits, false);
	if (g_ascii_isdigit(*code))
		return bind_tied(b, b->insn->assembly->operands[atoi(code)], value);
	if (!strcmp(code, "i") || !strcmp(code, "n"))
		fail_at(b->s->location, "an \"%s\" operand of inline assembly is not a constant",
			code);
	low = choose_registers(b, is_memory ? "r" : code, value.nr_words, &high);
	operand.low = add_input(b, low, value.words[0]);
	if (value.nr_words == 2)
		operand.high = add_input(b, high, value.words[1]);
	return operand;
}

/* The width of what the next argument points to, if that is a scalar; else 0. */
static unsigned int pointee_bits(const struct binder *b)
{
	LLVMAttributeRef type = ir_attribute(b->call, b->nr_arguments + 1, "elementtype");

	return type ? ir_bits(LLVMGetTypeAttributeValue(type)) : 0;
}

/* clang passes the address of an output that may be in memory, as with "=g", or in a register. */
static struct asm_operand bind_stored_output(struct binder *b, const char *code, bool is_early)
{
	struct destination destination = { .bits = pointee_bits(b), .first = b->insn->nr_defs };

	destination.pointer = LLVMGetOperand(b->call, b->nr_arguments++);
	g_array_append_val(b->destinations, destination);
	return bind_output(b, code, is_early, destination.bits);
}

static struct asm_operand bind_result(struct binder *b, const char *code, bool is_early)
{
	struct destination destination = {
		.bits = g_array_index(b->results, struct leaf, b->nr_results++).bits,
		.first = b->insn->nr_defs,
	};

	g_array_append_val(b->destinations, destination);
	return bind_output(b, code, is_early, destination.bits);
}

static void bind(struct binder *b, const char *constraint)
{
	struct inline_asm *assembly = b->insn->assembly;
	const char *code = constraint + strspn(constraint, "=&*%");
	bool is_memory = memchr(constraint, '*', code - constraint);
	struct asm_operand operand;

	if (*code == '~') {
		b->insn->clobbers |= registers_named(code + 1);
		return;
	}
	if (*code == '!')
		operand = (struct asm_operand){ .kind = ASM_LABEL, .successor = ++b->nr_labels };
	else if (*constraint == '=' && !is_memory)
		operand = bind_result(b, code, strchr(constraint, '&'));
	else if (*constraint == '=' && strpbrk(code, "rX") && pointee_bits(b))
		operand = bind_stored_output(b, code, strchr(constraint, '&'));
	else
		operand = bind_input(b, code, is_memory);
	assembly->operands[assembly->nr_operands++] = operand;
}

/* An output's register may be written twice or be a real one, so the value is a copy of it. */
static void copy_results(struct binder *b, struct value result)
{
	const struct operand *next = result.words;

	for (unsigned int i = 0; i < b->destinations->len; i++) {
		struct destination to = g_array_index(b->destinations, struct destination, i);
		struct value value = value_new(to.bits);

		for (unsigned int j = 0; j < value.nr_words; j++) {
			value.words[j] = to.pointer ? in_reg(vreg_new(b->s->f)) : *next++;
			copy_to(b->s, value.words[j].reg, in_reg(b->insn->defs[to.first + j]));
		}
		if (to.pointer)
			store_scalar(b->s, address_of(b->s, to.pointer, 1), value);
	}
	if (result.bits == 1)
		copy_to(b->s, result.words[0].reg, extend_word(b->s, result.words[0], 1, false));
}

static void add_successors(struct binder *b, struct value result)
{
	struct selector *s = b->s;

	for (unsigned int i = 0; i < b->insn->nr_defs; i++)
		if (!is_virtual(b->insn->defs[i]))
			unsupported(s, "an output of asm goto in a named register");
	for (unsigned int i = 0; i < LLVMGetNumSuccessors(b->call); i++) {
		s->block = block_new(s->f);
		block_add_successor(b->insn->block, s->block);
		copy_results(b, result);
		block_add_successor(s->block, edge_to(s, LLVMGetSuccessor(b->call, i)));
	}
}

void select_inline_asm(struct selector *s, LLVMValueRef call)
{
	g_autoptr(GArray) results = ir_leaves(LLVMTypeOf(call));
	g_autoptr(GArray) destinations = g_array_new(false, false, sizeof(struct destination));
	g_autoptr(GPtrArray) fixed = g_ptr_array_new();
	struct binder b = { s, call, insn_new(OP_ASM), results, destinations, fixed, 0, 0, 0 };
	struct value result = value_for(LLVMTypeOf(call));
	char *text, *list, **constraints;

	ir_inline_asm(LLVMGetCalledValue(call), &text, &list);
	constraints = g_strsplit(list, ",", 0);
	b.insn->assembly = g_new0(struct inline_asm, 1);
	b.insn->assembly->text = text;
	b.insn->assembly->operands = g_new(struct asm_operand, g_strv_length(constraints));
	for (char **constraint = constraints; *constraint; constraint++)
		bind(&b, *constraint);
	for (unsigned int i = 0; i < fixed->len; i++)
		emit(s, fixed->pdata[i]);
	emit(s, b.insn);

	/* It may call a function, or use the stack above r22. */
	if (b.insn->clobbers & (BIT(REG_STACK) | BIT(REG_RETURN)) ||
	    g_regex_match_simple("\\b([rd]22|r23)\\b", text, G_REGEX_CASELESS, 0))
		s->f->frame.is_linked = true;
	for (unsigned int i = 0; i < result.nr_words; i++)
		result.words[i] = in_reg(vreg_new(s->f));
	set_value(s, call, result);
	if (ir_opcode(call) == LLVMCallBr)
		add_successors(&b, result);
	else
		copy_results(&b, result);
}
