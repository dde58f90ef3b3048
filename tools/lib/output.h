/* SPDX-License-Identifier: MIT */
/*
 * The output files of the tools.
 *
 * A regular file of the user's own is replaced only once the new one is whole. Anything else is
 * written where it is: a device, a pipe, a symbolic link, a file that has other names or another
 * owner, or one whose directory is read-only. A file that the tool inherited open, such as
 * /dev/stdout, is written through that descriptor, so that `>> log` appends.
 */
#ifndef DPU_TOOLS_OUTPUT_H
#define DPU_TOOLS_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

/* @temporary is empty if @path is written directly. */
struct output {
	FILE *stream;
	const char *path;
	char temporary[PATH_MAX + 16];
};

/* Call first in main(): a closed pipe then ends the tool, even if its parent ignores SIGPIPE. */
void output_end_on_closed_pipe(void);

/* These three return false after saying why on standard error. The first changes nothing. */
bool output_can_write(const char *path);
/* @path must stay valid until the output is committed or discarded. */
bool output_open(struct output *output, const char *path);
bool output_commit(struct output *output);

void output_discard(struct output *output);

#endif
