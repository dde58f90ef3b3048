// SPDX-License-Identifier: MIT
/* Where the pieces of a program go, where it starts, and how several sources become one. */
#include "selftests/assembler/assemble.h"

static struct dpu_as_input two_files(const char *text, const struct dpu_as_source *second)
{
	return (struct dpu_as_input){
		.path = "a.s", .text = text, .others = second, .nr_others = 1
	};
}

static void assert_linked(const char *first, const char *second, const char *plain)
{
	const struct dpu_as_source other = { "b.s", second };
	const struct dpu_as_input input = two_files(first, &other);

	assert_same_images(must_assemble(&input), first, plain);
}

static void assert_not_linked(const char *first, const char *second, const char *message)
{
	const struct dpu_as_source other = { "b.s", second };
	const struct dpu_as_input input = two_files(first, &other);

	assert_input_refused(&input, message);
}

static void assert_warned(const char *text, const char *message)
{
	struct dpu_assembly *as = assemble_text(text);

	assert_non_null(strstr(dpu_assembly_warnings(as), message));
	dpu_assembly_free(as);
}

TEST(start_up_code_comes_first_then_text_then_the_rest)
{
	assert_same_program(".section .text.b; b: fault 3; .text; t: fault 2\n"
			    ".section .text.a; a: fault 4; .section .text.__bootstrap; fault 1",
			    "fault 1; fault 2; fault 3; fault 4");
	assert_same_program("f: jump r23; .section .text.start; __bootstrap: call r23, f; stop",
			    "call r23, 2; stop; jump r23");
}

TEST(a_section_that_is_interrupted_stays_whole)
{
	assert_same_program("jz r0, 1f; .pushsection .text.cold; 1: jump 2f; .popsection; 2: stop",
			    "jz r0, 2; stop; jump 1");
	assert_same_program("nop; .section .text.f; f: jump .; .text; stop", "nop; stop; jump 2");
	assert_same_program(".section .data.table; .long 1f; .section .data.names; 1: .quad 7\n"
			    ".section .data.table; .long 9",
			    ".data; .long 8, 9; .quad 7");
}

TEST(a_main_with_nothing_to_return_to_is_refused)
{
	assert_refused("main: jz r0, 1f\nfault 1\n1: jump r23",
		       "t.s:3: error: this returns, but there is no start-up code");
	assert_refused("main: sd r22, 0, d22; call r23, f; ld d22, r22, 0; jump r23; f: jump r23",
		       "no start-up code to return to");
	assert_refused("f: jump r23; main: call r23, f; stop", "no start-up code to return to");
	assert_refused("jump main; main: jump r23", "no start-up code to return to");
	assert_refused("f: stop; main: jump r23", "no start-up code to call main");
	assert_refused("f: jump r23; __bootstrap: call r23, f; stop", "comes before __bootstrap");
	assert_warned("main: jz id, 1f; jump r23; 1: stop", "if this is reached");
	assert_warned("f: stop; main: stop", "nothing calls main");
}

TEST(a_program_may_start_itself)
{
	assert_same_program("main: call r23, f; stop; f: jump r23", "call r23, 2; stop; jump r23");
	assert_same_program("call r23, main; stop; main: jump r23", "call r23, 2; stop; jump r23");
	assert_same_program("move r23, 1f; main: jump r23; 1: jump .",
			    "move r23, 2; jump r23; jump 2");
	assert_same_program("move r0, main; call r23, r0; stop; main: jump r23",
			    "move r0, 3; call r23, r0; stop; jump r23");
	assert_same_program("nop; __bootstrap: stop", "nop; stop");
}

TEST(files_share_only_global_names)
{
	assert_linked(
		".globl f; N = 1; .macro m; fault N; .endm; .L1: loop: m; jump f; 1: jump loop",
		".globl f; N = 2; .macro m; nop; .endm; f: fault N; .L1: loop: m; jump loop",
		"fault 1; jump 3; jump 0; fault 2; nop; jump 4");
	assert_linked("jump x; x: stop", ".globl x; x: nop", "jump 1; stop; nop");
	assert_not_linked("jump f", "f: stop", "a.s:1: error: 'f' is not defined");
	assert_not_linked("1: stop", "jump 1b", "b.s:1: error: there is no label '1:'");
	assert_not_linked("\n.globl f; f: stop", ".globl f; f: stop",
			  "b.s:1: error: 'f' is already defined, at a.s:2");
	assert_not_linked("NR_TASKLETS = 2", "NR_TASKLETS = 3", "'NR_TASKLETS' is already defined");
}

TEST(weak_and_common_symbols_give_way)
{
	assert_linked(".weak f, g; jump f; move r0, g; f: stop", ".globl f; f: nop",
		      "jump 3; move r0, 0; stop; nop");
	assert_linked("move r0, v; .comm v, 8", "move r0, v; .comm v, 16",
		      "move r0, 8; move r0, 8; .data; .zero 24");
	assert_not_linked(".weak N; N = 1; .data; .zero N", ".globl N; N = 100000",
			  "a symbol that another file replaces");
}

TEST(files_fill_each_section_in_turn)
{
	assert_linked(".section .text.a; fault 3; .text; fault 2; .section .atomic; .org 200\n"
		      ".section .mram.a; .quad 1",
		      "move r0, lock; move r0, __sys_used_mram_end; .section .text.__bootstrap\n"
		      "fault 1; .section .atomic; lock: .zero 1; .section .mram; .byte 2\n"
		      ".section .mram.b; .byte 3",
		      "fault 1; fault 2; move r0, 200; move r0, 24; fault 3\n"
		      ".section .atomic; .zero 201; .section .mram; .quad 1, 2, 3");
}
