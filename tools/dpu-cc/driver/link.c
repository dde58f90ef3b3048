// SPDX-License-Identifier: MIT
/*
 * From a whole program's bitcode to its executable. The program is optimised before the runtime
 * joins it, which is optimised already. Only then is it known which routines the arithmetic needs.
 */
/* checkpatch-ignore: LINE_SPACING,SPACING, which misread g_auto declarations */
#include <stdio.h>
#include <stdlib.h>

#include "tools/dpu-as/assembler.h"
#include "tools/dpu-cc/driver/driver.h"
#include "tools/dpu-cc/program/symbol.h"

#define ENTRY "__bootstrap"
/* All that the runtime's routines in assembly change: r0 to r6. */
#define NAKED_RUNTIME_CLOBBERS 0x7f

static char *headers_of(const struct options *options)
{
	return g_build_filename(options->runtime_dir, "include", NULL);
}

static bool is_definition(LLVMValueRef global)
{
	return global && !LLVMIsDeclaration(global) &&
	       !g_str_has_prefix(ir_name(global), "llvm.") &&
	       LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

/* What has __attribute__((used)), as every variable that the host can name does. */
static GPtrArray *marked_as_used(LLVMModuleRef module)
{
	static const char *const lists[] = { "llvm.used", "llvm.compiler.used" };
	GPtrArray *used = g_ptr_array_new();

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		LLVMValueRef list = LLVMGetNamedGlobal(module, lists[i]);

		for (int j = 0; list && j < LLVMGetNumOperands(LLVMGetInitializer(list)); j++)
			g_ptr_array_add(used, ir_strip_casts(
						      LLVMGetOperand(LLVMGetInitializer(list), j)));
	}
	return used;
}

static void refuse_constructors(LLVMModuleRef module)
{
	static const char *const lists[] = { "llvm.global_ctors", "llvm.global_dtors" };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		LLVMValueRef list = LLVMGetNamedGlobal(module, lists[i]), first;

		if (!list || !LLVMGetNumOperands(LLVMGetInitializer(list)))
			continue;
		first = LLVMGetOperand(LLVMGetOperand(LLVMGetInitializer(list), 0), 1);
		fail_at(ir_location(ir_strip_casts(first), NULL),
			"a constructor or a destructor is not supported on a DPU");
	}
}

void write_assembly(const struct options *options, LLVMModuleRef module, const char *path)
{
	struct program *program = program_new(module, headers_of(options));
	g_autoptr(GPtrArray) globals = NULL;
	const char *text;

	refuse_constructors(module);
	ir_optimize(module);
	ir_prepare(module);
	program->is_partial = true;
	globals = ir_globals(module);
	for (unsigned int i = 0; i < globals->len; i++)
		if (is_definition(globals->pdata[i]))
			need_symbol(program, symbol_of(program, globals->pdata[i]));
	text = generate_program(program);
	write_file(path, text, strlen(text));
}

static bool is_entry(const char *name)
{
	return !strcmp(name, "main") || !strcmp(name, ENTRY);
}

/* The host can name the variables of a section of the program's own. */
static bool is_in_named_section(LLVMValueRef global)
{
	const char *section = LLVMIsAGlobalVariable(global) ? LLVMGetSection(global) : NULL;

	return section && *section;
}

/* Hides from other files all that they do not name, which lets LLVM inline, change or drop it. */
static void internalize(LLVMModuleRef module, LLVMModuleRef runtime, struct assembly_names names)
{
	g_autoptr(GPtrArray) globals = ir_globals(module);

	for (unsigned int i = 0; i < globals->len; i++) {
		LLVMValueRef global = globals->pdata[i];
		const char *name = ir_name(global);
		LLVMValueRef namesake = ir_find_global(runtime, name);

		if (is_definition(global) && !ir_is_local(global) && !is_entry(name) &&
		    !is_in_named_section(global) && !g_hash_table_contains(names.mentioned, name) &&
		    (!namesake || ir_is_local(namesake)))
			LLVMSetLinkage(global, LLVMInternalLinkage);
	}
}

/* A program's own definition replaces the runtime's, as it would a library's. */
static void join_runtime(struct program *program, LLVMModuleRef runtime)
{
	g_autoptr(GPtrArray) globals = ir_globals(runtime);
	g_autoptr(GPtrArray) naked = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < globals->len; i++) {
		LLVMValueRef global = globals->pdata[i];
		const char *name = ir_name(global);
		LLVMValueRef own = ir_find_global(program->module, name);

		if (!is_definition(global) || ir_is_local(global))
			continue;
		LLVMSetLinkage(global, LLVMWeakAnyLinkage);
		if (LLVMIsAFunction(global) && (!is_definition(own) || ir_is_local(own)) &&
		    ir_attribute(global, LLVMAttributeFunctionIndex, "naked"))
			g_ptr_array_add(naked, g_strdup(name));
	}
	join_modules(program->module, runtime, "the runtime");
	for (unsigned int i = 0; i < naked->len; i++)
		symbol_of(program, ir_find_global(program->module, naked->pdata[i]))->clobbers =
			NAKED_RUNTIME_CLOBBERS;
}

static struct program *build_program(const struct options *options, LLVMModuleRef module,
				     struct assembly_names names)
{
	char *path = g_strdup_printf("%s/runtime-%s.bc", options->runtime_dir, options->chip->name);
	LLVMModuleRef runtime = parse_object(path, read_file(path), options->chip);
	struct program *program = program_new(module, headers_of(options));
	g_autoptr(GPtrArray) globals = NULL;
	g_autoptr(GPtrArray) used = NULL;

	refuse_constructors(module);
	internalize(module, runtime, names);
	ir_optimize(module);
	ir_prepare(module);
	used = marked_as_used(module);
	program->assembly_labels = names.labels;
	join_runtime(program, runtime);

	globals = ir_globals(module);
	for (unsigned int i = 0; i < globals->len; i++) {
		LLVMValueRef global = globals->pdata[i];

		if (is_entry(ir_name(global)) || g_ptr_array_find(used, global, NULL) ||
		    g_hash_table_contains(names.mentioned, ir_name(global)))
			need_symbol(program, symbol_of(program, global));
	}
	return program;
}

static bool defines(LLVMModuleRef module, struct assembly_names names, const char *name)
{
	return is_definition(ir_find_global(module, name)) ||
	       g_hash_table_contains(names.labels, name);
}

/* The numbers of the command line, and with @has_startup the code that reads them. */
static const char *startup_text(const struct options *options, bool has_startup)
{
	g_autofree char *path = g_build_filename(options->runtime_dir, "crt0.s", NULL);
	GString *text = g_string_new(NULL);

	for (unsigned int i = 0; i < options->link_symbols->len; i++) {
		g_auto(GStrv) parts = g_strsplit(options->link_symbols->pdata[i], "=", 2);

		g_string_append_printf(text, "# 0 \"-D%s\"\n.globl %s; .set %s, %s\n", parts[0],
				       parts[0], parts[0], parts[1] ?: "1");
	}
	/* By its bare name, so that an executable does not depend on where the compiler is. */
	if (has_startup)
		g_string_append_printf(text, "# 1 \"crt0.s\"\n%s", text_of(read_file(path)));
	return text->str;
}

static void add_source(GArray *sources, const char *path, const char *text)
{
	struct dpu_as_source source = { path, text };

	g_array_append_val(sources, source);
}

static struct dpu_assembly *assemble(const struct options *options, struct program *program,
				     bool has_startup, const char *path)
{
	GArray *sources = g_array_new(false, false, sizeof(struct dpu_as_source));
	g_autoptr(GArray) own = ir_assembly_sources(program->module);
	GPtrArray *include_dirs = g_ptr_array_copy(options->include_dirs, NULL, NULL);
	struct dpu_as_input *input = g_new0(struct dpu_as_input, 1);

	add_source(sources, path, generate_program(program));
	for (unsigned int i = 0; i < own->len; i++)
		add_source(sources, g_array_index(own, struct assembly_source, i).path,
			   g_array_index(own, struct assembly_source, i).text);
	add_source(sources, path,
		   ".section .atomic\n.globl __atomic_end_addr\n__atomic_end_addr:\n");
	g_ptr_array_add(include_dirs, NULL);
	*input = (struct dpu_as_input){
		.path = path,
		.text = startup_text(options, has_startup),
		.chip = options->chip,
		.include_dirs = (const char *const *)include_dirs->pdata,
		.debug_dir = options->debug_dir,
		.others = (struct dpu_as_source *)sources->data,
		.nr_others = sources->len,
		.gnu = true,
	};
	return dpu_assemble(input);
}

/* Tasklets may take different ways through main(), so only the largest stack proves anything. */
static u32 largest_stack(const struct dpu_assembly *as, const struct dpu_chip *chip)
{
	s64 largest = 0;

	for (unsigned int i = 0; i < chip->nr_threads; i++) {
		g_autofree char *name = g_strdup_printf("STACK_SIZE_TASKLET_%u", i);

		largest = MAX(largest, dpu_assembly_symbol(as, name));
	}
	return largest;
}

static bool overflows_iram(const struct dpu_assembly *as)
{
	return strstr(dpu_assembly_error(as) ?: "", "but the IRAM of");
}

void write_executable(const struct options *options, LLVMModuleRef module, const char *path)
{
	struct assembly_names names = ir_assembly_names(module);
	bool has_startup = !options->omits_startup && !defines(module, names, ENTRY);
	/* Not LLVMCloneModule(), which loses the addresses of labels. */
	g_autoptr(GBytes) original = object_of(module);
	struct program *program;
	struct dpu_assembly *as;
	LLVMValueRef entry;
	const void *elf;
	size_t size;

	if (has_startup && !defines(module, names, "main") &&
	    !g_hash_table_contains(names.mentioned, "main"))
		fail("the program has no main()");
	program = build_program(options, module, names);
	as = assemble(options, program, has_startup, path);
	if (overflows_iram(as)) {
		module = parse_object(path, original, options->chip);
		ir_prefer_small(module);
		program = build_program(options, module, names);
		as = assemble(options, program, has_startup, path);
		if (!dpu_assembly_error(as) && !options->is_quiet)
			warn_at((struct location){ .file = path },
				"the program did not fit in IRAM, so it was optimised as with -Oz");
	}
	if (!options->is_quiet)
		fputs(dpu_assembly_warnings(as), stderr);
	if (dpu_assembly_error(as)) {
		fputs(dpu_assembly_error(as), stderr);
		exit(EXIT_FAILURE);
	}
	entry = LLVMGetNamedFunction(program->module, "main");
	if (has_startup && entry && !options->is_quiet)
		check_stack(symbol_of(program, entry), largest_stack(as, options->chip));
	elf = dpu_assembly_elf(as, &size);
	write_file(path, elf, size);
}
