// SPDX-License-Identifier: MIT
/* Writes a finished function as source for the assembler. */
#include <stdlib.h>

#include "isa/form.h"
#include "tools/dpu-cc/machine/machine.h"

static void print_register(GString *out, int reg, bool is_pair)
{
	struct dpu_operand operand = { .kind = is_pair ? DPU_OPERAND_PAIR : DPU_OPERAND_REGISTER,
				       .value = reg };
	char text[DPU_OPERAND_TEXT_SIZE];

	dpu_format_operand(&operand, text);
	g_string_append(out, text);
}

/* Operands come with a comma after each; the last comma is cut off at the end. */
static void add_register(GString *out, int reg, bool is_pair)
{
	print_register(out, reg, is_pair);
	g_string_append(out, ", ");
}

static void add_constant(struct program *program, struct operand constant)
{
	print_address(program, constant.symbol, constant.number);
	g_string_append(program->text, ", ");
}

static void add_result(GString *out, const struct insn *insn)
{
	add_register(out, insn->nr_defs ? insn->defs[insn->nr_defs - 1] : DPU_REG_ZERO,
		     insn->nr_defs == 2);
}

static void add_sources(struct program *program, const struct insn *insn)
{
	bool is_shift_add = insn->op >= DPU_OP_LSL_ADD && insn->op <= DPU_OP_ROL_ADD;
	bool is_reversed = insn->op == DPU_OP_RSUB || insn->op == DPU_OP_RSUBC;
	GString *out = program->text;

	if (is_shift_add) {
		add_register(out, insn->uses[1], false);
		add_register(out, insn->uses[0], false);
		add_constant(program, number(insn->shift));
	} else if (insn->op == DPU_OP_MOVD) {
		add_register(out, insn->uses[1], true);
	} else if (is_reversed && insn->has_immediate) {
		add_constant(program, insn->immediate);
		add_register(out, insn->uses[0], false);
	} else {
		for (unsigned int i = 0; i < insn->nr_uses; i++)
			add_register(out, insn->uses[i], false);
		if (insn->has_immediate)
			add_constant(program, insn->immediate);
	}
}

static const char *mnemonic_of(const struct insn *insn)
{
	switch (insn->op) {
	case OP_MOVE:
		return "move";
	case OP_JUMP:
	case OP_RETURN:
		return "jump";
	case DPU_OP_RSUB:
		return insn->has_immediate ? "sub" : "rsub";
	case DPU_OP_RSUBC:
		return insn->has_immediate ? "subc" : "rsubc";
	default:
		return dpu_opcode_names[insn->op];
	}
}

static void add_operands(struct program *program, const struct insn *insn)
{
	GString *out = program->text;

	if (insn->op == OP_RETURN) {
		add_register(out, REG_RETURN, false);
	} else if (insn->op == DPU_OP_CALL) {
		add_register(out, REG_RETURN, false);
		if (insn->has_immediate)
			add_constant(program, insn->immediate);
		else
			add_register(out, insn->uses[0], false);
	} else if (is_store(insn)) {
		add_register(out, insn->uses[0], false);
		add_constant(program, insn->immediate);
		if (insn->nr_uses == 1)
			add_constant(program, number(insn->stored));
		else
			add_register(out, insn->uses[insn->nr_uses - 1], insn->nr_uses == 3);
	} else {
		if (is_arithmetic(insn) || is_load(insn))
			add_result(out, insn);
		add_sources(program, insn);
	}
	if (insn->has_table)
		g_string_append(out, ". + 1, ");
	if (insn->condition)
		g_string_append_printf(out, "%s, ", dpu_condition_names[insn->condition]);
	if (insn->jumps)
		add_constant(program,
			     (struct operand){ .symbol = insn->block->successors[0]->label });
}

static void print_instruction(struct program *program, const struct insn *insn)
{
	const struct symbol *symbol = insn->immediate.symbol;
	GString *out = program->text;

	if (symbol && !symbol->value && !symbol->is_label)
		print_error_location(program, insn->location);
	g_string_append_printf(out, "\t%s%s ", mnemonic_of(insn),
			       insn->widening == DPU_DEST_PAIR_UNSIGNED ? ".u" :
			       insn->widening == DPU_DEST_PAIR_SIGNED	? ".s" :
									  "");
	add_operands(program, insn);
	g_string_truncate(out, out->len - strlen(", "));
	g_string_append_c(out, '\n');
	for (unsigned int i = 0; insn->has_table && i < insn->block->nr_successors; i++)
		g_string_append_printf(out, "\tjump %s\n", insn->block->successors[i]->label->name);
}

static void print_asm_operand(struct program *program, const struct insn *insn,
			      const struct asm_operand *operand, char modifier)
{
	const int *regs = operand->kind == ASM_OUTPUT ? insn->defs : insn->uses;
	GString *out = program->text;

	if (modifier && !strchr("QRcl", modifier))
		fail_at(insn->location, "inline assembly has the unknown operand modifier '%c'",
			modifier);
	if (operand->kind == ASM_CONSTANT)
		print_address(program, operand->constant.symbol, operand->constant.number);
	else if (operand->kind == ASM_LABEL)
		print_address(program, insn->block->successors[operand->successor]->label, 0);
	else if (operand->high < 0 || modifier == 'Q')
		print_register(out, regs[operand->low], false);
	else
		print_register(out, regs[operand->high], modifier != 'R');
	if (operand->kind == ASM_MEMORY)
		g_string_append(out, ", 0");
}

/* @text follows a '$', and is one of: $, N, {N}, {N:M} and {:uid}. Returns what comes after. */
static const char *substitute(struct program *program, const struct insn *insn, const char *text,
			      unsigned int unique)
{
	bool has_braces = *text == '{';
	unsigned long index;
	char *end;

	if (*text == '$') {
		g_string_append_c(program->text, '$');
		return text + 1;
	}
	if (g_str_has_prefix(text, "{:uid}")) {
		g_string_append_printf(program->text, "%u", unique);
		return text + strlen("{:uid}");
	}
	index = strtoul(text + has_braces, &end, 10);
	if (end == text + has_braces || index >= insn->assembly->nr_operands)
		fail_at(insn->location, "inline assembly names an operand that it does not have");
	print_asm_operand(program, insn, &insn->assembly->operands[index],
			  has_braces && *end == ':' ? end[1] : 0);
	return has_braces ? strchr(end, '}') + 1 : end;
}

static void print_inline_asm(struct program *program, const struct insn *insn)
{
	const char *text = insn->assembly->text;
	unsigned int unique = program->nr_labels++;

	while (*text) {
		print_error_location(program, insn->location);
		g_string_append_c(program->text, '\t');
		while (*text && *text != '\n') {
			if (*text == '$')
				text = substitute(program, insn, text + 1, unique);
			else
				g_string_append_c(program->text, *text++);
		}
		g_string_append_c(program->text, '\n');
		text += *text == '\n';
	}
}

void print_function(struct function *f)
{
	struct program *program = f->program;

	print_symbol_start(program, f->symbol);
	for (struct block *block = f->blocks; block; block = block->next) {
		block->label->is_started = true;
		if (block != f->blocks)
			g_string_append_printf(program->text, "%s:\n", block->label->name);
		for (struct insn *insn = block->first; insn; insn = insn->next) {
			print_source_line(program, insn->location.file ? insn->location :
									 f->symbol->location);
			if (insn->op == OP_ASM)
				print_inline_asm(program, insn);
			else
				print_instruction(program, insn);
		}
	}
	print_symbol_end(program, f->symbol);
}
