// SPDX-License-Identifier: MIT
/* Reads files, once each. */
#include <stdio.h>
#include <unistd.h>

#include "tools/dpu-as/state.h"

static struct file *add_file(struct dpu_assembly *as, const char *path)
{
	if (as->nr_files == MAX_FILES)
		as_fail(as, "more than %d files", MAX_FILES);
	as->files[as->nr_files].path = as_print(as, "%s", path);
	return &as->files[as->nr_files++];
}

struct file *as_named_file(struct dpu_assembly *as, const char *path)
{
	for (struct file *file = as->files; file < as->files + as->nr_files; file++)
		if (!strcmp(file->path, path))
			return file;
	return add_file(as, path);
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
	struct file *file = as_named_file(as, path);
	FILE *stream;
	int error;

	if (file->data)
		return file;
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

struct file *as_source_file(struct dpu_assembly *as, struct dpu_as_source source)
{
	if (!source.text)
		return read_file(as, source.path);
	obstack_grow(&as->arena, source.text, strlen(source.text));
	return finish_file(as, add_file(as, source.path));
}

struct file *as_included_file(struct dpu_assembly *as)
{
	const char *const *dirs = as->input->include_dirs;
	const char *from = as->statement->place.file->path;
	const char *name = as_string(as, NULL), *path;

	if (name[0] == '/' || (as->input->gnu && !access(name, F_OK)))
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
