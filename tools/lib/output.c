// SPDX-License-Identifier: MIT
#include "tools/lib/output.h"

#include <err.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_open(struct output *output, const char *path)
{
	struct stat old;
	bool exists = !stat(path, &old);

	*output = (struct output){};
	/* Write through a symbolic link, not over it. */
	if (!realpath(path, output->path))
		snprintf(output->path, sizeof(output->path), "%s", path);

	if (exists && !S_ISREG(old.st_mode)) {
		output->stream = fopen(path, "we");
	} else if (!exists || !access(path, W_OK)) {
		sprintf(output->temporary, "%s.%d", output->path, getpid());
		output->stream = fopen(output->temporary, "wxe");
		if (exists && output->stream)
			fchmod(fileno(output->stream), old.st_mode & ACCESSPERMS);
	}
	if (!output->stream)
		warn("cannot write '%s'", path);
	return output->stream;
}

bool output_commit(struct output *output)
{
	bool failed = ferror(output->stream);

	failed |= fclose(output->stream);
	if (!failed && !(*output->temporary && rename(output->temporary, output->path)))
		return true;
	warn("cannot write '%s'", output->path);
	unlink(output->temporary);
	return false;
}

void output_discard(struct output *output)
{
	fclose(output->stream);
	unlink(output->temporary);
}

bool output_can_write(const char *path)
{
	struct output output;
	struct stat status;

	/* Closing a pipe would tell its reader that there is nothing to come. */
	if (!stat(path, &status) && S_ISFIFO(status.st_mode))
		return true;
	if (!output_open(&output, path))
		return false;
	output_discard(&output);
	return true;
}
