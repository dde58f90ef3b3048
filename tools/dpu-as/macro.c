// SPDX-License-Identifier: MIT
/* .macro and .irp: blocks whose text is rewritten before it is run. */
#include <ctype.h>
#include <stdio.h>

#include "tools/dpu-as/state.h"

#define MAX_PARAMETERS 32

struct parameter {
	struct name name;
	struct name fallback;
	bool required;
};

struct macro {
	unsigned int pass;
	struct block body;
	/* The last parameter takes all remaining arguments. */
	bool variadic;
	unsigned int nr_parameters;
	struct parameter parameters[];
};

struct binding {
	struct name parameter;
	struct name argument;
};

enum argument_end {
	AT_END,
	AT_COMMA,
	/* To GNU as, a blank separates arguments too, unless it is next to an operator. */
	AT_GAP,
};

static bool is_gap(const char *text)
{
	static const char operators[] = "+-*/%&|^~!<>=,";

	return isblank((u8)*text) && !isblank((u8)text[-1]) && !strchr(operators, text[-1]) &&
	       !strchr(operators, text[strspn(text, " \t")]);
}

/* Quotes and parentheses hide what is in them. */
static const char *find_end(const char *text, enum argument_end end)
{
	int depth = 0;

	while (*text && (depth > 0 ||
			 !((end >= AT_COMMA && *text == ',') || (end == AT_GAP && is_gap(text))))) {
		const char *after = strchr("\"'", *text) ? as_skip_quoted(text) : NULL;

		depth += (*text == '(') - (*text == ')');
		text = after ?: text + 1;
	}
	return text;
}

/* It may be empty. */
static struct name read_argument(struct dpu_assembly *as, enum argument_end end)
{
	struct name argument;

	as_peek(as);
	argument.text = as->cursor;
	as->cursor = find_end(argument.text, end);
	if (end == AT_GAP && isblank((u8)*as->cursor) &&
	    !as_follows_gnu(as, "end an argument at the blank in it"))
		as->cursor = find_end(argument.text, AT_COMMA);
	argument.length = as->cursor - argument.text;
	while (argument.length && isspace((u8)argument.text[argument.length - 1]))
		argument.length--;
	return argument;
}

static bool names_match(struct name a, struct name b)
{
	return a.length == b.length && !memcmp(a.text, b.text, a.length);
}

bool as_arguments_match(struct dpu_assembly *as)
{
	struct name first = read_argument(as, AT_COMMA);

	as_expect(as, ',');
	return names_match(first, read_argument(as, AT_END));
}

void as_define_macro(struct dpu_assembly *as, struct block body)
{
	struct symbol *symbol = as_symbol(as, as_name(as));
	struct parameter parameters[MAX_PARAMETERS] = {};
	struct macro head = { .pass = as->pass, .body = body };

	if (symbol->macro && symbol->macro->pass == as->pass)
		as_fail(as, "the macro '%s' is already defined", symbol->name.text);
	while (as_peek(as) && !head.variadic) {
		struct parameter *parameter = &parameters[head.nr_parameters];

		if (head.nr_parameters++ == MAX_PARAMETERS)
			as_fail(as, "a macro has at most %d parameters", MAX_PARAMETERS);
		as_accept(as, ',');
		parameter->name = as_name(as);
		parameter->fallback = name_of("");
		if (as_accept(as, ':')) {
			struct name qualifier = as_name(as);

			head.variadic = as_name_is(qualifier, "vararg");
			parameter->required = as_name_is(qualifier, "req");
			if (!head.variadic && !parameter->required)
				as_fail(as, "a parameter can only be ':req' or ':vararg'");
		}
		if (as_accept(as, '='))
			parameter->fallback = read_argument(as, head.variadic ? AT_END : AT_GAP);
	}
	as_expect_end(as);

	obstack_grow(&as->arena, &head, offsetof(struct macro, parameters));
	symbol->macro = obstack_copy(&as->arena, parameters,
				     head.nr_parameters * sizeof(*parameters));
}

static void append(struct dpu_assembly *as, const char *text, size_t length)
{
	as_charge(as, length);
	obstack_grow(&as->arena, text, length);
}

/* Appends what the backslash at @text stands for, and returns what follows that. */
static const char *expand_escape(struct dpu_assembly *as, const char *text,
				 const struct binding *bindings, unsigned int count, bool in_string)
{
	int length = 0;

	if (!strncmp(text, "\\()", 3))
		return text + 3;
	if (text[1] == '@') {
		as_charge(as, obstack_printf(&as->arena, "%u", as->nr_expansions));
		return text + 2;
	}

	while (isalnum((u8)text[1 + length]) || text[1 + length] == '_')
		length++;
	for (const struct binding *binding = bindings; binding < bindings + count; binding++) {
		struct name argument = binding->argument;

		if (!names_match(binding->parameter, (struct name){ text + 1, length }))
			continue;
		if (in_string && argument.length >= 2 && argument.text[0] == '"')
			argument = (struct name){ argument.text + 1, argument.length - 2 };
		append(as, argument.text, argument.length);
		return text + 1 + length;
	}

	length = text[1] ? 2 : 1;
	append(as, text, length);
	return text + length;
}

static char *substitute(struct dpu_assembly *as, const char *text, const struct binding *bindings,
			unsigned int count)
{
	const char *string_end = text;

	/* Reading costs time even if all that is read expands to nothing. */
	as_charge(as, strlen(text) + 1);
	while (*text) {
		if (*text == '\\') {
			text = expand_escape(as, text, bindings, count, text < string_end);
			continue;
		}
		if (text >= string_end && strchr("\"'", *text))
			string_end = as_skip_quoted(text) ?: text;
		obstack_1grow(&as->arena, *text++);
	}
	return obstack_copy0(&as->arena, "", 0);
}

static void run_with(struct dpu_assembly *as, struct block body, const struct binding *bindings,
		     unsigned int count)
{
	size_t length = body.end - body.first;
	struct statement *copy;

	as_charge(as, length * sizeof(*copy));
	copy = obstack_copy(&as->arena, body.first, length * sizeof(*copy));
	for (size_t i = 0; i < length; i++)
		copy[i].text = substitute(as, copy[i].text, bindings, count);
	as->nr_expansions++;
	as_run(as, (struct block){ copy, copy + length });
}

/* Reads the NAME= of an argument. Returns that parameter's index, or @next if there is none. */
static unsigned int named_parameter(struct dpu_assembly *as, const struct macro *macro,
				    unsigned int next)
{
	struct name name = { as->cursor, as_name_length(as->cursor) };

	as->cursor += name.length;
	if (as_accept(as, '=') && *as->cursor != '=')
		for (unsigned int i = 0; i < macro->nr_parameters; i++)
			if (names_match(name, macro->parameters[i].name))
				return i;
	as->cursor = name.text;
	return next;
}

static unsigned int count_arguments(const char *text)
{
	unsigned int count = 1;

	for (; *(text = find_end(text, AT_COMMA)); text++)
		count++;
	return count;
}

static void bind_arguments(struct dpu_assembly *as, const struct symbol *symbol,
			   struct binding *bindings)
{
	const struct macro *macro = symbol->macro;
	unsigned int count = macro->nr_parameters;
	/* Where the commas leave no parameter over, a blank cannot separate arguments. */
	enum argument_end end = count_arguments(as->cursor) < count ? AT_GAP : AT_COMMA;

	for (unsigned int i = 0; as_peek(as); i++) {
		if (i)
			as_accept(as, ',');
		as_peek(as);
		i = named_parameter(as, macro, i);
		if (i >= count)
			as_fail(as, "too many arguments: '%s' takes %u", symbol->name.text, count);
		bindings[i].argument =
			read_argument(as, macro->variadic && i + 1 == count ? AT_END : end);
	}
	for (unsigned int i = 0; i < count; i++) {
		const struct parameter *parameter = &macro->parameters[i];

		bindings[i].parameter = parameter->name;
		if (bindings[i].argument.length)
			continue;
		if (parameter->required)
			as_fail(as, "'%s' needs a value for '%.*s'", symbol->name.text,
				parameter->name.length, parameter->name.text);
		bindings[i].argument = parameter->fallback;
	}
}

bool as_call_macro(struct dpu_assembly *as, struct name name)
{
	const struct symbol *symbol = as_find_in_unit(as, as->unit, name);
	const struct macro *macro = symbol ? symbol->macro : NULL;
	const struct statement *origin = as->origin;
	struct binding bindings[MAX_PARAMETERS];

	if (!macro || macro->pass != as->pass)
		return false;

	memset(bindings, 0, sizeof(bindings));
	bind_arguments(as, symbol, bindings);
	as->origin = origin ?: as->statement;
	run_with(as, macro->body, bindings, macro->nr_parameters);
	as->origin = origin;
	return true;
}

void as_repeat_for_each(struct dpu_assembly *as, struct block body)
{
	const struct statement *statement = as->statement;
	struct binding binding = { .parameter = as_name(as) };

	for (as_accept(as, ','); as_peek(as); as_accept(as, ',')) {
		const char *rest;

		binding.argument = read_argument(as, AT_GAP);
		rest = as->cursor;
		run_with(as, body, &binding, 1);
		as->statement = statement;
		as->cursor = rest;
	}
}
