// SPDX-License-Identifier: MIT
/* Walks a function so that each value is made before it is used, and hands out its operations. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include "tools/dpu-cc/select/select.h"

void unsupported(const struct selector *s, const char *what)
{
	fail_at(s->location, "%s is not supported on a DPU", what);
}

static void check_type(const struct selector *s, LLVMValueRef value)
{
	if (!ir_is_supported(LLVMTypeOf(value)))
		unsupported(s, "a vector or a 16-bit floating-point type");
}

static struct value select_binary(struct selector *s, LLVMValueRef operation)
{
	struct value a = operand_of(s, operation, 0), b = operand_of(s, operation, 1);
	LLVMOpcode op = ir_opcode(operation);

	switch (op) {
	case LLVMAdd:
	case LLVMSub:
		return add_values(s, a, b, op == LLVMSub);
	case LLVMMul:
		return multiply(s, a, b);
	case LLVMAnd:
		return bitwise(s, DPU_OP_AND, a, b);
	case LLVMOr:
		return bitwise(s, DPU_OP_OR, a, b);
	case LLVMXor:
		return bitwise(s, DPU_OP_XOR, a, b);
	case LLVMShl:
	case LLVMLShr:
	case LLVMAShr:
		return shift(s,
			     op == LLVMShl  ? DPU_OP_LSL :
			     op == LLVMLShr ? DPU_OP_LSR :
					      DPU_OP_ASR,
			     a, b.bits < 8 ? resize(s, b, b.bits, false).words[0] : b.words[0]);
	case LLVMICmp:
		a = word_value(truth_of(s, comparison(s, LLVMGetICmpPredicate(operation), a, b)));
		a.bits = 1;
		return a;
	default:
		return divide(s, op, a, b);
	}
}

static struct value select_any(struct selector *s, LLVMValueRef operation)
{
	unsigned int bits = ir_bits(LLVMTypeOf(operation));
	LLVMOpcode op = ir_opcode(operation);

	switch (op) {
	case LLVMAdd:
	case LLVMSub:
	case LLVMMul:
	case LLVMUDiv:
	case LLVMSDiv:
	case LLVMURem:
	case LLVMSRem:
	case LLVMShl ... LLVMXor:
	case LLVMICmp:
		return select_binary(s, operation);
	case LLVMFNeg:
	case LLVMFAdd:
	case LLVMFSub:
	case LLVMFMul:
	case LLVMFDiv:
	case LLVMFRem:
	case LLVMFCmp:
	case LLVMFPToUI ... LLVMFPExt:
		return select_real(s, operation);
	case LLVMTrunc:
	case LLVMZExt:
	case LLVMSExt:
	case LLVMPtrToInt:
	case LLVMIntToPtr:
		return resize(s, operand_of(s, operation, 0), bits, op == LLVMSExt);
	case LLVMBitCast:
	case LLVMAddrSpaceCast:
	case LLVMFreeze:
		return operand_of(s, operation, 0);
	case LLVMSelect:
		return choose(s, test_word(DPU_CC_NZ, word_of(s, operation, 0), number(0)),
			      operand_of(s, operation, 1), operand_of(s, operation, 2));
	case LLVMGetElementPtr:
		return word_value(select_element(s, operation));
	case LLVMExtractValue:
	case LLVMInsertValue:
		return select_member(s, operation);
	case LLVMAlloca:
		return word_value(select_alloca(s, operation));
	case LLVMLoad:
		return select_load(s, operation);
	case LLVMCall:
		return select_call(s, operation);
	case LLVMAtomicCmpXchg:
	case LLVMAtomicRMW:
		unsupported(s, "an atomic update (use a mutex)");
	default:
		unsupported(s, "this operation");
	}
}

struct value select_operation(struct selector *s, LLVMValueRef operation)
{
	struct value value;

	check_type(s, operation);
	value = select_any(s, operation);
	return value.bits == 1 ? resize(s, value, 1, false) : value;
}

static struct value phi_input(struct selector *s, LLVMValueRef phi)
{
	struct value *input = g_hash_table_lookup(s->phi_inputs, phi);

	if (input)
		return *input;
	input = g_new(struct value, 1);
	*input = value_for(LLVMTypeOf(phi));
	for (unsigned int i = 0; i < input->nr_words; i++)
		input->words[i] = in_reg(vreg_new(s->f));
	g_hash_table_insert(s->phi_inputs, phi, input);
	return *input;
}

/* No phi reads another's input, so the order of these copies does not matter. */
void feed_phis(struct selector *s, LLVMBasicBlockRef to)
{
	for (LLVMValueRef phi = LLVMGetFirstInstruction(to); LLVMIsAPHINode(phi);
	     phi = LLVMGetNextInstruction(phi)) {
		struct value input = phi_input(s, phi), value;
		unsigned int way = 0;

		while (LLVMGetIncomingBlock(phi, way) != s->source)
			way++;
		value = operand_of(s, phi, way);
		for (unsigned int i = 0; i < input.nr_words; i++) {
			if (LLVMIsUndef(LLVMGetOperand(phi, way)) && value.bits > 1) {
				insn_def(emit(s, insn_new(OP_UNDEFINED)), input.words[i].reg);
				continue;
			}
			copy_to(s, input.words[i].reg, value.words[i]);
			if (value.words[i].kind == OPERAND_REGISTER)
				vreg_of(s->f, value.words[i].reg)->feeds_phi = true;
		}
	}
}

static struct value select_phi(struct selector *s, LLVMValueRef phi)
{
	struct value input = phi_input(s, phi), value = value_for(LLVMTypeOf(phi));

	check_type(s, phi);
	for (unsigned int i = 0; i < value.nr_words; i++)
		value.words[i] = copy_of(s, input.words[i].reg);
	if (value.bits == 1)
		set_known_bits(s, value.words[0], 1, false);
	return value;
}

static void select_instruction(struct selector *s, LLVMValueRef instruction)
{
	LLVMOpcode op = ir_opcode(instruction);

	if ((op == LLVMCall || op == LLVMCallBr) &&
	    LLVMIsAInlineAsm(LLVMGetCalledValue(instruction))) {
		check_type(s, instruction);
		select_inline_asm(s, instruction);
	} else if (LLVMIsATerminatorInst(instruction)) {
		select_terminator(s, instruction);
	} else if (op == LLVMPHI) {
		set_value(s, instruction, select_phi(s, instruction));
	} else if (op == LLVMStore) {
		check_type(s, LLVMGetOperand(instruction, 0));
		select_store(s, instruction);
	} else if (op == LLVMSelect) {
		check_type(s, instruction);
		select_choice(s, instruction);
	} else if (op != LLVMFence) {
		set_value(s, instruction, select_operation(s, instruction));
	}
}

struct block *block_of(struct selector *s, LLVMBasicBlockRef source)
{
	return g_hash_table_lookup(s->blocks, source);
}

static void list_in_postorder(struct selector *s, LLVMBasicBlockRef source, GPtrArray *list)
{
	LLVMValueRef terminator = LLVMGetBasicBlockTerminator(source);
	struct block *block;

	if (block_of(s, source))
		return;
	block = block_new(s->f);
	block->label = block_label(s->program, source);
	g_hash_table_insert(s->blocks, source, block);
	for (unsigned int i = LLVMGetNumSuccessors(terminator); i--;)
		list_in_postorder(s, LLVMGetSuccessor(terminator, i), list);
	g_ptr_array_add(list, source);
}

static void select_block(struct selector *s, LLVMBasicBlockRef source)
{
	s->source = source;
	s->block = block_of(s, source);
	for_each_instruction(instruction, source) {
		struct location location = ir_location(instruction, s->program->headers);

		if (g_hash_table_contains(s->values, instruction) ||
		    LLVMIsADbgInfoIntrinsic(instruction))
			continue;
		if (location.file)
			s->location = location;
		select_instruction(s, instruction);
	}
}

struct function *select_function(struct program *program, struct symbol *symbol)
{
	g_autoptr(GPtrArray) postorder = g_ptr_array_new();
	struct selector s = {
		.f = function_new(program, symbol),
		.program = program,
		.function = symbol->value,
		.values = g_hash_table_new(NULL, NULL),
		.phi_inputs = g_hash_table_new(NULL, NULL),
		.blocks = g_hash_table_new(NULL, NULL),
		.location = symbol->location,
		.wants_small = ir_attribute(symbol->value, LLVMAttributeFunctionIndex, "optsize"),
	};

	ir_expand_intrinsics(s.function);
	ir_shorten_lives(s.function);
	s.f->is_naked = ir_attribute(s.function, LLVMAttributeFunctionIndex, "naked");
	if (needs_frame_pointer(s.function)) {
		s.f->frame.base = REG_FRAME;
		s.f->frame.is_linked = true;
	}
	s.block = block_new(s.f);
	list_in_postorder(&s, LLVMGetEntryBasicBlock(s.function), postorder);
	select_parameters(&s);
	select_locals(&s);
	block_add_successor(s.block, block_of(&s, LLVMGetEntryBasicBlock(s.function)));
	for (unsigned int i = postorder->len; i--;)
		select_block(&s, postorder->pdata[i]);
	return s.f;
}
