// SPDX-License-Identifier: MIT
/* The sizes and the parts of types. */
#include <llvm-c/Target.h>

#include "common/geometry.h"
#include "tools/dpu-cc/ir/ir.h"

static LLVMTargetDataRef layout(void)
{
	static LLVMTargetDataRef data;

	if (!data)
		data = LLVMCreateTargetData("e-p:32:32-i64:64-v128:64:128-a:0:32-n32-S64");
	return data;
}

unsigned int ir_bits(LLVMTypeRef type)
{
	switch (LLVMGetTypeKind(type)) {
	case LLVMIntegerTypeKind:
		return LLVMGetIntTypeWidth(type);
	case LLVMPointerTypeKind:
	case LLVMFloatTypeKind:
		return 32;
	case LLVMDoubleTypeKind:
		return 64;
	default:
		return 0;
	}
}

u64 ir_size(LLVMTypeRef type)
{
	return LLVMABISizeOfType(layout(), type);
}

u32 ir_alignment(LLVMTypeRef type)
{
	return LLVMABIAlignmentOfType(layout(), type);
}

u32 ir_variable_alignment(LLVMValueRef variable, LLVMTypeRef type)
{
	u32 alignment = LLVMGetAlignment(variable) ?: ir_alignment(type);

	return ir_size(type) >= DPU_MRAM_ALIGN ? MAX(alignment, DPU_MRAM_ALIGN) : alignment;
}

static bool is_struct(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

bool ir_is_supported(LLVMTypeRef type)
{
	switch (LLVMGetTypeKind(type)) {
	case LLVMStructTypeKind:
		for (unsigned int i = 0; i < ir_nr_members(type); i++)
			if (!ir_is_supported(ir_member_type(type, i)))
				return false;
		return true;
	case LLVMArrayTypeKind:
		return ir_is_supported(LLVMGetElementType(type));
	case LLVMVoidTypeKind:
		return true;
	default:
		return ir_bits(type);
	}
}

bool ir_is_in_mram(LLVMValueRef pointer)
{
	return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == MRAM_SPACE;
}

unsigned int ir_nr_members(LLVMTypeRef type)
{
	if (is_struct(type))
		return LLVMCountStructElementTypes(type);
	return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetArrayLength(type) : 0;
}

LLVMTypeRef ir_member_type(LLVMTypeRef type, unsigned int index)
{
	return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

u32 ir_member_offset(LLVMTypeRef type, unsigned int index)
{
	if (is_struct(type))
		return LLVMOffsetOfElement(layout(), type, index);
	return index * ir_size(LLVMGetElementType(type));
}

static void add_leaves(GArray *leaves, LLVMTypeRef type, u32 offset)
{
	struct leaf leaf = { ir_bits(type), offset };

	if (leaf.bits)
		g_array_append_val(leaves, leaf);
	for (unsigned int i = 0; i < ir_nr_members(type); i++)
		add_leaves(leaves, ir_member_type(type, i), offset + ir_member_offset(type, i));
}

GArray *ir_leaves(LLVMTypeRef type)
{
	GArray *leaves = g_array_new(false, false, sizeof(struct leaf));

	add_leaves(leaves, type, 0);
	return leaves;
}

unsigned int ir_nr_words(LLVMTypeRef type)
{
	unsigned int count = words_for(ir_bits(type));

	for (unsigned int i = 0; i < ir_nr_members(type); i++)
		count += ir_nr_words(ir_member_type(type, i));
	return count;
}
