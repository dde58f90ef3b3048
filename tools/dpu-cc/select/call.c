// SPDX-License-Identifier: MIT
/*
 * The calling convention. Each scalar takes the first free one of r0 to r7, or the first free pair.
 * When none is left it goes on the stack, downwards from the link at the top of the caller's frame.
 * Results come back in the same registers.
 *
 * clang's va_arg() walks upwards through memory. So the caller lays out the arguments that have no
 * name among its own variables, and passes their address after the last named one.
 */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include "tools/dpu-cc/select/select.h"

/* Where a word is passed: in @reg, or if that is NO_REG, at @offset from the caller's r22. */
struct passage {
	struct operand word;
	int reg;
	s32 offset;
};

struct signature {
	GArray *passages;
	u32 taken, stack_size;
};

static struct signature signature_new(void)
{
	return (struct signature){ .passages = g_array_new(false, false, sizeof(struct passage)) };
}

static struct passage *passage_at(const struct signature *signature, unsigned int index)
{
	return &g_array_index(signature->passages, struct passage, index);
}

static void pass_words(struct signature *signature, const struct operand *words, unsigned int count)
{
	u32 mask = BIT(count) - 1, size = 4 * count;
	unsigned int reg = 0;
	bool is_on_stack;

	while (signature->taken & mask << reg)
		reg += count;
	is_on_stack = !(ARGUMENT_REGS & BIT(reg));
	if (is_on_stack)
		signature->stack_size = round_up(signature->stack_size + size, size);
	else
		signature->taken |= mask << reg;
	for (unsigned int i = 0; i < count; i++) {
		struct passage passage = { words[i],
					   is_on_stack ? NO_REG : (int)(reg + count - 1 - i),
					   4 * i - LINK_SIZE - signature->stack_size };

		g_array_append_val(signature->passages, passage);
	}
}

static void pass_scalar(struct signature *signature, struct value scalar)
{
	unsigned int step = scalar.nr_words == 2 ? 2 : 1;

	for (unsigned int i = 0; i < scalar.nr_words; i += step)
		pass_words(signature, scalar.words + i, step);
}

static void pass(struct signature *signature, LLVMTypeRef type, struct value value)
{
	g_autoptr(GArray) leaves = ir_leaves(type);

	for (unsigned int i = 0; i < leaves->len; i++)
		pass_scalar(signature,
			    next_scalar(&value.words, g_array_index(leaves, struct leaf, i).bits));
}

/* Whoever passes a char or a short extends it, as the attributes of @holder say. */
static struct value extended(struct selector *s, LLVMValueRef holder, unsigned int index,
			     struct value value)
{
	bool is_signed = ir_attribute(holder, index, "signext");

	if (value.bits && (is_signed || ir_attribute(holder, index, "zeroext")))
		return resize(s, value, value.bits, is_signed);
	return value;
}

static void note_extension(struct selector *s, LLVMValueRef holder, unsigned int index,
			   struct value *value)
{
	if (value->nr_words != 1 || !value->bits)
		return;
	if (ir_attribute(holder, index, "signext"))
		set_known_bits(s, value->words[0], value->bits, true);
	if (ir_attribute(holder, index, "zeroext"))
		set_known_bits(s, value->words[0], value->bits, false);
	if (value->bits == 1)
		*value = resize(s, *value, 1, false);
}

/* Fills @value from the passages that start at @first. */
static void receive(struct selector *s, const struct signature *signature, unsigned int first,
		    struct value value)
{
	for (unsigned int i = 0; i < value.nr_words; i++) {
		const struct passage *passage = passage_at(signature, first + i);
		struct operand offset = { .kind = OPERAND_INCOMING, .number = passage->offset };

		if (passage->reg != NO_REG) {
			value.words[i] = copy_of(s, passage->reg);
			continue;
		}
		value.words[i] = in_reg(vreg_new(s->f));
		emit(s, load_new(DPU_OP_LW, value.words[i].reg, s->f->frame.base, offset));
	}
}

static struct value receive_next(struct selector *s, struct signature *signature, LLVMTypeRef type)
{
	unsigned int first = signature->passages->len;
	struct value value = value_for(type);

	if (!ir_is_supported(type))
		unsupported(s, "a vector or a 16-bit floating-point type");
	pass(signature, type, value);
	receive(s, signature, first, value);
	return value;
}

void select_parameters(struct selector *s)
{
	struct signature signature = signature_new();

	for (LLVMValueRef at = LLVMGetFirstParam(s->function); at; at = LLVMGetNextParam(at))
		set_value(s, at, receive_next(s, &signature, LLVMTypeOf(at)));
	if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(s->function)))
		s->variadic = receive_next(s, &signature, LLVMInt32Type()).words[0];
	for (unsigned int i = 0; i < LLVMCountParams(s->function); i++)
		note_extension(s, s->function, i + 1,
			       g_hash_table_lookup(s->values, LLVMGetParam(s->function, i)));
}

/* Puts the words in their places, and emits @insn as the reader of the registers. */
static void send(struct selector *s, const struct signature *signature, struct insn *insn)
{
	for (unsigned int i = 0; i < signature->passages->len; i++) {
		const struct passage *passage = passage_at(signature, i);

		if (passage->reg == NO_REG)
			emit(s, store_new(DPU_OP_SW, REG_STACK, number(passage->offset),
					  second_source(s, passage->word)));
	}
	for (unsigned int i = 0; i < signature->passages->len; i++) {
		const struct passage *passage = passage_at(signature, i);

		if (passage->reg != NO_REG) {
			copy_to(s, passage->reg, passage->word);
			insn_use(insn, passage->reg);
		}
	}
	emit(s, insn);
}

void select_return(struct selector *s, LLVMValueRef ret)
{
	struct signature signature = signature_new();

	if (LLVMGetNumOperands(ret))
		pass(&signature, LLVMTypeOf(LLVMGetOperand(ret, 0)),
		     extended(s, s->function, LLVMAttributeReturnIndex, operand_of(s, ret, 0)));
	if (signature.stack_size)
		unsupported(s, "a result that needs more than eight registers");
	send(s, &signature, insn_new(OP_RETURN));
}

static struct value emit_call(struct selector *s, struct operand callee,
			      const struct signature *arguments, LLVMTypeRef type)
{
	/* Above an array of variable size there is no room for arguments until it is made. */
	bool makes_room = s->f->frame.base != REG_STACK && arguments->stack_size;
	s32 room = LINK_SIZE + round_up(arguments->stack_size, STACK_ALIGN);
	struct signature results = signature_new();
	struct insn *call = insn_new(DPU_OP_CALL);
	struct value result = value_for(type);

	insn_source(call, callee.symbol ? callee : in_reg(first_source(s, callee)));
	call->clobbers = CALLER_SAVED_REGS;
	s->f->frame.is_linked = true;
	if (makes_room)
		move_stack_pointer(s, number(room));
	else
		s->f->frame.outgoing = MAX(s->f->frame.outgoing, arguments->stack_size);
	send(s, arguments, call);

	pass(&results, type, result);
	if (results.stack_size)
		unsupported(s, "a result that needs more than eight registers");
	for (unsigned int i = 0; i < result.nr_words; i++)
		insn_def(call, passage_at(&results, i)->reg);
	receive(s, &results, 0, result);
	if (makes_room)
		move_stack_pointer(s, number(-room));
	return result;
}

struct value call_runtime(struct selector *s, const char *name, unsigned int result_bits,
			  const struct value *arguments, unsigned int count)
{
	struct signature signature = signature_new();

	for (unsigned int i = 0; i < count; i++)
		pass_scalar(&signature, arguments[i]);
	return emit_call(s, value_of(s, runtime_global(s->program, name)).words[0], &signature,
			 result_bits ? LLVMIntType(result_bits) : LLVMVoidType());
}

/* The type of the structure that an argument points to, if the callee is to get a copy of it. */
static LLVMTypeRef copied_type(LLVMValueRef call, unsigned int index)
{
	LLVMAttributeRef attribute = ir_attribute(call, index + 1, "byval");

	return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

static struct address source_of_copy(struct selector *s, LLVMValueRef call, unsigned int index)
{
	return address_of(s, LLVMGetOperand(call, index), ir_argument_alignment(call, index));
}

static struct operand lay_out_unnamed(struct selector *s, LLVMValueRef call, unsigned int first,
				      u32 *scratch)
{
	struct address start = { .pointer = scratch_new(s, scratch, 0), .alignment = STACK_ALIGN };
	u32 size = 0;

	for (unsigned int i = first; i < LLVMGetNumArgOperands(call); i++) {
		LLVMTypeRef copied = copied_type(call, i);
		LLVMTypeRef type = copied ?: LLVMTypeOf(LLVMGetOperand(call, i));
		u32 alignment = copied ? ir_argument_alignment(call, i) : ir_alignment(type);
		struct address at;

		size = round_up(size, CLAMP(alignment, 4, STACK_ALIGN));
		at = address_plus(s, start, size);
		if (copied)
			copy_memory(s, at, source_of_copy(s, call, i), number(ir_size(type)),
				    false);
		else
			store_value(s, at, LLVMGetOperand(call, i));
		size += ir_size(type);
	}
	return scratch_new(s, scratch, size);
}

struct value select_call(struct selector *s, LLVMValueRef call)
{
	LLVMTypeRef type = LLVMGetCalledFunctionType(call);
	struct signature signature = signature_new();
	struct value result;
	u32 scratch = 0;

	if (select_builtin(s, call, &result))
		return result;
	for (unsigned int i = 0; i < LLVMCountParamTypes(type); i++) {
		struct value argument = extended(s, call, i + 1, operand_of(s, call, i));

		if (copied_type(call, i)) {
			u32 size = ir_size(copied_type(call, i));
			struct address copy = { .pointer = scratch_new(s, &scratch, size),
						.alignment = STACK_ALIGN };

			copy_memory(s, copy, source_of_copy(s, call, i), number(size), false);
			argument = word_value(copy.pointer);
		}
		pass(&signature, LLVMTypeOf(LLVMGetOperand(call, i)), argument);
	}
	if (LLVMIsFunctionVarArg(type))
		pass_scalar(&signature,
			    word_value(
				    lay_out_unnamed(s, call, LLVMCountParamTypes(type), &scratch)));
	result = emit_call(s, value_of(s, LLVMGetCalledValue(call)).words[0], &signature,
			   LLVMTypeOf(call));
	note_extension(s, call, LLVMAttributeReturnIndex, &result);
	return result;
}
