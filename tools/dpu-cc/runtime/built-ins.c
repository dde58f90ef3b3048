// SPDX-License-Identifier: MIT
/*
 * Prints built_ins.h: a macro of inline assembly for each form of the instruction table. Its name
 * has the mnemonic and a letter for each operand, as in __builtin_mul_ul_ul_rrr(rc, ra, rb).
 */
#include <stdio.h>

#include "isa/form.h"

static const char *const parameters[] = {
	[ROLE_RC] = "rc",
	[ROLE_RA] = "ra",
	[ROLE_RB] = "rb",
	[ROLE_IMMEDIATE] = "imm",
	[ROLE_DMA_LENGTH] = "length",
	[ROLE_SHIFT] = "shift",
	[ROLE_OFFSET] = "offset",
	[ROLE_TARGET] = "target",
	[ROLE_SET] = "condition",
	[ROLE_JUMP] = "condition",
	[ROLE_ENDIANNESS] = "endianness",
};

static char letter_of(enum dpu_field_id id)
{
	static const char by_kind[] = {
		[DPU_OPERAND_NUMBER] = 'i',    [DPU_OPERAND_REGISTER] = 'r',
		[DPU_OPERAND_BOUNDED] = 's',   [DPU_OPERAND_PAIR] = 'r',
		[DPU_OPERAND_CONDITION] = 'c', [DPU_OPERAND_ENDIANNESS] = 'e',
	};

	switch (id) {
	case F_ZERO:
		return 'z';
	case F_FALSE:
		return 'f';
	case F_RA_CONSTANT:
		return 'k';
	default:
		return by_kind[dpu_fields[id].kind];
	}
}

/* A register is a C expression. Any other operand is a string, or is the same every time. */
static bool is_register(enum dpu_field_id id)
{
	return strchr("rsk", letter_of(id));
}

static const char *parameter_of(enum dpu_field_id id)
{
	return id == F_ZERO ? "zero" : id == F_FALSE ? "never" : parameters[dpu_fields[id].role];
}

static const char *widening_of(const struct dpu_form *form, const char *zeros, const char *sign)
{
	if (form->destination == DPU_DEST_PAIR_UNSIGNED)
		return zeros;
	return form->destination == DPU_DEST_PAIR_SIGNED ? sign : "";
}

static void print_name(const struct dpu_form *form)
{
	printf("#define __builtin_%s%s_", dpu_opcode_names[form->opcode],
	       widening_of(form, "_u", "_s"));
	for (unsigned int i = 0; i < form->nr_fields; i++)
		putchar(letter_of(form->fields[i]));
	putchar('(');
	for (unsigned int i = 0; i < form->nr_fields; i++)
		printf("%s%s", i ? ", " : "", parameter_of(form->fields[i]));
	printf(") \\\n\t");
}

static void print_instruction(const struct dpu_form *form)
{
	unsigned int nr_registers = 0;

	printf("\"%s%s%s", dpu_opcode_names[form->opcode], dpu_form_is_bounded(form) ? "s" : "",
	       widening_of(form, ".u", ".s"));
	for (unsigned int i = 0; i < form->nr_fields; i++) {
		enum dpu_field_id id = form->fields[i];

		fputs(i ? ", " : " ", stdout);
		if (is_register(id))
			printf("%%%u", nr_registers++);
		else if (id == F_ZERO || id == F_FALSE)
			fputs(id == F_ZERO ? "zero" : "false", stdout);
		else
			printf("\" %s \"", parameter_of(id));
	}
	putchar('"');
}

static void print_registers(const struct dpu_form *form, bool outputs, const char *constraint)
{
	const char *separator = "";

	printf(" :");
	for (unsigned int i = 0; i < form->nr_fields; i++) {
		enum dpu_field_id id = form->fields[i];
		bool is_output = dpu_fields[id].role == ROLE_RC;

		if (!is_register(id) || is_output != outputs)
			continue;
		printf("%s \"%s\"(%s)", separator, constraint, parameter_of(id));
		separator = ",";
	}
}

/* Whether the compiler may move the instruction, or drop it when its result is not used. */
static bool is_pure(const struct dpu_form *form)
{
	if (form->opcode <= DPU_OP_RSUBC || form->opcode >= DPU_OP_LBU)
		return false;
	for (unsigned int i = 0; i < form->nr_fields; i++)
		if (letter_of(form->fields[i]) == 'c')
			return false;
	return true;
}

static bool print_macro(const struct dpu_form *form, void *unused)
{
	/* A step may leave the low half of its destination as it was. */
	bool is_step = form->opcode == DPU_OP_MUL_STEP || form->opcode == DPU_OP_DIV_STEP;

	(void)unused;
	print_name(form);
	printf("__asm__%s(", is_pure(form) ? "" : " volatile");
	print_instruction(form);
	print_registers(form, true, is_step ? "+r" : "=r");
	print_registers(form, false, "r");
	puts(form->opcode >= DPU_OP_LBU ? " : \"memory\")" : ")");
	return false;
}

int main(void)
{
	puts("/*\n"
	     " * A macro for each form of each instruction, generated from the instruction table.\n"
	     " * Registers (rc, ra, rb) are C expressions, of 64 bits for a pair. Other operands are\n"
	     " * strings of assembly: __builtin_lw_erri(\"!big\", word, pointer, \"4\").\n"
	     " */\n"
	     "#ifndef __DPU_BUILT_INS_H\n"
	     "#define __DPU_BUILT_INS_H\n");
	for (int opcode = 0; opcode < DPU_NR_OPCODES; opcode++)
		dpu_visit_forms(opcode, print_macro, NULL);
	puts("\n#endif");
	return fflush(stdout) || ferror(stdout);
}
