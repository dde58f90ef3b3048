// SPDX-License-Identifier: MIT
/* What correct sources mean. */
#include <inttypes.h>
#include <stdio.h>

#include "selftests/assembler/assemble.h"

TEST(expressions_follow_c)
{
	static const struct {
		const char *text;
		s64 value;
	} cases[] = {
		{ "2 + 3 * 4", 14 },
		{ "(2 + 3) * 4", 20 },
		{ "10 - 3 - 2", 5 },
		{ "1 << 2 + 1", 8 },
		{ "1 | 2 & 6 ^ 7", 5 },
		{ "-7 / 2 * 10 + -7 % 2", -31 },
		{ "-16 >> 2", -4 },
		{ "~5 + !0 + !7", -5 },
		{ "(1 < 2) + (2 <= 2) + (1 > 2) + (1 >= 2) + (1 == 1) + (1 != 1)", 3 },
		{ "0 || 3 && 4", 1 },
		{ "0x1F + 0b101 + 010", 44 },
		{ "'A' + '\\n' + ';'", 134 },
		{ "(1 << 63) / -1", INT64_MIN },
		{ "DPU_NR_THREADS + DPU_V1B", 24 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char text[100];

		sprintf(text, ".quad %s", cases[i].text);
		if ((s64)assemble_word(text) != cases[i].value)
			fail_msg("%s is not %" PRId64, cases[i].text, cases[i].value);
	}
}

TEST(labels_count_instructions)
{
	assert_same_program("nop; here: jump there; jump .; there: jump here + 1",
			    "nop; jump 3; jump 2; jump 2");
	assert_same_program("1: jump 1f; 1: jump 1b; jump 1f; 2: 1: jump 2b",
			    "jump 1; jump 1; jump 3; jump 3");
	assert_same_program("nop; .org 2; last: jump last", "nop; .quad 0; jump 2");
}

TEST(symbols_may_be_defined_after_their_use)
{
	assert_same_program("move r0, A; A = B * 2; B = end - 1; .data; .zero 8; end:",
			    "move r0, 14; .data; .zero 8");
	assert_same_program("n = 1; move r0, n; .set n, n + 1; move r0, n",
			    "move r0, 1; move r0, 2");
}

TEST(the_place_tells_a_symbol_from_a_condition)
{
	assert_same_program("nop; c: add r0, r0, c, c, c; jump c; move r0, z; z:",
			    "nop; add r0, r0, 1, c, 1; jump 1; move r0, 4");
}

TEST(sections_are_laid_out_in_a_fixed_order)
{
	struct dpu_assembly *as = assemble_text(".section .mram; filled: .long 1\n"
						".section .mram.noinit, \"aw\"; empty: .zero 12\n"
						".section .data.stacks; stack: .zero 8\n"
						".section .dpu_host; .balign 32; shared: .byte 1\n"
						".section .rodata.str; text: .byte 1\n"
						".pushsection .atomic; .zero 3; lock: .popsection\n"
						"next: .bss; zeroed: .zero 1");

	assert_int_equal(dpu_assembly_symbol(as, "text"), 0);
	assert_int_equal(dpu_assembly_symbol(as, "next"), 1);
	assert_int_equal(dpu_assembly_symbol(as, "zeroed"), 1);
	assert_int_equal(dpu_assembly_symbol(as, "shared"), 32);
	assert_int_equal(dpu_assembly_symbol(as, "stack"), 40);
	assert_int_equal(dpu_assembly_symbol(as, "lock"), 3);
	assert_int_equal(dpu_assembly_symbol(as, "empty"), 0);
	assert_int_equal(dpu_assembly_symbol(as, "filled"), 16);
	assert_int_equal(dpu_assembly_symbol(as, "__sys_used_mram_end"), 24);
	assert_int_equal(dpu_assembly_symbol(as, "NR_TASKLETS"), 1);
	dpu_assembly_free(as);
}

TEST(data_is_little_endian)
{
	static const char expected[24] = "\xff\x02\x01\xfe\xff\xff\xff\x61;//\0\t\0"
					 "\x07\x07\x09\0\x09\0\0\0\x01";
	struct dpu_assembly *as = assemble_text(".data; .byte 255; .short 0x102; .long -2\n"
						".ascii \"a;//\", \"\\0\"; .asciz \"\\x09\"\n"
						".space 2, 7; .fill 2, 2, 9; .zero 1; .p2align 1\n"
						".byte 1");
	size_t size;
	const void *wram = dpu_assembly_image(as, DPU_AS_WRAM, &size);

	assert_int_equal(size, sizeof(expected));
	assert_memory_equal(wram, expected, size);
	dpu_assembly_free(as);
}

TEST(conditions_choose_one_branch)
{
	assert_same_program(".if 0; .if 1; junk; .else; junk; .endif\n"
			    ".elseif 2 > 1; nop; .elseif unknown; junk; .else; junk; .endif",
			    "nop");
	assert_same_program(".ifdef later; junk; .endif; later: .ifdef later; nop; .endif", "nop");
	assert_same_program("a: nop; .if . - a == 1; stop; .endif", "nop; stop");
}

TEST(blocks_repeat)
{
	assert_same_program("n = 0; .rept 2; .rept 2; fault n; n = n + 1; .endr; .endr",
			    "fault 0; fault 1; fault 2; fault 3");
	assert_same_program(".irp n, 1, 2; move r\\n, \\n; .endr; .rept 0; junk; .endr",
			    "move r1, 1; move r2, 2");
}

TEST(macros_take_arguments)
{
	assert_same_program(".macro put to, value = 7; move \\to, \\value; .endm\n"
			    "put r1; put r2, (1 + 2) * 3",
			    "move r1, 7; move r2, 9");
	assert_same_program(
		".macro wide op rest:vararg; \\op\\().u \\rest; .endm; wide clz, d0, r1",
		"clz.u d0, r1");
	assert_same_program(".macro spin; .L\\@: jump .L\\@; .endm; spin; spin", "jump 0; jump 1");
	assert_same_program(
		".macro down n; .if \\n; fault \\n; down \\n - 1; .endif; .endm; down 2",
		"fault 2; fault 1");
	assert_same_program(".macro m x; .ifb \\x; nop; .else; \\x; .endif; .endm; m; m stop",
			    "nop; stop");
	assert_same_program(".macro say s; .ascii \\s, \"<\\s>\"; .endm; .data; say \"a, b\"",
			    ".data; .ascii \"a, b<a, b>\"");
}

TEST(arguments_may_be_required_or_named)
{
	assert_same_program(".macro put to:req value:req; move \\to, \\value; .endm\n"
			    "put r1, 2; put value = 3, to=r2; .purgem put; .macro put; .endm",
			    "move r1, 2; move r2, 3");
	assert_same_program(
		".macro m x; .ifc \\x, r0; nop; .endif; .ifnc \\x,r0; stop; .endif; .endm\n"
		"m r0; m r1; .ifeq 0; fault 1; .endif; .ifne 0; junk; .endif",
		"nop; stop; fault 1");
}

TEST(quotes_make_any_name_a_symbol)
{
	assert_same_program(
		".data; .zero 4; \"id\": .zero 4; \"\xc3\xa9 1\": .set \"r0\", 3; .text\n"
		"lw r0, id, \"id\" + \"r0\"; move r0, \"\xc3\xa9 1\"; .size \"id\", 4",
		"lw r0, id, 7; move r0, 8; .data; .zero 8");
}

TEST(directives_of_compilers_are_taken)
{
	assert_same_program(
		"# a comment\n.file \"k.c\"; .hidden f; .type f, %function; f: .cfi_startproc\n"
		"move r0, 1UL; .p2align 4; .cfi_endproc; .p2align 5,, 8\n"
		".section .debug_info,\"\",@progbits; .Lunit: .long .Lend - .Lunit; .uleb128 f\n"
		".previous; stop; .section \".note.GNU-stack\",\"\"; .section own,\"aw\"\n"
		".float 1.5; .balign 8, 0xaa; .double -2; .local v; .comm v, 8, 4; .ident \"cc\"",
		"move r0, 1; nop; stop; .data; .zero 8\n"
		".section .dpu_host; .long 0x3fc00000, 0xaaaaaaaa; .quad 0xc000000000000000");
}

TEST(spelling_and_line_ends_do_not_matter)
{
	assert_same_program("\xef\xbb\xbf\r\n\t.TEXT \r\n top :\tADD.U  D0 ,ID8,R1 , NZ,top\r"
			    "/* a\n b */ lw !BIG, /**/ r0, r1, 0 // it's \"done\r\n;;",
			    "add.u d0, id8, r1, nz, 0; lw !big, r0, r1, 0");
}
