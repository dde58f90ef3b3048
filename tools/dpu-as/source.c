// SPDX-License-Identifier: MIT
/* Reads files, once each, and cuts them into statements. */
#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "tools/dpu-as/state.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static struct file *add_file(struct dpu_assembly *as, const char *path)
{
	if (as->nr_files == MAX_FILES)
		as_fail(as, "more than %d files", MAX_FILES);
	as->files[as->nr_files].path = path;
	return &as->files[as->nr_files++];
}

/* Takes what has been gathered in the arena as the file's contents. */
static struct file *finish_file(struct dpu_assembly *as, struct file *file)
{
	file->size = obstack_object_size(&as->arena);
	file->data = obstack_copy0(&as->arena, "", 0);
	return file;
}

static struct file *read_file(struct dpu_assembly *as, const char *path)
{
	const size_t limit = MAX_FILE_MIB << 20;
	size_t total = 0, size;
	char buffer[BUFSIZ];
	struct file *file;
	FILE *stream;
	int error;

	for (file = as->files; file < as->files + as->nr_files; file++)
		if (!strcmp(file->path, path))
			return file;

	file = add_file(as, path);
	stream = fopen(path, "re");
	if (!stream)
		as_fail(as, "cannot read '%s': %m", path);
	while (total <= limit && (size = fread(buffer, 1, sizeof(buffer), stream))) {
		obstack_grow(&as->arena, buffer, size);
		total += size;
	}
	error = ferror(stream) ? errno : 0;
	fclose(stream);
	if (error)
		as_fail(as, "cannot read '%s': %s", path, strerror(error));
	if (total > limit)
		as_fail(as, "'%s' is larger than %d MiB", path, MAX_FILE_MIB);
	return finish_file(as, file);
}

struct file *as_main_file(struct dpu_assembly *as)
{
	if (!as->input->text)
		return read_file(as, as->input->path);
	obstack_grow(&as->arena, as->input->text, strlen(as->input->text));
	return finish_file(as, add_file(as, as->input->path));
}

struct file *as_included_file(struct dpu_assembly *as)
{
	const char *const *dirs = as->input->include_dirs;
	const char *from = as->statement->file->path;
	const char *name = as_string(as, NULL), *path;

	if (name[0] == '/')
		return read_file(as, name);

	path = as_print(as, "%.*s%s", (int)(basename(from) - from), from, name);
	while (access(path, F_OK)) {
		if (!dirs || !*dirs)
			as_fail(as, "cannot find '%s' beside this file or in an include directory",
				name);
		path = as_print(as, "%s/%s", *dirs++, name);
	}
	return read_file(as, path);
}

/* Statements are compacted in place: @out never passes @in. */
struct splitter {
	struct dpu_assembly *as;
	const char *in;
	char *out;
	unsigned int line;
	/* The statement being read, and whether it is a single word so far. */
	struct statement statement;
	bool one_word;
};

static _Noreturn void fail_here(struct splitter *s, const char *cause)
{
	s->statement.line = s->line;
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
		s->statement.line = s->line;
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
		s->line += ends_line(s->in);
	s->in += 2;
	copy_text(s, " ", 1);
}

static void split_next(struct splitter *s)
{
	const char *start = s->in;

	if (!strncmp(start, "//", 2)) {
		s->in += strcspn(start, "\r\n");
	} else if (!strncmp(start, "/*", 2)) {
		skip_block_comment(s);
	} else if (*start == '"' || *start == '\'') {
		s->in = as_skip_quoted(start);
		if (!s->in)
			fail_here(s, "a quotation mark is not closed");
		copy_text(s, start, s->in - start);
	} else if (ends_line(start) || *start == ';') {
		s->line += *s->in++ != ';';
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
	struct splitter s = { .as = as, .line = 1, .statement.file = file };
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
