// SPDX-License-Identifier: MIT
/*
 * LLVM gathers the additions of an unrolled loop after all of its loads, and counts on a scheduler
 * to undo that. Left so, every loaded value would go to the stack. This moves an operation that is
 * the only user of its sources up to the last of them.
 */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include "tools/dpu-cc/ir/ir.h"

static unsigned int position_of(GHashTable *positions, LLVMValueRef instruction)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(positions, instruction));
}

/* The last of its sources in this block, or NULL if moving it would free no register. */
static LLVMValueRef last_source(GHashTable *positions, LLVMValueRef operation)
{
	LLVMValueRef last = NULL;

	if (!LLVMIsABinaryOperator(operation) && !LLVMIsACastInst(operation))
		return NULL;
	for (int i = 0; i < LLVMGetNumOperands(operation); i++) {
		LLVMValueRef source = LLVMGetOperand(operation, i);

		if (!LLVMIsAConstant(source) && !ir_has_one_use(source))
			return NULL;
		if (position_of(positions, source) > position_of(positions, last))
			last = source;
	}
	return last && !LLVMIsAPHINode(last) ? last : NULL;
}

/* An operation that has moved shares the position of the source that it follows. */
static void order_block(LLVMBuilderRef builder, LLVMBasicBlockRef block)
{
	g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
	unsigned int count = 0;

	for (LLVMValueRef at = LLVMGetFirstInstruction(block), next; at; at = next) {
		LLVMValueRef place = last_source(positions, at);
		unsigned int position = place ? position_of(positions, place) : ++count;

		next = LLVMGetNextInstruction(at);
		while (place && position_of(positions, place) == position)
			place = LLVMGetNextInstruction(place);
		g_hash_table_insert(positions, at, GUINT_TO_POINTER(position));
		if (!place || place == at)
			continue;
		LLVMInstructionRemoveFromParent(at);
		LLVMPositionBuilderBefore(builder, place);
		LLVMSetCurrentDebugLocation2(builder, NULL);
		LLVMInsertIntoBuilder(builder, at);
	}
}

void ir_shorten_lives(LLVMValueRef function)
{
	LLVMBuilderRef builder = LLVMCreateBuilder();

	for_each_block(block, function)
		order_block(builder, block);
	LLVMDisposeBuilder(builder);
}
