// SPDX-License-Identifier: MIT
/*
 * Source that release 0.1.0 and the vendor's tools read differently. It keeps its meaning, with a
 * warning, and --gnu gives it the vendor's.
 */
#include "selftests/assembler/assemble.h"

static void assert_two_meanings(const char *text, const char *own, const char *vendors)
{
	struct dpu_assembly *as = assemble_text(text);

	if (!strstr(dpu_assembly_warnings(as), "test.s:1: warning: "))
		fail_msg("'%s' got no warning", text);
	assert_same_images(as, text, own);
	if (!vendors)
		return;
	as = must_assemble(&(struct dpu_as_input){ .path = "test.s", .text = text, .gnu = true });
	assert_string_equal(dpu_assembly_warnings(as), "");
	assert_same_images(as, text, vendors);
}

TEST(operators_differ)
{
	assert_two_meanings("move r0, 1 << 2 + 1", "move r0, 8", "move r0, 5");
	assert_two_meanings("move r0, 1 + 2 & 4", "move r0, 0", "move r0, 1");
	assert_two_meanings("move r0, 1 | 2 & 4", "move r0, 1", "move r0, 0");
	assert_two_meanings("move r0, 3 * (1 < 2)", "move r0, 3", "move r0, -3");
	assert_two_meanings(".quad -16 >> 2", ".quad -4", ".quad 0x3ffffffffffffffc");
	assert_two_meanings(".if 2 & 2 == 2; nop; .else; stop; .endif", "stop", "nop");
	assert_same_program(".if 1 < 2 && 4 >> 1 == 2; move r0, (1 + 2) << 2; .endif",
			    "move r0, 12");
	/* The other reading would divide by zero, which must not fail the real one. */
	assert_two_meanings("move r0, 8 / (1 | 2 & 4)", "move r0, 8", NULL);
}

TEST(data_differs)
{
	assert_two_meanings(".data; .fill 1, 8, -1", ".data; .quad -1", ".data; .quad 0xffffffff");
	assert_two_meanings(".data; .ascii \"\\x414\"", ".data; .ascii \"A4\"", ".data; .byte 20");
}

TEST(blanks_in_arguments_differ)
{
	assert_two_meanings(".macro m a, b; .ifb \\b; nop; .else; stop; .endif; .endm; m x y",
			    "nop", "stop");
	assert_two_meanings(".irp x, 1 2; nop; .endr", "nop", "nop; nop");
	assert_same_program(".macro m a, b=9; fault \\a; fault \\b; .endm; m 3 -2; m 1 + 2",
			    "fault 1; fault 9; fault 3; fault 9");
}

TEST(code_that_relies_on_the_order_of_the_source_keeps_it)
{
	assert_two_meanings(".section .text.a; fault 1; nop; .section .text.b; nop\n"
			    ".section .text.a; back: stop",
			    "fault 1; nop; nop; stop", "fault 1; nop; stop; nop");
	assert_two_meanings("__bootstrap: nop; .section .text.a; stop; .text; other: fault 1",
			    "nop; stop; fault 1", "nop; fault 1; stop");
	assert_two_meanings("jump 2; .section .text.a; a: fault 1; .text; b: stop",
			    "jump 2; fault 1; stop", "jump 2; stop; fault 1");
	assert_two_meanings("stop; .section .text.a; .org 2; stop", "stop; .quad 0; stop",
			    "stop; .quad 0, 0; stop");
	assert_two_meanings("a: fault b - a; .section .text.b; b: stop; .text; c: bkp",
			    "fault 1; stop; bkp", "fault 2; bkp; stop");
	assert_two_meanings("nop; jump __bootstrap; .section .text.__bootstrap; __bootstrap: stop",
			    "nop; jump 2; stop", "stop; nop; jump 0");
}

TEST(without_a_label_the_first_instruction_of_the_source_is_the_start)
{
	assert_two_meanings(".section .text.start; jump f; .text; f: stop", "jump 1; stop", NULL);
}

TEST(variables_keep_the_order_of_the_source)
{
	static const char text[] = ".data; a: .quad 1; .section .rodata; b: .quad 2\n"
				   ".data; c: .quad 3; .bss; d: .zero 8";

	assert_same_images(assemble_text(text), text, ".data; .quad 1, 2, 3, 0");
	assert_same_images(must_assemble(&(struct dpu_as_input){
				   .path = "t.s", .text = text, .gnu = true }),
			   text, ".data; .quad 2, 0, 1, 3");
	assert_two_meanings("fault b - a; .data; a: .quad 1; .bss; z: .zero 8; .data; b:",
			    "fault 16; .data; .quad 1, 0", "fault 8; .data; .quad 0, 1");
}
