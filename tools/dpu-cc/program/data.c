// SPDX-License-Identifier: MIT
/* Variables and their initial values. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include <inttypes.h>

#include "tools/dpu-cc/program/symbol.h"

#define BYTES_PER_LINE 64

/* Plain bytes wait in @pending, so that a table takes few lines. */
struct printer {
	struct program *program;
	struct location location;
	GByteArray *pending;
};

static void flush(struct printer *p)
{
	GString *out = p->program->text;

	if (!p->pending->len)
		return;
	print_error_location(p->program, p->location);
	g_string_append(out, "\t.ascii \"");
	for (unsigned int i = 0; i < p->pending->len; i++) {
		u8 byte = p->pending->data[i];

		g_string_append_printf(out, g_ascii_isalnum(byte) || byte == ' ' ? "%c" : "\\%03o",
				       byte);
	}
	g_string_append(out, "\"\n");
	g_byte_array_set_size(p->pending, 0);
}

static void add_byte(struct printer *p, u8 byte)
{
	g_byte_array_append(p->pending, &byte, 1);
	if (p->pending->len == BYTES_PER_LINE)
		flush(p);
}

static void add_zeros(struct printer *p, u64 count)
{
	if (p->pending->len && count <= sizeof(u64)) {
		while (count--)
			add_byte(p, 0);
	} else if (count) {
		flush(p);
		print_error_location(p->program, p->location);
		g_string_append_printf(p->program->text, "\t.zero %" PRIu64 "\n", count);
	}
}

/* Prints an expression over addresses, for the assembler to work out. */
static void print_expression(struct printer *p, LLVMValueRef constant)
{
	g_autoptr(GArray) terms = g_array_new(false, false, sizeof(struct term));
	GString *out = p->program->text;
	LLVMOpcode op = ir_opcode(constant);

	if (LLVMIsAGlobalValue(constant)) {
		print_address(p->program, symbol_of(p->program, constant), 0);
	} else if (LLVMIsABlockAddress(constant)) {
		LLVMBasicBlockRef block = LLVMValueAsBasicBlock(LLVMGetOperand(constant, 1));

		print_address(p->program, block_label(p->program, block), 0);
	} else if (LLVMIsAConstantInt(constant) || LLVMIsNull(constant)) {
		g_string_append_printf(out, "%lld",
				       LLVMIsNull(constant) ? 0 :
							      LLVMConstIntGetSExtValue(constant));
	} else if (op == LLVMGetElementPtr) {
		print_expression(p, LLVMGetOperand(constant, 0));
		g_string_append_printf(out, "%+d", (s32)ir_split_offset(constant, terms));
	} else if (op == LLVMAdd || op == LLVMSub) {
		print_expression(p, LLVMGetOperand(constant, 0));
		g_string_append(out, op == LLVMAdd ? "+(" : "-(");
		print_expression(p, LLVMGetOperand(constant, 1));
		g_string_append_c(out, ')');
	} else if (op == LLVMBitCast || op == LLVMAddrSpaceCast || op == LLVMPtrToInt ||
		   op == LLVMIntToPtr || op == LLVMTrunc || op == LLVMZExt || op == LLVMSExt) {
		print_expression(p, LLVMGetOperand(constant, 0));
	} else {
		fail_at(p->location,
			"this initial value is not supported: a DPU has no vectors, %s",
			"and an address can only be added to or subtracted from");
	}
	if (terms->len)
		fail_at(p->location, "an initial value cannot use an address as an index");
}

static void add_constant(struct printer *p, LLVMValueRef constant)
{
	LLVMTypeRef type = LLVMTypeOf(constant);
	u64 size = ir_size(type), done = 0;

	if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
		add_zeros(p, size);
		return;
	}
	if (ir_bits(type) && (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant))) {
		g_autofree u32 *words = ir_constant_words(constant);

		for (; done < DIV_ROUND_UP(ir_bits(type), 8); done++)
			add_byte(p, words[done / 4] >> done % 4 * 8);
	} else if (!ir_nr_members(type)) {
		flush(p);
		print_error_location(p->program, p->location);
		g_string_append_printf(p->program->text, size == 1 ? "\t.byte " : "\t.%ubyte ",
				       (unsigned int)size);
		print_expression(p, constant);
		g_string_append_c(p->program->text, '\n');
		done = size;
	}
	for (unsigned int i = 0; i < ir_nr_members(type); i++) {
		add_zeros(p, ir_member_offset(type, i) - done);
		add_constant(p, ir_constant_member(constant, i));
		done = ir_member_offset(type, i) + ir_size(ir_member_type(type, i));
	}
	add_zeros(p, size - done);
}

void print_variable(struct program *program, const struct symbol *symbol)
{
	struct printer p = { program, symbol->location, g_byte_array_new() };

	if (LLVMIsAGlobalVariable(symbol->value) && LLVMIsThreadLocal(symbol->value))
		fail_at(symbol->location,
			"thread-local variables are not supported: index an array with me()");
	print_symbol_start(program, symbol);
	if (LLVMIsAGlobalAlias(symbol->value)) {
		g_string_append_printf(program->text, "\n\t.set %s, ", symbol->name);
		print_expression(&p, LLVMAliasGetAliasee(symbol->value));
		g_string_append_c(program->text, '\n');
	} else {
		add_constant(&p, LLVMGetInitializer(symbol->value));
		flush(&p);
		print_symbol_end(program, symbol);
	}
	g_byte_array_unref(p.pending);
}
