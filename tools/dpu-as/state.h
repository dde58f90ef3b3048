/* SPDX-License-Identifier: MIT */
/*
 * The inside of the assembler.
 *
 * There is no linker and there are no relocations: the whole source is run again until every
 * value is known. The first pass measures the sections, which are then placed; in later passes
 * labels have their addresses and bytes are stored. Whatever decides a size or a branch of the
 * source must be constant in the first pass, so that all passes take the same course.
 *
 * The first error ends the assembly, by longjmp(). Memory comes from one arena.
 */
#ifndef DPU_AS_STATE_H
#define DPU_AS_STATE_H

#include <elf.h>
#include <obstack.h>
#include <setjmp.h>
#include <stdlib.h>

#include "isa/executable.h"
#include "tools/dpu-as/assembler.h"

#define MAX_PASSES 8
#define MAX_NESTING 200
#define MAX_FILES 255
#define MAX_FILE_MIB 64
#define MAX_EXPANSION_MIB 16

struct name {
	const char *text;
	int length;
};

/* A label, a directive or an instruction, without comments. */
struct statement {
	const char *text;
	const struct file *file;
	unsigned int line;
	bool is_label;
};

struct block {
	const struct statement *first;
	const struct statement *end;
};

struct file {
	const char *path;
	char *data;
	size_t size;
	/* Once it has been split. */
	struct block *statements;
};

struct section_kind {
	const char *name;
	enum dpu_as_memory memory;
	bool loaded;
};

#define NR_SECTIONS 9

struct section {
	const struct section_kind *kind;
	/* In bytes. The base is 0 in the first pass. */
	u32 base;
	u32 size;
	u32 alignment;
	/* The symbol that grows with the section, and its offset. */
	struct symbol *open_symbol;
	u32 open_offset;
};

struct value {
	s64 number;
	/* Of an address; else NULL. */
	struct section *section;
	/* It cannot be told in this pass. */
	bool unknown;
};

struct symbol {
	struct name name;
	struct symbol *next;
	struct value value;
	/* The last pass that defined it, or 0. */
	unsigned int pass;
	bool is_label;
	bool is_reassigned;
	bool has_type;
	bool has_size;
	/* As in ELF; the size is in bytes. */
	u8 binding;
	u8 type;
	u32 size;
	/* Macros have names of their own, but share the table. */
	const struct macro *macro;
};

struct image {
	u8 *bytes;
	size_t size;
};

struct dpu_assembly {
	const struct dpu_as_input *input;
	const struct dpu_chip *chip;
	struct obstack arena;
	jmp_buf on_error;
	char *error;

	struct file files[MAX_FILES];
	unsigned int nr_files;
	/* A tsearch() tree, and the same symbols in the order of their first mention. */
	void *symbol_tree;
	struct symbol *symbols;
	struct symbol **last_symbol;

	unsigned int pass;
	/* This pass has used a value that it did not know. */
	bool incomplete;
	size_t expanded_bytes;
	unsigned int nr_expansions;
	unsigned int depth;

	/* The statement at hand, the unread rest of its text, and the outermost macro call. */
	const struct statement *statement;
	const char *cursor;
	const struct statement *origin;

	struct section sections[NR_SECTIONS];
	struct section *section;
	struct section *section_stack[MAX_NESTING];
	unsigned int nr_pushed;

	struct image images[DPU_AS_NR_MEMORIES];
	struct image elf;
	/* Where each instruction was written. */
	const struct statement *lines[DPU_MAX_IRAM_SIZE];
};

#define FORMATTED __attribute__((format(printf, 2, 3)))

/* assembler.c */
_Noreturn void as_fail(struct dpu_assembly *as, const char *format, ...) FORMATTED;
void *as_allocate(struct dpu_assembly *as, size_t size);
char *as_print(struct dpu_assembly *as, const char *format, ...) FORMATTED;
void as_enter(struct dpu_assembly *as);

/* source.c */
struct file *as_main_file(struct dpu_assembly *as);
/* Reads a quoted file name, and the file. */
struct file *as_included_file(struct dpu_assembly *as);
struct block as_statements(struct dpu_assembly *as, struct file *file);

/* scan.c: each reads at the cursor, after any blanks. */
size_t as_name_length(const char *text);
/* The end of the string or character constant at @text, or NULL if its line ends first. */
const char *as_skip_quoted(const char *text);
bool as_name_is(struct name name, const char *word);
char as_peek(struct dpu_assembly *as);
bool as_accept(struct dpu_assembly *as, char c);
void as_expect(struct dpu_assembly *as, char c);
_Noreturn void as_expected(struct dpu_assembly *as, const char *what);
void as_expect_end(struct dpu_assembly *as);
struct name as_name(struct dpu_assembly *as);
u8 as_character(struct dpu_assembly *as);
char *as_string(struct dpu_assembly *as, size_t *size);

/* expression.c */
struct value as_expression(struct dpu_assembly *as);
/* An expression that the first pass can tell. */
s64 as_constant(struct dpu_assembly *as, const char *what, s64 least, s64 greatest);

/* symbol.c */
struct symbol *as_find_symbol(const struct dpu_assembly *as, struct name name);
struct symbol *as_symbol(struct dpu_assembly *as, struct name name);
/* Whether this pass has come to its definition. */
bool as_is_defined(const struct dpu_assembly *as, struct name name);
struct value as_symbol_value(struct dpu_assembly *as, struct name name);
struct value as_numeric_label(struct dpu_assembly *as, u64 number, bool forward);
void as_assign(struct dpu_assembly *as, struct name name, struct value value);
void as_define_label(struct dpu_assembly *as, const char *text);
u8 as_symbol_type(const struct symbol *symbol);
bool as_is_private(const struct symbol *symbol);

/* section.c */
void as_reset_sections(struct dpu_assembly *as);
void as_select_section(struct dpu_assembly *as, struct name name);
void as_place_sections(struct dpu_assembly *as);
/* How many bytes a label of the section counts as one. */
unsigned int as_unit(const struct section *section);
u32 as_padded_size(const struct section *section);
struct value as_here(struct dpu_assembly *as);
/* Appends @count copies of an item. */
void as_emit(struct dpu_assembly *as, const void *item, size_t size, size_t count);
void as_align(struct dpu_assembly *as, u32 alignment);

/* flow.c */
void as_run(struct dpu_assembly *as, struct block block);
/* Counts work that the length of the source does not bound. */
void as_charge(struct dpu_assembly *as, u64 bytes);

/* macro.c: the cursor is after the directive or the macro's name. */
void as_define_macro(struct dpu_assembly *as, struct block body);
bool as_call_macro(struct dpu_assembly *as, struct name name);
void as_repeat_for_each(struct dpu_assembly *as, struct block body);

/* directive.c, instruction.c */
void as_directive(struct dpu_assembly *as, struct name name);
void as_instruction(struct dpu_assembly *as, struct name mnemonic);

/* dwarf.c, elf.c */
struct debug_section {
	const char *name;
	struct image image;
};

#define NR_DEBUG_SECTIONS 4

void as_write_dwarf(struct dpu_assembly *as, struct debug_section sections[NR_DEBUG_SECTIONS]);
void as_write_elf(struct dpu_assembly *as);

static inline struct name name_of(const char *text)
{
	return (struct name){ text, strlen(text) };
}

/* Closes what obstack_grow() has gathered in the arena. */
static inline struct image as_finish_image(struct dpu_assembly *as)
{
	size_t size = obstack_object_size(&as->arena);

	return (struct image){ obstack_finish(&as->arena), size };
}

#endif
