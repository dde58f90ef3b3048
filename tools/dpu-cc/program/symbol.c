// SPDX-License-Identifier: MIT
/* Names for the assembler, and the directives that go around a definition. */
#include "tools/dpu-cc/machine/machine.h"

/* LLVM puts this before a name that the source gave with __asm__. */
#define VERBATIM '\1'

struct program *program_new(LLVMModuleRef module, const char *headers)
{
	struct program *program = g_new0(struct program, 1);

	program->module = module;
	program->headers = headers;
	program->assembly_labels = g_hash_table_new(g_str_hash, g_str_equal);
	program->symbols = g_hash_table_new(NULL, NULL);
	program->files = g_hash_table_new(NULL, NULL);
	program->needed = g_ptr_array_new();
	program->text = g_string_new(NULL);
	return program;
}

static struct symbol *symbol_new(const char *name)
{
	struct symbol *symbol = g_new0(struct symbol, 1);

	symbol->name = name;
	symbol->clobbers = CALLER_SAVED_REGS;
	symbol->callees = g_ptr_array_new();
	return symbol;
}

struct symbol *label_new(struct program *program)
{
	struct symbol *label = symbol_new(g_strdup_printf(".L%u", program->nr_labels++));

	label->is_label = true;
	return label;
}

/* Quotes keep the assembler from taking a name for a register, or from ending it early. */
static const char *spell(const char *name)
{
	static GRegex *plain;

	if (!plain)
		plain = g_regex_new("^(?!([rds]\\d+|zero|one|[lm]neg|id[248]?|true|false)$)"
				    "[a-z_][\\w.]*$",
				    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	return g_regex_match(plain, name, 0, NULL) ? g_strdup(name) :
						     g_strdup_printf("\"%s\"", name);
}

static bool is_replaced(const struct program *program, LLVMValueRef global)
{
	return LLVMGetLinkage(global) == LLVMWeakAnyLinkage &&
	       g_hash_table_contains(program->assembly_labels, ir_name(global));
}

struct symbol *symbol_of(struct program *program, LLVMValueRef global)
{
	struct symbol *symbol = g_hash_table_lookup(program->symbols, global);
	const char *name = ir_name(global);

	if (symbol)
		return symbol;
	if (LLVMGetLinkage(global) == LLVMPrivateLinkage || !*name)
		symbol = symbol_new(label_new(program)->name);
	else
		symbol = symbol_new(spell(name + (*name == VERBATIM)));
	if (!LLVMIsDeclaration(global) && !is_replaced(program, global) &&
	    LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage)
		symbol->value = global;
	symbol->is_in_mram = ir_is_in_mram(global) ||
			     (!LLVMIsAGlobalAlias(global) &&
			      g_str_has_prefix(LLVMGetSection(global) ?: "", ".mram"));
	symbol->location = ir_location(global, program->headers);
	g_hash_table_insert(program->symbols, global, symbol);
	return symbol;
}

struct symbol *block_label(struct program *program, LLVMBasicBlockRef block)
{
	if (!g_hash_table_contains(program->symbols, block))
		g_hash_table_insert(program->symbols, block, label_new(program));
	return g_hash_table_lookup(program->symbols, block);
}

LLVMValueRef runtime_global(struct program *program, const char *name)
{
	LLVMValueRef global = ir_find_global(program->module, name);

	return global ?: LLVMAddGlobal(program->module, LLVMInt8Type(), name);
}

void need_symbol(struct program *program, struct symbol *symbol)
{
	if (!symbol->is_needed)
		g_ptr_array_add(program->needed, symbol);
	symbol->is_needed = true;
}

void print_address(struct program *program, struct symbol *symbol, s32 offset)
{
	if (symbol) {
		need_symbol(program, symbol);
		g_string_append(program->text, symbol->name);
	}
	if (offset || !symbol)
		g_string_append_printf(program->text, symbol ? "%+d" : "%d", offset);
}

static void print_path(GString *out, const char *path)
{
	g_autofree char *escaped = g_strescape(path, NULL);

	g_string_append_printf(out, " \"%s\"\n", escaped);
}

void print_error_location(struct program *program, struct location location)
{
	if (!location.file)
		return;
	g_string_append_printf(program->text, "# %u", location.line);
	print_path(program->text, location.file);
}

void print_source_line(struct program *program, struct location location)
{
	unsigned int number = GPOINTER_TO_UINT(g_hash_table_lookup(program->files, location.file));

	if (!location.file ||
	    (location.file == program->line.file && location.line == program->line.line))
		return;
	if (!number) {
		number = g_hash_table_size(program->files) + 1;
		g_hash_table_insert(program->files, (gpointer)location.file,
				    GUINT_TO_POINTER(number));
		g_string_append_printf(program->text, "\t.file %u", number);
		print_path(program->text, location.file);
	}
	g_string_append_printf(program->text, "\t.loc %u %u\n", number, location.line);
	program->line = location;
}

static void print_section(GString *out, LLVMValueRef global)
{
	const char *section = LLVMGetSection(global);
	bool is_code = LLVMIsAFunction(global);

	if (section && *section)
		g_string_append_printf(out, "\n\t.section \"%s\", \"a%c\"\n", section,
				       is_code ? 'x' : 'w');
	else if (is_code)
		g_string_append(out, "\n\t.text\n");
	else
		g_string_append(out,
				ir_is_in_mram(global) ? "\n\t.section .mram\n" : "\n\t.data\n");
}

void print_symbol_start(struct program *program, const struct symbol *symbol)
{
	LLVMValueRef global = symbol->value;
	GString *out = program->text;

	if (!ir_is_local(global))
		g_string_append_printf(out, "\n\t.%s %s",
				       LLVMGetLinkage(global) == LLVMExternalLinkage ? "globl" :
										       "weak",
				       symbol->name);
	if (LLVMIsAGlobalAlias(global))
		return;
	print_section(out, global);
	if (LLVMIsAGlobalVariable(global))
		g_string_append_printf(out, "\t.balign %u\n",
				       g_strcmp0(LLVMGetSection(global), ".atomic") ?
					       ir_variable_alignment(global, LLVMGlobalGetValueType(
										     global)) :
					       1);
	g_string_append_printf(out, "\t.type %s, @%s\n", symbol->name,
			       LLVMIsAFunction(global) ? "function" : "object");
	print_error_location(program, symbol->location);
	g_string_append_printf(out, "%s:\n", symbol->name);
}

void print_symbol_end(struct program *program, const struct symbol *symbol)
{
	g_string_append_printf(program->text, "\t.size %s, . - %s\n", symbol->name, symbol->name);
}
