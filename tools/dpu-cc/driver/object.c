// SPDX-License-Identifier: MIT
/* Files. An object file is LLVM's bitcode: code is generated only once the program is whole. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>

#include "tools/dpu-cc/driver/driver.h"
#include "tools/lib/output.h"

/* A target that LLVM does not know, so that it keeps out of our assembly. The chip follows. */
#define TRIPLE "dpu-upmem-dpurte-"

GBytes *read_file(const char *path)
{
	g_autoptr(GError) error = NULL;
	char *data;
	gsize size;

	if (!g_file_get_contents(strcmp(path, "-") ? path : "/dev/stdin", &data, &size, &error))
		fail("%s", error->message);
	return g_bytes_new_take(data, size);
}

char *text_of(GBytes *bytes)
{
	return g_strndup(g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes));
}

void write_file(const char *path, const void *data, size_t size)
{
	struct output output;

	if (!output_open(&output, strcmp(path, "-") ? path : "/dev/stdout"))
		exit(EXIT_FAILURE);
	fwrite(data, 1, size, output.stream);
	if (!output_commit(&output))
		exit(EXIT_FAILURE);
}

/* Without a handler, LLVM ends the process with a message that names no file. */
static void report(LLVMDiagnosticInfoRef info, void *path)
{
	if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
		fail_at((struct location){ .file = path }, "%s", LLVMGetDiagInfoDescription(info));
}

static void blame(const char *path)
{
	LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), report, (void *)path);
}

static LLVMModuleRef for_chip(LLVMModuleRef module, const struct dpu_chip *chip)
{
	g_autofree char *triple = g_strconcat(TRIPLE, chip->name, NULL);

	LLVMSetTarget(module, triple);
	return module;
}

LLVMModuleRef module_new(const char *name, const struct dpu_chip *chip)
{
	return for_chip(LLVMModuleCreateWithName(name), chip);
}

LLVMModuleRef parse_clang_output(const char *path, GBytes *text, const struct dpu_chip *chip)
{
	LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
		g_bytes_get_data(text, NULL), g_bytes_get_size(text), path);
	LLVMModuleRef module;
	char *message;

	blame(path);
	if (LLVMParseIRInContext(LLVMGetGlobalContext(), buffer, &module, &message))
		fail("cannot read clang's output: %s", message);
	return for_chip(module, chip);
}

LLVMModuleRef parse_object(const char *path, GBytes *bytes, const struct dpu_chip *chip)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	struct location where = { .file = path };
	LLVMModuleRef module;
	const char *target;

	if (size < 4 || memcmp(data, "BC\xc0\xde", 4))
		fail_at(where, "not an object file of this compiler: compile its source again");
	blame(path);
	if (LLVMParseBitcode2(LLVMCreateMemoryBufferWithMemoryRange(data, size, path, false),
			      &module))
		fail_at(where, "the object file is damaged");
	target = LLVMGetTarget(module);
	if (!g_str_has_prefix(target, TRIPLE))
		fail_at(where, "compiled for %s, not for a DPU", target);
	if (strcmp(target + strlen(TRIPLE), chip->name))
		fail_at(where, "compiled with -mcpu=%s, but linked with -mcpu=%s",
			target + strlen(TRIPLE), chip->name);
	return module;
}

GBytes *object_of(LLVMModuleRef module)
{
	LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
	GBytes *bytes = g_bytes_new(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));

	LLVMDisposeMemoryBuffer(buffer);
	return bytes;
}

void write_object(const char *path, LLVMModuleRef module)
{
	g_autoptr(GBytes) bytes = object_of(module);

	write_file(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static bool is_strong_definition(LLVMValueRef global)
{
	return global && !LLVMIsDeclaration(global) &&
	       LLVMGetLinkage(global) == LLVMExternalLinkage;
}

static void check_definitions(LLVMModuleRef module, LLVMModuleRef other)
{
	g_autoptr(GPtrArray) globals = ir_globals(other);

	for (unsigned int i = 0; i < globals->len; i++) {
		LLVMValueRef second = globals->pdata[i];
		LLVMValueRef first = ir_find_global(module, ir_name(second));

		if (is_strong_definition(second) && is_strong_definition(first))
			fail_at(ir_location(second, NULL), "'%s' is already defined, at %s:%u",
				ir_name(second), ir_location(first, NULL).file ?: "an alias",
				ir_location(first, NULL).line);
	}
}

void join_modules(LLVMModuleRef module, LLVMModuleRef other, const char *path)
{
	check_definitions(module, other);
	blame(path);
	if (LLVMLinkModules2(module, other))
		fail("cannot link %s", path);
}
