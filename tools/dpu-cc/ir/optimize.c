// SPDX-License-Identifier: MIT
/*
 * Runs LLVM's passes. clang has run none: it has only marked each function with the level of its
 * file, as optnone, optsize or minsize, and the passes obey those marks.
 */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include <llvm-c/Transforms/PassBuilder.h>

#include "tools/dpu-cc/ir/ir.h"

static void run_passes(LLVMModuleRef module, const char *passes)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, options);

	if (error)
		fail("LLVM cannot optimise: %s", LLVMGetErrorMessage(error));
	LLVMDisposePassBuilderOptions(options);
}

static void mark(LLVMValueRef function, const char *attribute)
{
	LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
				LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
							ir_attribute_kind(attribute), 0));
}

/* Even at -O0, variables go into registers: neither IRAM nor a stack has room to spare. */
static void promote_variables(LLVMModuleRef module)
{
	g_autoptr(GPtrArray) unoptimized = g_ptr_array_new();
	unsigned int optnone = ir_attribute_kind("optnone");

	for_each_function(function, module) {
		if (ir_attribute(function, LLVMAttributeFunctionIndex, "optnone"))
			g_ptr_array_add(unoptimized, function);
		LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, optnone);
	}
	if (unoptimized->len)
		run_passes(module, "always-inline,function(lower-expect,sroa,instsimplify)");
	for (unsigned int i = 0; i < unoptimized->len; i++)
		mark(unoptimized->pdata[i], "optnone");
}

void ir_prefer_small(LLVMModuleRef module)
{
	for_each_function(function, module) {
		if (ir_attribute(function, LLVMAttributeFunctionIndex, "optnone"))
			continue;
		mark(function, "optsize");
		mark(function, "minsize");
	}
}

void ir_optimize(LLVMModuleRef module)
{
	promote_variables(module);
	/* The first is -O2 up to where it would vectorise. The others are what follows that. */
	run_passes(module, "thinlto-pre-link<O2>,globalopt,globaldce,"
			   "function(float2int,lower-constant-intrinsics,"
			   "loop(loop-rotate,loop-deletion),loop-unroll<O2>,instcombine,"
			   "loop-mssa(licm),instsimplify,div-rem-pairs,simplifycfg),"
			   "globaldce,constmerge");
}

void ir_prepare(LLVMModuleRef module)
{
	run_passes(module, "function(loop(loop-reduce))");
}
