/* SPDX-License-Identifier: MIT */
/*
 * The inside of the assembler.
 *
 * There are no object files and no relocations: all sources are run again until every value is
 * known. The first pass measures the sections, which are then placed; in later passes labels have
 * their addresses and bytes are stored. Whatever decides a size or a branch of the source must be
 * constant in the first pass, so that all passes take the same course.
 *
 * Each source, with the files that it includes, is a unit with names of its own. What a unit puts
 * in a section of one name, such as .text.main, is a piece; pieces make up the executable's
 * sections.
 *
 * The first error ends the assembly, by longjmp(). Memory comes from arenas.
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
#define MAX_FILES 1024
#define MAX_FILE_MIB 64
#define MAX_EXPANSION_MIB 16

#define STARTUP_SYMBOL "__bootstrap"
#define STARTUP_SECTION ".text." STARTUP_SYMBOL

struct name {
	const char *text;
	int length;
};

struct place {
	const struct file *file;
	unsigned int line;
};

/* A label, a directive or an instruction, without comments. */
struct statement {
	const char *text;
	struct place place;
	bool is_label;
};

struct block {
	const struct statement *first;
	const struct statement *end;
};

struct file {
	const char *path;
	/* NULL if the file has only been named, by a line marker or by .file. */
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

enum section_index {
	SECTION_TEXT,
	SECTION_ATOMIC,
	SECTION_DATA,
	SECTION_HOST,
	SECTION_STACKS,
	SECTION_CACHE,
	SECTION_HEAP,
	SECTION_MRAM_NOINIT,
	SECTION_MRAM,
	NR_SECTIONS,
};

/* A range of a memory that statements append to. All in bytes; @base is 0 in the first pass. */
struct extent {
	u64 base;
	u64 size;
	u64 measured_size;
	/* 0 until a directive asks for one. */
	u32 alignment;
	/* The symbol that grows with the extent, and its offset. */
	struct symbol *open_symbol;
	u64 open_offset;
};

/* What order.c has seen of a section in this pass. */
struct order {
	struct piece *first;
	struct piece *last;
	bool has_several;
	/* Evidence that the source needs its own order, or needs each piece in one stretch. */
	struct place needs_source_order;
	bool needs_whole_pieces;
};

struct section {
	const struct section_kind *kind;
	struct extent extent;
	/* Its pieces all append to @extent, instead of following each other whole. */
	bool in_source_order;
	struct order order;
};

/* What order.c has seen of a piece in this pass. A stretch ends where another piece intervenes. */
struct stretches {
	unsigned int count;
	bool label_pending;
	bool began_with_label;
	bool runs_on;
	/* The instruction that the last stretch ran on into. */
	struct place ran_into;
};

#define LAST_RANK 6

struct piece {
	struct piece *next;
	/* NULL if the executable leaves it out. */
	struct section *section;
	/* Its own, or that of its section. */
	struct extent *extent;
	struct extent own;
	/* Pieces of a lower rank come first. */
	int rank;
	struct stretches stretches;
};

struct value {
	s64 number;
	/* Of an address; else NULL. */
	struct piece *piece;
	unsigned int stretch;
	/* It cannot be told in this pass. */
	bool unknown;
};

struct symbol {
	struct name name;
	unsigned int unit;
	struct symbol *next;
	struct value value;
	struct place place;
	/* The last pass that defined it, or 0. */
	unsigned int pass;
	bool is_label;
	bool is_common;
	bool is_reassigned;
	bool is_used;
	bool has_binding;
	bool has_type;
	bool has_size;
	/* As in ELF; the size is in bytes. */
	u8 binding;
	u8 type;
	u64 size;

	/* Other things have names of their own, but share the table. */
	const struct macro *macro;
	struct piece *piece;
	const struct file *file;
	/* In SHARED_UNIT: the definition that all units see. */
	struct symbol *definition;
};

#define SHARED_UNIT (~0U)

struct image {
	u8 *bytes;
	size_t size;
};

struct dpu_assembly {
	const struct dpu_as_input *input;
	const struct dpu_chip *chip;
	struct obstack arena;
	/* For paths and messages, which are needed while an object grows in the arena. */
	struct obstack texts;
	jmp_buf on_error;
	char *error;
	const char *warnings;
	unsigned int nr_warnings;

	struct file files[MAX_FILES];
	unsigned int nr_files;
	struct block *units;
	unsigned int nr_units;
	unsigned int unit;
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
	/* After a .file, the line table takes @location and not the statement's own place. */
	bool has_location;
	struct place location;

	struct section sections[NR_SECTIONS];
	struct piece *pieces;
	struct piece **last_piece;
	struct piece *piece;
	struct piece *previous_piece;
	struct selection {
		struct piece *piece, *previous;
	} piece_stack[MAX_NESTING];
	unsigned int nr_pushed;
	/* Where the start-up section's first instruction went, or -1. */
	s64 startup_pc;

	struct image images[DPU_AS_NR_MEMORIES];
	struct image elf;
	/* Where each instruction was written. */
	struct place lines[DPU_MAX_IRAM_SIZE];
};

#define FORMATTED(index) __attribute__((format(printf, index, (index) + 1)))

/* assembler.c */
void *as_allocate(struct dpu_assembly *as, size_t size);
void as_enter(struct dpu_assembly *as);

/* message.c */
char *as_print(struct dpu_assembly *as, const char *format, ...) FORMATTED(2);
_Noreturn void as_fail(struct dpu_assembly *as, const char *format, ...) FORMATTED(2);
_Noreturn void as_fail_at(struct dpu_assembly *as, struct place place, const char *format, ...)
	FORMATTED(3);
void as_warn_at(struct dpu_assembly *as, struct place place, const char *format, ...) FORMATTED(3);
/* Whether to read as GNU as does, where that differs. If not, warns that it would do @what. */
bool as_follows_gnu(struct dpu_assembly *as, const char *what);

/* source.c */
struct file *as_named_file(struct dpu_assembly *as, const char *path);
struct file *as_source_file(struct dpu_assembly *as, struct dpu_as_source source);
/* Reads a quoted file name, and the file. */
struct file *as_included_file(struct dpu_assembly *as);

/* split.c */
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
void as_skip_rest(struct dpu_assembly *as);
struct name as_name(struct dpu_assembly *as);
/* A name that is not a register's, or any name in double quotes. */
struct name as_symbol_name(struct dpu_assembly *as);
u8 as_character(struct dpu_assembly *as);
char *as_string(struct dpu_assembly *as, size_t *size);

/* expression.c */
struct value as_expression(struct dpu_assembly *as);
/* These two take only what the first pass can tell. */
s64 as_constant(struct dpu_assembly *as, const char *what, s64 least, s64 greatest);
bool as_condition(struct dpu_assembly *as);

/* symbol.c: names are those of the unit at hand. */
struct symbol *as_find_in_unit(const struct dpu_assembly *as, unsigned int unit, struct name name);
struct symbol *as_symbol_in_unit(struct dpu_assembly *as, unsigned int unit, struct name name);
struct symbol *as_symbol(struct dpu_assembly *as, struct name name);
/* Whether this pass has come to its definition. */
bool as_is_defined(const struct dpu_assembly *as, struct name name);
struct value as_symbol_value(struct dpu_assembly *as, struct name name);
struct value as_numeric_label(struct dpu_assembly *as, u64 number, bool forward);
struct symbol *as_assign(struct dpu_assembly *as, struct name name, struct value value);
struct symbol *as_define_label(struct dpu_assembly *as, struct name name);
/* Runs the statement at hand, which is a label. */
void as_label(struct dpu_assembly *as);
u8 as_symbol_type(const struct symbol *symbol);
bool as_is_private(const struct symbol *symbol);
void as_forget_symbols(struct dpu_assembly *as);

/* link.c: the lookups return NULL if there is no definition. */
void as_link(struct dpu_assembly *as);
/* The definition that @name means in @unit. */
struct symbol *as_resolve(const struct dpu_assembly *as, unsigned int unit, struct name name);
/* The shared definition, or else that of the first unit with one. */
const struct symbol *as_find_anywhere(const struct dpu_assembly *as, const char *name);

/* section.c */
void as_reset_sections(struct dpu_assembly *as);
/* @flags are those of the directive, or NULL. */
void as_select_section(struct dpu_assembly *as, struct name name, const char *flags);
/* How many bytes a label of the section counts as one. */
unsigned int as_unit(const struct section *section);
struct value as_here(struct dpu_assembly *as);
/* Appends @count copies of an item. */
void as_emit(struct dpu_assembly *as, const void *item, size_t size, size_t count);
/* Pads with @filler, or code with nop, unless that takes more than @limit bytes. */
void as_align(struct dpu_assembly *as, u32 alignment, u8 filler, u32 limit);

/* layout.c */
u32 as_padded_size(const struct section *section);
void as_place_sections(struct dpu_assembly *as);

/* order.c: the notes are of the statement at hand. */
void as_note_bytes(struct dpu_assembly *as, const void *item, size_t size, size_t count);
void as_note_fixed_offset(struct dpu_assembly *as);
void as_note_distance(struct dpu_assembly *as, struct value a, struct value b);
/* After an assembly in source order. Returns whether a section now has another order. */
bool as_choose_orders(struct dpu_assembly *as);

/* entry.c */
/* Whether the instruction after @word can be the next to run. */
bool as_runs_on(u64 word);
/* Whether a thread that starts at instruction 0 can come to @pc. */
bool as_reaches(const struct dpu_assembly *as, u32 pc);
void as_check_entry(struct dpu_assembly *as);

/* flow.c */
void as_run(struct dpu_assembly *as, struct block block);
/* Counts work that the length of the source does not bound. */
void as_charge(struct dpu_assembly *as, u64 bytes);

/* macro.c: the cursor is after the directive or the macro's name. */
void as_define_macro(struct dpu_assembly *as, struct block body);
bool as_call_macro(struct dpu_assembly *as, struct name name);
void as_repeat_for_each(struct dpu_assembly *as, struct block body);
/* Reads the two arguments of .ifc. */
bool as_arguments_match(struct dpu_assembly *as);

/* directive.c, data.c, instruction.c */
struct directive {
	const char *name;
	void (*run)(struct dpu_assembly *as, const struct directive *directive);
	/* What tells apart the directives that share a function. */
	int variant;
};

#define DIRECTIVE(function)                           \
	static void function(struct dpu_assembly *as, \
			     const struct directive *directive __attribute__((unused)))

/* Those that store bytes. The last has no name. */
extern const struct directive as_data_directives[];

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

static inline bool is_code(const struct section *section)
{
	return section->kind->memory == DPU_AS_IRAM;
}

/* For a statement of a macro, the place of the call. */
static inline struct place as_outer_place(const struct dpu_assembly *as)
{
	const struct statement *statement = as->origin ?: as->statement;

	return statement ? statement->place : (struct place){};
}

/* Closes what obstack_grow() has gathered in the arena. */
static inline struct image as_finish_image(struct dpu_assembly *as)
{
	size_t size = obstack_object_size(&as->arena);

	return (struct image){ obstack_finish(&as->arena), size };
}

#endif
