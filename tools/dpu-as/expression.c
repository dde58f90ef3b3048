// SPDX-License-Identifier: MIT
/* Expressions: C's operators and precedence, in 64 bits that wrap. */
#include <ctype.h>
#include <inttypes.h>

#include "tools/dpu-as/state.h"

#define PAIR(first, second) ((first) | (second) << 8)

struct infix {
	char text[3];
	u8 precedence;
};

/* An operator comes before those that it starts with. */
static const struct infix infixes[] = {
	{ "||", 1 }, { "&&", 2 }, { "==", 6 }, { "!=", 6 }, { "<=", 7 }, { ">=", 7 },
	{ "<<", 8 }, { ">>", 8 }, { "|", 3 },  { "^", 4 },  { "&", 5 },	 { "<", 7 },
	{ ">", 7 },  { "+", 9 },  { "-", 9 },  { "*", 10 }, { "/", 10 }, { "%", 10 },
};

static struct value parse_infix(struct dpu_assembly *as, unsigned int least_precedence);

/* Also 1b and 1f, the nearest numeric label backwards and forwards. */
static struct value parse_number(struct dpu_assembly *as)
{
	const char *start = as->cursor;
	bool binary = start[0] == '0' && tolower((u8)start[1]) == 'b' && isdigit((u8)start[2]);
	const char *suffix = start + strspn(start, "0123456789");
	u64 number;
	char *end;

	while (isalnum((u8)*as->cursor) || *as->cursor == '_' || *as->cursor == '.')
		as->cursor++;
	if (suffix + 1 == as->cursor && (*suffix == 'b' || *suffix == 'f'))
		return as_numeric_label(as, strtoull(start, NULL, 10), *suffix == 'f');

	errno = 0;
	number = binary ? strtoull(start + 2, &end, 2) : strtoull(start, &end, 0);
	if (end != as->cursor || errno)
		as_fail(as, "'%.*s' %s", (int)(as->cursor - start), start,
			errno ? "does not fit in 64 bits" : "is not a number");
	return (struct value){ .number = number };
}

/* What is computed from an address is a mere number, and has to wait for the address. */
static struct value as_number(const struct dpu_assembly *as, struct value value)
{
	return (struct value){ .number = value.number,
			       .unknown = value.unknown || (value.section && as->pass == 1) };
}

static struct value parse_operand(struct dpu_assembly *as)
{
	struct value value = {};
	char c = as_peek(as);

	if (isdigit((u8)c))
		return parse_number(as);
	if (as_name_length(as->cursor)) {
		struct name name = as_name(as);

		return as_name_is(name, ".") ? as_here(as) : as_symbol_value(as, name);
	}
	if (!c || !strchr("('+-~!", c))
		as_expected(as, "an expression");

	as->cursor++;
	as_enter(as);
	if (c == '(') {
		value = as_expression(as);
		as_expect(as, ')');
	} else if (c == '\'') {
		value.number = as_character(as);
		as_expect(as, '\'');
	} else {
		value = as_number(as, parse_operand(as));
		if (c == '!')
			value.number = !value.number;
		else if (c != '+')
			value.number = ~(u64)value.number + (c == '-');
	}
	as->depth--;
	return value;
}

static s64 divide(struct dpu_assembly *as, s64 a, s64 b, bool remainder)
{
	if (!b)
		as_fail(as, "division by zero");
	if (b == -1)
		return remainder ? 0 : -(u64)a;
	return remainder ? a % b : a / b;
}

static s64 shift_by(struct dpu_assembly *as, s64 a, s64 count, bool left)
{
	if (count < 0 || count > 63)
		as_fail(as, "a shift by %" PRId64 " is outside 0 to 63", count);
	return left ? (s64)((u64)a << count) : a >> count;
}

static s64 compute(struct dpu_assembly *as, const char *text, s64 a, s64 b)
{
	switch (PAIR(text[0], text[1])) {
	case PAIR('|', '|'):
		return a || b;
	case PAIR('&', '&'):
		return a && b;
	case PAIR('=', '='):
		return a == b;
	case PAIR('!', '='):
		return a != b;
	case PAIR('<', '='):
		return a <= b;
	case PAIR('>', '='):
		return a >= b;
	case '<':
		return a < b;
	case '>':
		return a > b;
	case '|':
		return a | b;
	case '^':
		return a ^ b;
	case '&':
		return a & b;
	case '+':
		return (u64)a + b;
	case '-':
		return (u64)a - b;
	case '*':
		return (u64)a * b;
	case '/':
	case '%':
		return divide(as, a, b, text[0] == '%');
	default:
		return shift_by(as, a, b, text[0] == '<');
	}
}

static struct value combine(struct dpu_assembly *as, const char *text, struct value a,
			    struct value b)
{
	struct value result = {};

	if (text[0] == '+' && !(a.section && b.section)) {
		result.section = a.section ?: b.section;
	} else if (text[0] == '-' && (!b.section || a.section == b.section)) {
		result.section = b.section ? NULL : a.section;
	} else {
		a = as_number(as, a);
		b = as_number(as, b);
	}
	result.unknown = a.unknown || b.unknown;
	if (!result.unknown)
		result.number = compute(as, text, a.number, b.number);
	return result;
}

static const struct infix *next_infix(struct dpu_assembly *as)
{
	as_peek(as);
	for (size_t i = 0; i < ARRAY_SIZE(infixes); i++)
		if (!strncmp(as->cursor, infixes[i].text, strlen(infixes[i].text)))
			return &infixes[i];
	return NULL;
}

static struct value parse_infix(struct dpu_assembly *as, unsigned int least_precedence)
{
	struct value value = parse_operand(as);
	const struct infix *infix;

	while ((infix = next_infix(as)) && infix->precedence >= least_precedence) {
		as->cursor += strlen(infix->text);
		value = combine(as, infix->text, value, parse_infix(as, infix->precedence + 1));
	}
	return value;
}

struct value as_expression(struct dpu_assembly *as)
{
	return parse_infix(as, 0);
}

s64 as_constant(struct dpu_assembly *as, const char *what, s64 least, s64 greatest)
{
	const char *start;
	struct value value;

	as_peek(as);
	start = as->cursor;
	value = as_number(as, as_expression(as));
	if (value.unknown)
		as_fail(as,
			"%s must be constant, but '%.*s' uses an address or a symbol not yet defined",
			what, (int)(as->cursor - start), start);
	if (value.number < least || value.number > greatest)
		as_fail(as, "%s is %" PRId64 ", which is outside %" PRId64 " to %" PRId64, what,
			value.number, least, greatest);
	return value.number;
}
