// SPDX-License-Identifier: MIT
/*
 * Expressions: C's operators, in 64 bits that wrap. GNU as gives them another precedence, makes a
 * true comparison -1, and shifts zeros in from the left.
 */
#include <ctype.h>
#include <inttypes.h>

#include "tools/dpu-as/state.h"

#define PAIR(first, second) ((first) | (second) << 8)

struct infix {
	char text[3];
	/* In C, and in GNU as. */
	u8 precedence[2];
};

/* An operator comes before those that it starts with. */
static const struct infix infixes[] = {
	{ "||", { 1, 1 } }, { "&&", { 2, 2 } }, { "==", { 6, 3 } }, { "!=", { 6, 3 } },
	{ "<=", { 7, 3 } }, { ">=", { 7, 3 } }, { "<<", { 8, 6 } }, { ">>", { 8, 6 } },
	{ "|", { 3, 5 } },  { "^", { 4, 5 } },	{ "&", { 5, 5 } },  { "<", { 7, 3 } },
	{ ">", { 7, 3 } },  { "+", { 9, 4 } },	{ "-", { 9, 4 } },  { "*", { 10, 6 } },
	{ "/", { 10, 6 } }, { "%", { 10, 6 } },
};

#define GNU_COMPARISON 3

struct reading {
	struct dpu_assembly *as;
	bool gnu;
	/* This is only to compare with the real one, so arithmetic that fails is no error. */
	bool is_trial;
	bool has_infix;
};

static struct value parse_infix(struct reading *reading, unsigned int least_precedence);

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
	/* Headers that are shared with C write 1U or 1UL. */
	if (end + strspn(end, "uUlL") != as->cursor || errno)
		as_fail(as, "'%.*s' %s", (int)(as->cursor - start), start,
			errno ? "does not fit in 64 bits" : "is not a number");
	return (struct value){ .number = number };
}

/* What is computed from an address is a mere number, and has to wait for the address. */
static struct value as_number(const struct dpu_assembly *as, struct value value)
{
	return (struct value){ .number = value.number,
			       .unknown = value.unknown || (value.piece && as->pass == 1) };
}

static struct value parse_operand(struct reading *reading)
{
	struct dpu_assembly *as = reading->as;
	struct value value = {};
	char c = as_peek(as);

	if (isdigit((u8)c))
		return parse_number(as);
	if (as_name_length(as->cursor) || c == '"') {
		struct name name = as_symbol_name(as);

		return as_name_is(name, ".") ? as_here(as) : as_symbol_value(as, name);
	}
	if (!c || !strchr("('+-~!", c))
		as_expected(as, "an expression");

	as->cursor++;
	as_enter(as);
	if (c == '(') {
		value = parse_infix(reading, 0);
		as_expect(as, ')');
	} else if (c == '\'') {
		value.number = as_character(as);
		as_expect(as, '\'');
	} else {
		value = as_number(as, parse_operand(reading));
		if (c == '!')
			value.number = !value.number;
		else if (c != '+')
			value.number = ~(u64)value.number + (c == '-');
	}
	as->depth--;
	return value;
}

static s64 divide(const struct reading *reading, s64 a, s64 b, bool remainder)
{
	if (!b && !reading->is_trial)
		as_fail(reading->as, "division by zero");
	if (b == -1 || !b)
		return remainder ? 0 : -(u64)a;
	return remainder ? a % b : a / b;
}

static s64 shift_by(const struct reading *reading, s64 a, s64 count, bool left)
{
	if ((count < 0 || count > 63) && !reading->is_trial)
		as_fail(reading->as, "a shift by %" PRId64 " is outside 0 to 63", count);
	count &= 63;
	if (left)
		return (u64)a << count;
	return reading->gnu ? (s64)((u64)a >> count) : a >> count;
}

static s64 compute(const struct reading *reading, const char *text, s64 a, s64 b)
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
		return divide(reading, a, b, text[0] == '%');
	default:
		return shift_by(reading, a, b, text[0] == '<');
	}
}

static struct value combine(const struct reading *reading, const struct infix *infix,
			    struct value a, struct value b)
{
	bool one_extent = a.piece && b.piece && a.piece->extent == b.piece->extent;
	const char *text = infix->text;
	struct value result = {};

	if (one_extent && !reading->is_trial)
		as_note_distance(reading->as, a, b);
	if (text[0] == '+' && !(a.piece && b.piece)) {
		result = a.piece ? a : b;
	} else if (text[0] == '-' && !b.piece) {
		result = a;
	} else if (text[0] != '-' || !one_extent) {
		a = as_number(reading->as, a);
		b = as_number(reading->as, b);
	}
	result.unknown = a.unknown || b.unknown;
	result.number = result.unknown ? 0 : compute(reading, text, a.number, b.number);
	if (reading->gnu && infix->precedence[true] == GNU_COMPARISON)
		result.number = -result.number;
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

static struct value parse_infix(struct reading *reading, unsigned int least_precedence)
{
	struct value value = parse_operand(reading);
	const struct infix *infix;

	while ((infix = next_infix(reading->as)) &&
	       infix->precedence[reading->gnu] >= least_precedence) {
		reading->as->cursor += strlen(infix->text);
		reading->has_infix = true;
		value = combine(reading, infix, value,
				parse_infix(reading, infix->precedence[reading->gnu] + 1));
	}
	return value;
}

/* Warns if GNU as would get another value, or with @as_truth would take the other branch. */
static struct value evaluate(struct dpu_assembly *as, bool as_truth)
{
	struct reading reading = { .as = as, .gnu = as->input->gnu };
	const char *start = as_peek(as) ? as->cursor : "";
	struct value value = parse_infix(&reading, 0), other;

	if (reading.gnu || !reading.has_infix || value.unknown || as->pass == 1)
		return value;
	as->cursor = start;
	other = parse_infix(&(struct reading){ .as = as, .gnu = true, .is_trial = true }, 0);
	if (as_truth ? !other.number != !value.number : other.number != value.number)
		as_warn_at(as, as->statement->place,
			   "'%.*s' is %" PRId64 " here, as in C, but %" PRId64 " %s",
			   (int)(as->cursor - start), start, value.number, other.number,
			   "to the vendor's assembler and with --gnu");
	return value;
}

struct value as_expression(struct dpu_assembly *as)
{
	return evaluate(as, false);
}

static s64 constant(struct dpu_assembly *as, const char *what, bool as_truth)
{
	const char *start = as_peek(as) ? as->cursor : "";
	struct value value = as_number(as, evaluate(as, as_truth));

	if (value.unknown)
		as_fail(as,
			"%s must be constant, but '%.*s' uses an address or a symbol not yet defined",
			what, (int)(as->cursor - start), start);
	return value.number;
}

s64 as_constant(struct dpu_assembly *as, const char *what, s64 least, s64 greatest)
{
	s64 number = constant(as, what, false);

	if (number < least || number > greatest)
		as_fail(as, "%s is %" PRId64 ", which is outside %" PRId64 " to %" PRId64, what,
			number, least, greatest);
	return number;
}

bool as_condition(struct dpu_assembly *as)
{
	return constant(as, "the condition", true);
}
