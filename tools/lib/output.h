/* SPDX-License-Identifier: MIT */
/* An output file of a tool, which replaces the old one only once it is whole. */
#ifndef DPU_TOOLS_OUTPUT_H
#define DPU_TOOLS_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

/* @temporary is empty for a device or a pipe, which is written directly. */
struct output {
	FILE *stream;
	char path[PATH_MAX];
	char temporary[PATH_MAX + 16];
};

/* These three return false after saying why on standard error. */
bool output_can_write(const char *path);
bool output_open(struct output *output, const char *path);
bool output_commit(struct output *output);

void output_discard(struct output *output);

#endif
