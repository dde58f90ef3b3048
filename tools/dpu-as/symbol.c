// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <search.h>
#include <stdio.h>

#include "isa/syntax.h"
#include "tools/dpu-as/state.h"

#define NUMERIC_NAME_SIZE 48

/* The keys of the tree are the names inside the symbols. */
static int compare_names(const void *left, const void *right)
{
	const struct name *a = left, *b = right;

	return a->length - b->length ?: memcmp(a->text, b->text, a->length);
}

struct symbol *as_find_symbol(const struct dpu_assembly *as, struct name name)
{
	struct name **found = tfind(&name, &as->symbol_tree, compare_names);

	return found ? container_of(*found, struct symbol, name) : NULL;
}

struct symbol *as_symbol(struct dpu_assembly *as, struct name name)
{
	struct symbol *symbol = as_find_symbol(as, name);

	if (symbol)
		return symbol;
	symbol = as_allocate(as, sizeof(*symbol));
	symbol->name = name_of(obstack_copy0(&as->arena, name.text, name.length));
	if (!tsearch(&symbol->name, &as->symbol_tree, compare_names))
		obstack_alloc_failed_handler();
	*as->last_symbol = symbol;
	as->last_symbol = &symbol->next;
	return symbol;
}

bool as_is_defined(const struct dpu_assembly *as, struct name name)
{
	const struct symbol *symbol = as_find_symbol(as, name);

	return symbol && symbol->pass == as->pass;
}

static void refuse_register(struct dpu_assembly *as, struct name name)
{
	struct dpu_operand keyword;

	if (dpu_parse_keyword(name.text, name.length, &keyword) &&
	    keyword.kind != DPU_OPERAND_CONDITION)
		as_fail(as, "'%.*s' is a register, and cannot be a symbol", name.length, name.text);
}

struct value as_symbol_value(struct dpu_assembly *as, struct name name)
{
	const struct symbol *symbol = as_find_symbol(as, name);

	if (!symbol || !symbol->pass) {
		refuse_register(as, name);
		if (as->pass > 1)
			as_fail(as, "'%.*s' is not defined", name.length, name.text);
		return (struct value){ .unknown = true };
	}
	if (symbol->is_reassigned && symbol->pass != as->pass)
		as_fail(as, "'%s' is used before the first of its several definitions",
			symbol->name.text);
	if (symbol->value.unknown && as->pass == MAX_PASSES)
		as_fail(as, "'%s' depends on itself, or on too long a chain of later definitions",
			symbol->name.text);
	as->incomplete |= symbol->value.unknown;
	return symbol->value;
}

static struct symbol *define(struct dpu_assembly *as, struct name name, struct value value,
			     bool is_label)
{
	struct symbol *symbol = as_symbol(as, name);

	refuse_register(as, name);
	if (as_name_is(name, "."))
		as_fail(as, "'.' cannot be defined: use .org");
	if (symbol->pass == as->pass) {
		if (is_label || symbol->is_label)
			as_fail(as, "'%s' is already defined", symbol->name.text);
		symbol->is_reassigned = true;
	}
	symbol->pass = as->pass;
	symbol->value = value;
	symbol->is_label = is_label;
	return symbol;
}

void as_assign(struct dpu_assembly *as, struct name name, struct value value)
{
	define(as, name, value, false);
}

/* Each definition of a numeric label is a private symbol. Number 0 counts the others. */
static struct name numeric_name(char text[NUMERIC_NAME_SIZE], u64 number, s64 definition)
{
	sprintf(text, ".L%" PRIu64 ":%" PRId64, number, definition);
	return name_of(text);
}

static s64 nr_definitions(const struct dpu_assembly *as, u64 number)
{
	char text[NUMERIC_NAME_SIZE];
	struct name counter = numeric_name(text, number, 0);

	return as_is_defined(as, counter) ? as_find_symbol(as, counter)->value.number : 0;
}

struct value as_numeric_label(struct dpu_assembly *as, u64 number, bool forward)
{
	s64 definition = nr_definitions(as, number) + forward;
	char text[NUMERIC_NAME_SIZE];
	struct name name = numeric_name(text, number, definition);

	if (!definition || (as->pass > 1 && !as_find_symbol(as, name)))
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
	if (!symbol->value.section)
		return STT_NOTYPE;
	if (symbol->value.section->kind->memory != DPU_AS_IRAM)
		return symbol->size ? STT_OBJECT : STT_NOTYPE;
	return symbol->binding != STB_LOCAL || symbol->has_size ? STT_FUNC : STT_NOTYPE;
}

void as_define_label(struct dpu_assembly *as, const char *text)
{
	struct section *section = as->section;
	struct symbol *symbol;

	if (!text[strspn(text, "0123456789")]) {
		define_numeric_label(as, strtoull(text, NULL, 10));
		return;
	}
	if (text[as_name_length(text)])
		as_fail(as, "'%.40s' cannot be a label", text);

	symbol = define(as, name_of(text), as_here(as), true);
	if (as_is_private(symbol) ||
	    (section->kind->memory == DPU_AS_IRAM && as_symbol_type(symbol) != STT_FUNC))
		return;
	section->open_symbol = symbol;
	section->open_offset = section->size;
}
