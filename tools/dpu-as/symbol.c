// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <strings.h>

#include "tools/dpu-as/state.h"

#define NUMERIC_NAME_SIZE 48

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->unit != b->unit)
		return a->unit < b->unit ? -1 : 1;
	if (a->name.length != b->name.length)
		return a->name.length - b->name.length;
	return memcmp(a->name.text, b->name.text, a->name.length);
}

struct symbol *as_find_in_unit(const struct dpu_assembly *as, unsigned int unit, struct name name)
{
	struct symbol key, **found;

	key.unit = unit;
	key.name = name;
	found = tfind(&key, &as->symbol_tree, compare_symbols);
	return found ? *found : NULL;
}

struct symbol *as_symbol_in_unit(struct dpu_assembly *as, unsigned int unit, struct name name)
{
	struct symbol *symbol = as_find_in_unit(as, unit, name);

	if (symbol)
		return symbol;
	symbol = as_allocate(as, sizeof(*symbol));
	symbol->name = name_of(obstack_copy0(&as->arena, name.text, name.length));
	symbol->unit = unit;
	if (!tsearch(symbol, &as->symbol_tree, compare_symbols))
		obstack_alloc_failed_handler();
	*as->last_symbol = symbol;
	as->last_symbol = &symbol->next;
	return symbol;
}

struct symbol *as_symbol(struct dpu_assembly *as, struct name name)
{
	return as_symbol_in_unit(as, as->unit, name);
}

static void leave_to_arena(void *symbol __attribute__((unused)))
{
}

void as_forget_symbols(struct dpu_assembly *as)
{
	tdestroy(as->symbol_tree, leave_to_arena);
	as->symbol_tree = NULL;
	as->symbols = NULL;
	as->last_symbol = &as->symbols;
}

bool as_is_defined(const struct dpu_assembly *as, struct name name)
{
	const struct symbol *symbol = as_find_in_unit(as, as->unit, name);

	return symbol && symbol->pass == as->pass;
}

static struct value undefined_value(struct dpu_assembly *as, struct name name)
{
	const struct symbol *declared = as_find_in_unit(as, as->unit, name);

	if (as->pass > 1 && (!declared || declared->binding != STB_WEAK))
		as_fail(as, "'%.*s' is not defined", name.length, name.text);
	return (struct value){ .unknown = as->pass == 1 };
}

struct value as_symbol_value(struct dpu_assembly *as, struct name name)
{
	struct symbol *symbol = as_resolve(as, as->unit, name);

	if (!symbol)
		return undefined_value(as, name);
	if (symbol->is_reassigned && symbol->pass != as->pass && symbol->unit == as->unit)
		as_fail(as, "'%s' is used before the first of its several definitions",
			symbol->name.text);
	if (symbol->value.unknown && as->pass == MAX_PASSES)
		as_fail(as, "'%s' depends on itself, or on too long a chain of later definitions",
			symbol->name.text);
	as->incomplete |= symbol->value.unknown;
	/* A .size does not make the code at a label reachable. */
	symbol->is_used |= !!strncasecmp(as->statement->text, ".size", strlen(".size"));
	return symbol->value;
}

static struct symbol *define(struct dpu_assembly *as, struct name name, struct value value,
			     bool is_label)
{
	struct symbol *symbol = as_symbol(as, name);

	if (as_name_is(name, "."))
		as_fail(as, "'.' cannot be defined: use .org");
	if (symbol->pass == as->pass) {
		if (is_label || symbol->is_label)
			as_fail(as, "'%s' is already defined", symbol->name.text);
		symbol->is_reassigned = true;
	}
	symbol->pass = as->pass;
	symbol->value = value;
	symbol->place = as_outer_place(as);
	symbol->is_label = is_label;
	as->piece->stretches.label_pending |= is_label;
	return symbol;
}

struct symbol *as_assign(struct dpu_assembly *as, struct name name, struct value value)
{
	return define(as, name, value, false);
}

/* Each definition of a numeric label is a private symbol. Number 0 counts the others. */
static struct name numeric_name(char text[NUMERIC_NAME_SIZE], u64 number, s64 definition)
{
	sprintf(text, ".L%" PRIu64 ":%" PRId64, number, definition);
	return name_of(text);
}

static s64 nr_definitions(struct dpu_assembly *as, u64 number)
{
	char text[NUMERIC_NAME_SIZE];
	struct name counter = numeric_name(text, number, 0);

	return as_is_defined(as, counter) ? as_symbol(as, counter)->value.number : 0;
}

struct value as_numeric_label(struct dpu_assembly *as, u64 number, bool forward)
{
	s64 definition = nr_definitions(as, number) + forward;
	char text[NUMERIC_NAME_SIZE];
	struct name name = numeric_name(text, number, definition);

	if (!definition || (as->pass > 1 && !as_resolve(as, as->unit, name)))
		as_fail(as, "there is no label '%" PRIu64 ":' %s this line", number,
			forward ? "after" : "before");
	return as_symbol_value(as, name);
}

static void define_numeric_label(struct dpu_assembly *as, u64 number)
{
	struct value count = { .number = nr_definitions(as, number) + 1 };
	char text[NUMERIC_NAME_SIZE];

	as_assign(as, numeric_name(text, number, 0), count);
	define(as, numeric_name(text, number, count.number), as_here(as), true);
}

bool as_is_private(const struct symbol *symbol)
{
	return !strncmp(symbol->name.text, ".L", 2);
}

u8 as_symbol_type(const struct symbol *symbol)
{
	if (symbol->has_type)
		return symbol->type;
	if (!symbol->value.piece)
		return STT_NOTYPE;
	if (!is_code(symbol->value.piece->section))
		return symbol->size ? STT_OBJECT : STT_NOTYPE;
	return symbol->binding != STB_LOCAL || symbol->has_size ? STT_FUNC : STT_NOTYPE;
}

struct symbol *as_define_label(struct dpu_assembly *as, struct name name)
{
	struct symbol *symbol = define(as, name, as_here(as), true);
	struct extent *extent = as->piece->extent;

	if (!as_is_private(symbol) &&
	    (!is_code(as->piece->section) || as_symbol_type(symbol) == STT_FUNC)) {
		extent->open_symbol = symbol;
		extent->open_offset = extent->size;
	}
	return symbol;
}

void as_label(struct dpu_assembly *as)
{
	const char *text = as->statement->text;

	if (!as->piece->section)
		return;
	if (!text[strspn(text, "0123456789")]) {
		define_numeric_label(as, strtoull(text, NULL, 10));
		return;
	}
	if (*(*text == '"' ? as_skip_quoted(text) ?: text : text + as_name_length(text)))
		as_fail(as, "'%.40s' cannot be a label", text);
	as_define_label(as, as_symbol_name(as));
}
