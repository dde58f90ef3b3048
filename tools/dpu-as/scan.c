// SPDX-License-Identifier: MIT
/* Names, strings and punctuation. */
#include <ctype.h>
#include <strings.h>

#include "isa/syntax.h"
#include "tools/dpu-as/state.h"

size_t as_name_length(const char *text)
{
	size_t length = 0;

	if (isdigit((u8)*text))
		return 0;
	while (isalnum((u8)text[length]) || (text[length] && strchr("_.$", text[length])))
		length++;
	return length;
}

const char *as_skip_quoted(const char *text)
{
	char quote = *text++;

	for (; *text != quote; text++) {
		if (*text == '\\')
			text++;
		if (!*text || *text == '\n' || *text == '\r')
			return NULL;
	}
	return text + 1;
}

bool as_name_is(struct name name, const char *word)
{
	return !strncasecmp(word, name.text, name.length) && !word[name.length];
}

char as_peek(struct dpu_assembly *as)
{
	while (isspace((u8)*as->cursor))
		as->cursor++;
	return *as->cursor;
}

bool as_accept(struct dpu_assembly *as, char c)
{
	if (as_peek(as) != c)
		return false;
	as->cursor++;
	return true;
}

void as_expected(struct dpu_assembly *as, const char *what)
{
	u8 found = as_peek(as);

	if (!found)
		as_fail(as, "expected %s at the end of the statement", what);
	if (!isprint(found))
		as_fail(as, "expected %s, not the byte 0x%02x", what, found);
	as_fail(as, "expected %s, not '%.40s'", what, as->cursor);
}

void as_expect(struct dpu_assembly *as, char c)
{
	if (!as_accept(as, c))
		as_expected(as, as_print(as, "'%c'", c));
}

void as_expect_end(struct dpu_assembly *as)
{
	if (as_peek(as))
		as_expected(as, "the end of the statement");
}

void as_skip_rest(struct dpu_assembly *as)
{
	as->cursor += strlen(as->cursor);
}

struct name as_name(struct dpu_assembly *as)
{
	struct name name;

	as_peek(as);
	name = (struct name){ as->cursor, as_name_length(as->cursor) };
	if (!name.length)
		as_expected(as, "a name");
	as->cursor += name.length;
	return name;
}

struct name as_symbol_name(struct dpu_assembly *as)
{
	struct dpu_operand keyword;
	struct name name;
	size_t size;

	if (as_peek(as) == '"') {
		name = name_of(as_string(as, &size));
		if (!size || size != (size_t)name.length)
			as_fail(as, "a name cannot be empty, or hold a NUL");
		return name;
	}
	name = as_name(as);
	if (dpu_parse_keyword(name.text, name.length, &keyword) &&
	    keyword.kind != DPU_OPERAND_CONDITION)
		as_fail(as, "'%.*s' is a register; a symbol of that name needs double quotes",
			name.length, name.text);
	return name;
}

static u8 numeric_escape(struct dpu_assembly *as, int base, int max_digits)
{
	char digits[4] = {}, *end;
	long value;

	for (int i = 0; i < max_digits && isxdigit((u8)as->cursor[i]); i++)
		digits[i] = as->cursor[i];
	value = strtol(digits, &end, base);
	if (end == digits || value > UINT8_MAX)
		as_fail(as, "an escape must give a byte, as \\x41 or \\101 do");
	as->cursor += end - digits;
	return value;
}

/* One character of a string or of a character constant. Here blanks count. */
u8 as_character(struct dpu_assembly *as)
{
	static const char letters[] = "abefnrtv\\\"'", meanings[] = "\a\b\033\f\n\r\t\v\\\"'";
	const char *letter;

	if (!as->cursor[0] || (as->cursor[0] == '\\' && !as->cursor[1]))
		as_fail(as, "a quotation mark is not closed");
	if (*as->cursor++ != '\\')
		return as->cursor[-1];
	if (isdigit((u8)*as->cursor))
		return numeric_escape(as, 8, 3);
	if (*as->cursor++ == 'x') {
		size_t digits = strspn(as->cursor, "0123456789abcdefABCDEF");

		if (digits > 2 && as_follows_gnu(as, "read every hexadecimal digit after \\x"))
			as->cursor += digits - 2;
		return numeric_escape(as, 16, 2);
	}
	letter = strchr(letters, as->cursor[-1]);
	if (!letter)
		as_fail(as, "unknown escape '\\%c'", as->cursor[-1]);
	return meanings[letter - letters];
}

char *as_string(struct dpu_assembly *as, size_t *size)
{
	if (!as_accept(as, '"'))
		as_expected(as, "a string in double quotes");
	while (*as->cursor != '"') {
		u8 c = as_character(as);

		obstack_1grow(&as->arena, c);
	}
	as->cursor++;
	if (size)
		*size = obstack_object_size(&as->arena);
	return obstack_copy0(&as->arena, "", 0);
}
