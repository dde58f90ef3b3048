// SPDX-License-Identifier: MIT
/* What wrong sources are told. */
#include "selftests/assembler/assemble.h"

TEST(errors_give_the_line)
{
	assert_refused("nop\r\n/*\n*/ frob r0", "t.s:3: error: unknown instruction 'frob'\n");
	assert_refused(".macro m\nfault x\n.endm\n\nm", "t.s:2: error: 'x' is not defined\n"
							"t.s:5: note: in the macro called here\n");
	assert_refused("nop\n.if 1\nnop", "t.s:2: error: .if has no .endif");
	assert_refused("# 7 \"k.c\" 2\nnop\nfrob", "k.c:8: error: unknown instruction");
	assert_refused("nop\n  #  define A 1", "t.s:2: error: this line is for the C preprocessor");
	assert_refused("nop\n/* open\n", "t.s:2: error: this comment has no end");
}

TEST(instructions_that_do_not_fit_are_explained)
{
	assert_refused("add r0, r1", "no form of 'add' takes (register, register)");
	assert_refused("move r0", "no form of 'move' takes (register)");
	assert_refused("add r0, r1, 128, z, 0",
		       "128 is out of range: this form of 'add' takes -128");
	assert_refused("jeq r0, 1024, 0", "this form of 'jeq' takes -1024 to 1023");
	assert_refused("move r0, 1 << 32", "0x100000000 is out of range");
	assert_refused("sd r0, 0, 0xffffffff", "takes -32768 to 32767");
	assert_refused("lsl r0, r0, 32", "takes 0 to 31");
	assert_refused("and r0, r1, r2, ltu, 0", "cannot take the condition 'ltu'");
	assert_refused("add r0, r1, id", "cannot take the register 'id'");
	assert_refused("add one, r1, r2", "cannot take the register 'one'");
	assert_refused("acquire r0, 0", "no form of 'acquire'");
	assert_refused("boot r0, 0, true", "no form of 'boot'");
	assert_refused("ld d1, r0, 0", "'d1' is not defined");
	assert_refused("move r0, r1 + 1", "'r1' is a register");
	assert_refused("add r0 r1 r2", "'r0' is a register");
	assert_refused("nop 1, 2, 3, 4, 5, 6, 7", "more than 6 operands");
	assert_refused(".data; nop", "an instruction cannot go in .data");
}

TEST(bad_symbols_and_expressions_are_explained)
{
	assert_refused("a: a:", "'a' is already defined");
	assert_refused("a: a = 1", "'a' is already defined");
	assert_refused("id: nop", "'id' is a register");
	assert_refused("a-b: nop", "'a-b' cannot be a label");
	assert_refused(".globl absent", "'absent' is not defined");
	assert_refused("a = b; b = a", "depends on itself");
	assert_refused("fault n; n = 1; n = 2", "before the first of its several definitions");
	assert_refused("jump 1b", "no label '1:' before");
	assert_refused("1: jump 1f", "no label '1:' after");
	assert_refused("fault 1 / 0", "division by zero");
	assert_refused("fault 1 << 64", "a shift by 64");
	assert_refused("fault 09", "'09' is not a number");
	assert_refused("fault 99999999999999999999", "does not fit in 64 bits");
	assert_refused("fault (1", "expected ')'");
	assert_refused("fault\xc2\xa0 1", "not the byte 0xc2");
}

TEST(bad_directives_are_explained)
{
	assert_refused("// nothing\n", "t.s: error: the source is empty");
	assert_refused(".frob", "unknown directive '.frob'");
	assert_refused(".section .database", "unknown section '.database'");
	assert_refused(".popsection", "has no .pushsection");
	assert_refused(".data; .byte 256", "256 does not fit in 8 bits");
	assert_refused(".data; .short -32769", "does not fit in 16 bits");
	assert_refused(".long 1", "only whole instructions");
	assert_refused(".section .mram.noinit; .byte 1", "cannot have contents");
	assert_refused(".data; .zero n; n = 1", "the size must be constant");
	assert_refused(".data; .zero -1", "the size is -1");
	assert_refused(".data; .balign 3", "power of two");
	assert_refused("nop; nop; .org 1", "the offset is 1, which is outside 2");
	assert_refused(".data; .ascii \"open", "not closed");
	assert_refused(".data; .ascii \"\\q\"", "unknown escape");
	assert_refused(".endr", "belongs to no block");
	assert_refused(".if 0; .else; .else; .endif", ".else comes after .else");
	assert_refused(".macro m a; .endm; m 1, 2", "too many arguments: 'm' takes 1");
	assert_refused(".macro m; .endm; .macro m; .endm", "'m' is already defined");
	assert_refused(".macro m a, b:req; .endm; m 1", "'m' needs a value for 'b'");
	assert_refused(".loc 1 2", "no .file has the number 1");
	assert_refused(".section .debug_info; nop", "left out of the executable");
	assert_refused(".section .comment; a: .text; jump a", "'a' is not defined");
	assert_refused(".data; .float 1e39", "too large for .float");
	assert_refused(".error \"100%s\"", "error: 100%s");
}

TEST(memories_fill_up)
{
	dpu_assembly_free(assemble_text(".rept 4096; nop; .endr; .data; .zero 65536"));
	assert_refused(".rept 4097; nop; .endr",
		       "4097 instructions, but the IRAM of v1A holds 4096");
	assert_refused(".data; .zero 65536\n.section .dpu_host; .byte 0",
		       "needs 65544 bytes, but the WRAM");
	assert_refused(".data; a: .zero 9; b: .zero 40000\n"
		       ".section .data.stacks; s: .zero 15000; t: .zero 15000",
		       "; largest: b (40000), the tasklets' stacks (30000), a (9)\n");
	assert_refused(".globl f, g; f: nop; loop: nop; g: .rept 5000; nop; .endr",
		       "; largest: g (5000), f (2)\n");
	assert_refused(".section .mram; .fill 0xffffffff, 8", "but the MRAM of v1A holds 67108864");
	assert_refused(".section .atomic; .zero 257",
		       "257 bits, but the atomic memory of v1A holds 256");
}

TEST(expansion_is_bounded)
{
	char deep[1024] = "fault ";

	assert_refused(".macro m; m; .endm; m", "nested more than 200 deep");
	assert_refused(".macro m a; m \\a\\a; .endm; m x", "more than 16 MiB");
	assert_refused(".rept 10000000; .rept 10000000; .endr; .endr", "more than 16 MiB");
	memset(deep + strlen(deep), '(', 1000);
	assert_refused(deep, "nested more than 200 deep");
}

TEST(mutated_sources_end_in_a_program_or_a_message)
{
	static const char sound[] =
		".macro m a, b=2, c:vararg\n.if \\a > 1\n1: add r0, r1, \\b, ?nz, 1b\n.else\n"
		".L\\@: .irp x, \\c\nsw !big, zero, v + 4, \\x /* c */\n.endr\n.endif\n.endm\n"
		".globl f; f: m 2; m 0,, r1, 'x'\n.size f, . - f; .type f, @function\n"
		".pushsection .dpu_host; v: .rept 2; .asciz \"a\\x41\\n\"; .endr; .balign 8\n"
		".section .text.b,\"ax\"\n# 3 \"t.s\"\n\"id\": jump 1f; .text; 1: .previous\n"
		".file 1 \"k\"; .loc 1 2; .comm w, 4; .section .note; .long f; .data\n"
		".long (v << 2) % 3, N; .popsection; N = -~1 // end\n";
	u64 seed = test_seed();

	dpu_assembly_free(assemble_text(sound));
	for (int round = 0; round < 3000; round++) {
		char text[sizeof(sound)];
		struct dpu_assembly *as;
		size_t size;

		strcpy(text, sound);
		for (int edits = 1 + random_below(&seed, 3); edits; edits--)
			text[random_below(&seed, sizeof(sound) - 1)] =
				random_below(&seed, 8) ? sound[random_below(&seed, sizeof(sound))] :
							 (char)random_u64(&seed);
		as = dpu_assemble(
			&(struct dpu_as_input){ .path = "t.s", .text = text, .gnu = round % 2 });
		if (dpu_assembly_error(as))
			assert_non_null(strstr(dpu_assembly_error(as), ": error: "));
		else
			assert_memory_equal(dpu_assembly_elf(as, &size), "\177ELF", 4);
		dpu_assembly_free(as);
	}
}
