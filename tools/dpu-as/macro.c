// SPDX-License-Identifier: MIT
/* .macro and .irp: blocks whose text is rewritten before it is run. */
#include <ctype.h>
#include <stdio.h>

#include "tools/dpu-as/state.h"

#define MAX_PARAMETERS 32

struct parameter {
	struct name name;
	struct name fallback;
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

/* Up to a comma outside quotes and parentheses, or with @rest to the end. It may be empty. */
static struct name read_argument(struct dpu_assembly *as, bool rest)
{
	struct name argument;
	int depth = 0;

	as_peek(as);
	argument.text = as->cursor;
	while (*as->cursor && (*as->cursor != ',' || depth > 0 || rest)) {
		const char *end = strchr("\"'", *as->cursor) ? as_skip_quoted(as->cursor) : NULL;

		depth += (*as->cursor == '(') - (*as->cursor == ')');
		as->cursor = end ?: as->cursor + 1;
	}
	argument.length = as->cursor - argument.text;
	while (argument.length && isspace((u8)argument.text[argument.length - 1]))
		argument.length--;
	return argument;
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
		head.variadic = as_accept(as, ':');
		if (head.variadic && !as_name_is(as_name(as), "vararg"))
			as_fail(as, "the only qualifier of a parameter is ':vararg'");
		if (as_accept(as, '='))
			parameter->fallback = read_argument(as, head.variadic);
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

		if (binding->parameter.length != length ||
		    memcmp(binding->parameter.text, text + 1, length))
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

bool as_call_macro(struct dpu_assembly *as, struct name name)
{
	const struct symbol *symbol = as_find_symbol(as, name);
	const struct macro *macro = symbol ? symbol->macro : NULL;
	const struct statement *origin = as->origin;
	struct binding bindings[MAX_PARAMETERS];

	if (!macro || macro->pass != as->pass)
		return false;

	for (unsigned int i = 0; i < macro->nr_parameters; i++) {
		struct name argument;

		if (i)
			as_accept(as, ',');
		argument = read_argument(as, macro->variadic && i + 1 == macro->nr_parameters);
		bindings[i].parameter = macro->parameters[i].name;
		bindings[i].argument = argument.length ? argument : macro->parameters[i].fallback;
	}
	if (as_peek(as))
		as_fail(as, "too many arguments: '%s' takes %u", symbol->name.text,
			macro->nr_parameters);

	as->origin = origin ?: as->statement;
	run_with(as, macro->body, bindings, macro->nr_parameters);
	as->origin = origin;
	return true;
}

void as_repeat_for_each(struct dpu_assembly *as, struct block body)
{
	const struct statement *statement = as->statement;
	struct binding binding = { .parameter = as_name(as) };

	while (as_accept(as, ',') && as_peek(as)) {
		const char *rest;

		binding.argument = read_argument(as, false);
		rest = as->cursor;
		run_with(as, body, &binding, 1);
		as->statement = statement;
		as->cursor = rest;
	}
	as_expect_end(as);
}
