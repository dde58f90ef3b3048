// SPDX-License-Identifier: MIT
/* The directives for sections, symbols and lines. Those that steer the assembly are in flow.c. */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "tools/dpu-as/state.h"

#define MAX_COMMON_ALIGNMENT 65536

DIRECTIVE(own_section)
{
	as_select_section(as, name_of(directive->name), NULL);
}

DIRECTIVE(section)
{
	const char *flags = NULL;
	struct name name;

	if (as_peek(as) == '"') {
		name = name_of(as_string(as, NULL));
	} else {
		name = (struct name){ as->cursor, strcspn(as->cursor, ", \t") };
		as->cursor += name.length;
	}
	if (!name.length)
		as_expected(as, "the name of a section");
	/* The type, the group and so on are for a linker that merges or drops sections. */
	if (as_accept(as, ',')) {
		flags = as_peek(as) == '"' ? as_string(as, NULL) : NULL;
		as_skip_rest(as);
	}
	as_select_section(as, name, flags);
}

DIRECTIVE(push_section)
{
	if (as->nr_pushed == MAX_NESTING)
		as_fail(as, "more than %d sections are pushed", MAX_NESTING);
	as->piece_stack[as->nr_pushed++] = (struct selection){ as->piece, as->previous_piece };
	section(as, directive);
}

DIRECTIVE(pop_section)
{
	if (!as->nr_pushed)
		as_fail(as, ".popsection has no .pushsection");
	as->piece = as->piece_stack[--as->nr_pushed].piece;
	as->previous_piece = as->piece_stack[as->nr_pushed].previous;
}

DIRECTIVE(previous_section)
{
	struct piece *piece = as->previous_piece;

	if (!piece)
		as_fail(as, ".previous has no section to go back to");
	as->previous_piece = as->piece;
	as->piece = piece;
}

DIRECTIVE(set)
{
	struct name name = as_symbol_name(as);

	as_expect(as, ',');
	as_assign(as, name, as_expression(as));
}

/* A file that is linked with others may declare what it never uses. Otherwise that is a typo. */
static struct symbol *described_symbol(struct dpu_assembly *as)
{
	struct symbol *symbol = as_symbol(as, as_symbol_name(as));

	if (as->pass > 1 && !symbol->pass && symbol->binding != STB_WEAK && !as->input->gnu &&
	    !as_resolve(as, as->unit, symbol->name))
		as_fail(as, "'%s' is not defined", symbol->name.text);
	return symbol;
}

DIRECTIVE(binding)
{
	do {
		struct symbol *symbol = described_symbol(as);

		/* A symbol that is declared both global and weak is weak. */
		if (symbol->binding != STB_WEAK || directive->variant != STB_GLOBAL)
			symbol->binding = directive->variant;
		symbol->has_binding = true;
	} while (as_accept(as, ','));
}

DIRECTIVE(symbol_type)
{
	static const char *const types[] = {
		[STT_NOTYPE] = "notype",
		[STT_OBJECT] = "object",
		[STT_FUNC] = "function",
	};
	struct symbol *symbol = described_symbol(as);
	struct name name;

	as_expect(as, ',');
	if (!as_accept(as, '%'))
		as_expect(as, '@');
	name = as_name(as);
	symbol->has_type = true;
	for (symbol->type = 0; symbol->type < ARRAY_SIZE(types); symbol->type++)
		if (as_name_is(name, types[symbol->type]))
			return;
	as_fail(as, "a type is @function, @object or @notype");
}

DIRECTIVE(symbol_size)
{
	struct symbol *symbol = described_symbol(as);
	const struct piece *piece = symbol->value.piece;
	struct value size;

	as_expect(as, ',');
	size = as_expression(as);
	symbol->has_size = true;
	if (as->pass == 1 || size.unknown || !symbol->pass)
		return;
	if (size.number < 0 || size.number > DPU_MRAM_SIZE)
		as_fail(as, "%" PRId64 " cannot be the size of a symbol", size.number);
	as->incomplete |= symbol->value.unknown;
	symbol->size = size.number * (piece ? as_unit(piece->section) : 1);
}

/* NAME, SIZE[, ALIGNMENT]: a variable of zeros, which several units may define. */
DIRECTIVE(common)
{
	struct selection selection = { as->piece, as->previous_piece };
	struct name name = as_symbol_name(as);
	u32 size, alignment = DPU_MRAM_ALIGN;
	struct symbol *symbol;

	as_expect(as, ',');
	size = as_constant(as, "the size", 0, U32_MAX);
	if (as_accept(as, ','))
		alignment = as_constant(as, "the alignment", 1, MAX_COMMON_ALIGNMENT);

	as_select_section(as, name_of(".bss.common"), NULL);
	as_align(as, alignment, 0, U32_MAX);
	symbol = as_define_label(as, name);
	as_emit(as, "", 1, size);
	symbol->is_common = true;
	if (!symbol->has_binding)
		symbol->binding = directive->variant;
	as->piece = selection.piece;
	as->previous_piece = selection.previous;
}

DIRECTIVE(purge_macro)
{
	struct symbol *symbol = as_symbol(as, as_name(as));

	if (!symbol->macro)
		as_fail(as, "there is no macro '%s'", symbol->name.text);
	symbol->macro = NULL;
}

/* Reads the number of a file. It is a name that no symbol has. */
static struct symbol *numbered_file(struct dpu_assembly *as)
{
	char number[16];

	sprintf(number, "%u", (u32)as_constant(as, "the file's number", 0, U32_MAX));
	return as_symbol(as, name_of(number));
}

/* "NAME", or NUMBER ["DIRECTORY"] "NAME" and perhaps a checksum. */
DIRECTIVE(file)
{
	struct symbol *entry = as_peek(as) == '"' ? NULL : numbered_file(as);
	const char *path = as_string(as, NULL);

	as->has_location = true;
	if (as_peek(as) == '"') {
		const char *name = as_string(as, NULL);

		path = *name == '/' || !*path || !strcmp(path, ".") ?
			       name :
			       as_print(as, "%s/%s", path, name);
	}
	if (entry)
		entry->file = as_named_file(as, path);
	as_skip_rest(as);
}

/* FILE LINE, then a column and flags that the line table does not keep. */
DIRECTIVE(location)
{
	const struct symbol *entry = numbered_file(as);

	if (!entry->file)
		as_fail(as, "no .file has the number %s", entry->name.text);
	as->location = (struct place){ entry->file, as_constant(as, "the line", 0, INT32_MAX) };
	as_skip_rest(as);
}

DIRECTIVE(user_error)
{
	as_fail(as, "%s", as_string(as, NULL));
}

DIRECTIVE(user_warning)
{
	as_warn_at(as, as_outer_place(as), "%s", as_string(as, NULL));
}

/* For unwinders and dynamic linkers, which a DPU does not have. */
DIRECTIVE(ignore)
{
	as_skip_rest(as);
}

/* clang-format off */
static const struct directive directives[] = {
	{ ".loc", location, 0 }, { ".file", file, 0 },
	{ ".text", own_section, 0 }, { ".data", own_section, 0 }, { ".bss", own_section, 0 },
	{ ".section", section, 0 }, { ".previous", previous_section, 0 },
	{ ".pushsection", push_section, 0 }, { ".popsection", pop_section, 0 },
	{ ".set", set, 0 }, { ".equ", set, 0 },
	{ ".globl", binding, STB_GLOBAL }, { ".global", binding, STB_GLOBAL },
	{ ".weak", binding, STB_WEAK }, { ".local", binding, STB_LOCAL },
	{ ".comm", common, STB_GLOBAL }, { ".lcomm", common, STB_LOCAL },
	{ ".type", symbol_type, 0 },
	{ ".size", symbol_size, 0 },
	{ ".purgem", purge_macro, 0 },
	{ ".error", user_error, 0 }, { ".warning", user_warning, 0 },
	{ ".hidden", ignore, 0 }, { ".protected", ignore, 0 }, { ".internal", ignore, 0 },
	{ ".extern", ignore, 0 }, { ".ident", ignore, 0 },
	{ ".addrsig", ignore, 0 }, { ".addrsig_sym", ignore, 0 },
	{},
};

/* clang-format on */

static const struct directive *find(const struct directive *table, struct name name)
{
	for (; table->name; table++)
		if (as_name_is(name, table->name))
			return table;
	return NULL;
}

void as_directive(struct dpu_assembly *as, struct name name)
{
	const struct directive *data = find(as_data_directives, name);
	const struct directive *directive = data ?: find(directives, name);

	if (!strncasecmp(name.text, ".cfi_", strlen(".cfi_")) || (data && !as->piece->section))
		as_skip_rest(as);
	else if (directive)
		directive->run(as, directive);
	else
		as_fail(as, "unknown directive '%.*s'", name.length, name.text);
}
