// SPDX-License-Identifier: MIT
/* Generates the functions and variables that a program needs, and no others. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include "tools/dpu-cc/select/select.h"

static void generate_function(struct program *program, struct symbol *symbol);

/* A callee goes first, so that its callers can keep values in the registers that it spares. */
static void generate_callees(struct function *f)
{
	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->first; insn; insn = insn->next) {
			struct symbol *callee = insn->immediate.symbol;

			if (insn->op != DPU_OP_CALL || !callee || !callee->value ||
			    !LLVMIsAFunction(callee->value) || insn->immediate.number)
				continue;
			generate_function(f->program, callee);
			g_ptr_array_add(f->symbol->callees, callee);
			if (!f->program->is_partial || ir_is_local(callee->value))
				insn->clobbers &= callee->clobbers;
		}
	}
}

static void generate_function(struct program *program, struct symbol *symbol)
{
	struct function *f;

	if (symbol->is_started)
		return;
	symbol->is_started = true;
	f = select_function(program, symbol);
	analyze_flow(f);
	place_locals(f);
	remove_dead_code(f);
	generate_callees(f);
	move_code(f);
	allocate_registers(f);
	finish_frame(f);
	lay_out_blocks(f);
	print_function(f);
}

/* Returns the text of each variable. Making it shows what else is needed. */
static GHashTable *generate_needed(struct program *program)
{
	GHashTable *variables = g_hash_table_new(NULL, NULL);
	GString *code = program->text;

	for (unsigned int i = 0; i < program->needed->len; i++) {
		struct symbol *symbol = program->needed->pdata[i];

		if (symbol->value && LLVMIsAFunction(symbol->value)) {
			generate_function(program, symbol);
		} else if (symbol->value) {
			program->text = g_string_new(NULL);
			print_variable(program, symbol);
			g_hash_table_insert(variables, symbol->value, program->text);
			program->text = code;
		}
	}
	return variables;
}

const char *generate_program(struct program *program)
{
	g_autoptr(GPtrArray) globals = NULL;
	g_autoptr(GHashTable) variables = NULL;
	GString *out = program->text;
	size_t length;

	g_string_append(out, LLVMGetModuleInlineAsm(program->module, &length));
	variables = generate_needed(program);

	/* Variables keep the order of the source, since a host may know MRAM by its offsets. */
	globals = ir_globals(program->module);
	for (unsigned int i = 0; i < globals->len; i++) {
		const GString *text = g_hash_table_lookup(variables, globals->pdata[i]);

		if (text)
			g_string_append(out, text->str);
		else if (LLVMGetLinkage(globals->pdata[i]) == LLVMExternalWeakLinkage)
			g_string_append_printf(out, "\t.weak %s\n",
					       symbol_of(program, globals->pdata[i])->name);
	}
	/* A program may take the address of a label that nothing can reach. */
	for (unsigned int i = 0; i < program->needed->len; i++) {
		const struct symbol *symbol = program->needed->pdata[i];

		if (symbol->is_label && !symbol->is_started)
			g_string_append_printf(out, "\t.set %s, 1\n", symbol->name);
	}
	return out->str;
}
