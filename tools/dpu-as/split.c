// SPDX-License-Identifier: MIT
/* Cuts a file into statements. */
#include <ctype.h>
#include <limits.h>

#include "tools/dpu-as/state.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Statements are compacted in place: @out never passes @in. */
struct splitter {
	struct dpu_assembly *as;
	const char *in;
	char *out;
	struct place place;
	bool at_line_start;
	/* The statement being read, and whether it is a single word so far. */
	struct statement statement;
	bool one_word;
};

static _Noreturn void fail_here(struct splitter *s, const char *cause)
{
	s->statement.place = s->place;
	s->as->statement = &s->statement;
	as_fail(s->as, "%s", cause);
}

static void end_statement(struct splitter *s, bool is_label)
{
	while (s->out > s->statement.text && isspace((u8)s->out[-1]))
		s->out--;
	if (s->out == s->statement.text)
		return;
	*s->out++ = '\0';
	s->statement.is_label = is_label;
	obstack_grow(&s->as->arena, &s->statement, sizeof(s->statement));
	s->statement.text = s->out;
}

static void copy_text(struct splitter *s, const char *text, size_t length)
{
	bool blank = isspace((u8)*text);

	if (s->out == s->statement.text) {
		if (blank)
			return;
		s->statement.place = s->place;
		s->one_word = true;
	} else if (!blank && isspace((u8)s->out[-1])) {
		s->one_word = false;
	}
	s->out = memmove(s->out, text, length) + length;
}

/* A line ends with LF, CR LF or CR. */
static bool ends_line(const char *text)
{
	return text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
}

static void skip_block_comment(struct splitter *s)
{
	const char *end = strstr(s->in + 2, "*/");

	if (!end)
		fail_here(s, "this comment has no end");
	for (; s->in < end; s->in++)
		s->place.line += ends_line(s->in);
	s->in += 2;
	copy_text(s, " ", 1);
}

/* `# LINE "FILE"`, which the C preprocessor leaves. @text is at the number. */
static void follow_line_marker(struct splitter *s, const char *text)
{
	struct dpu_assembly *as = s->as;
	const char *cursor = as->cursor;
	char path[PATH_MAX], *end;
	unsigned long line = strtoul(text, &end, 10);
	size_t length = 0;

	as->cursor = end + strspn(end, " \t");
	if (*as->cursor == '"' && as_skip_quoted(as->cursor)) {
		for (as->cursor++; *as->cursor != '"' && length + 1 < sizeof(path);)
			path[length++] = as_character(as);
		path[length] = '\0';
		s->place = (struct place){ as_named_file(as, path), line - 1 };
	}
	as->cursor = cursor;
}

/* A line that starts with # is a line marker or a comment, unless it is for the preprocessor. */
static void skip_hash_line(struct splitter *s)
{
	static const char *const words[] = { "define", "undef", "include", "if",    "ifdef",
					     "ifndef", "elif",	"else",	   "endif", "error" };
	const char *text = s->in + 1 + strspn(s->in + 1, " \t");
	struct name word = { text, as_name_length(text) };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (as_name_is(word, words[i]) && islower((u8)*text))
			fail_here(s,
				  "this line is for the C preprocessor, which dpu-as does not run: "
				  "build a .S file with dpu-clang");
	if (isdigit((u8)*text))
		follow_line_marker(s, text);
	s->in += strcspn(s->in, "\r\n");
}

static void split_next(struct splitter *s)
{
	const char *start = s->in;
	bool at_line_start = s->at_line_start;

	s->at_line_start = ends_line(start) || (at_line_start && isspace((u8)*start));
	if (*start == '#' && at_line_start) {
		skip_hash_line(s);
	} else if (!strncmp(start, "//", 2)) {
		s->in += strcspn(start, "\r\n");
	} else if (!strncmp(start, "/*", 2)) {
		skip_block_comment(s);
	} else if (*start == '"' || *start == '\'') {
		s->in = as_skip_quoted(start);
		if (!s->in)
			fail_here(s, "a quotation mark is not closed");
		copy_text(s, start, s->in - start);
	} else if (ends_line(start) || *start == ';') {
		s->place.line += *s->in++ != ';';
		end_statement(s, false);
	} else if (*start == ':' && s->out > s->statement.text && s->one_word) {
		s->in++;
		end_statement(s, true);
	} else {
		copy_text(s, s->in++, 1);
	}
}

struct block as_statements(struct dpu_assembly *as, struct file *file)
{
	struct splitter s = { .as = as, .place = { file, 1 }, .at_line_start = true };
	struct image array;

	if (file->statements)
		return *file->statements;
	if (strlen(file->data) != file->size)
		as_fail(as, "'%s' holds a NUL byte, so it is not text in ASCII or UTF-8",
			file->path);

	s.out = obstack_copy0(&as->arena, file->data, file->size);
	s.statement.text = s.out;
	s.in = s.out;
	if (!strncmp(s.in, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		s.in += strlen(BYTE_ORDER_MARK);
	while (*s.in)
		split_next(&s);
	end_statement(&s, false);

	array = as_finish_image(as);
	file->statements = as_allocate(as, sizeof(*file->statements));
	file->statements->first = (const void *)array.bytes;
	file->statements->end = (const void *)(array.bytes + array.size);
	return *file->statements;
}
