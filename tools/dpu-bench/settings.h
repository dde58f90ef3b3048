/* SPDX-License-Identifier: MIT */
/* Each setting is an environment variable, and a flag that overrides it. */
#ifndef DPU_BENCH_SETTINGS_H
#define DPU_BENCH_SETTINGS_H

#include "tools/dpu-bench/util.h"

#define MAX_PATTERN_SIZE 256
#define NR_LINE_KINDS 5

struct settings {
	long iterations;
	long subiterations;
	long warmups;
	long show_iterations;
	long show_borders;
	long hide_env;
	long csv;
	long sampling_factor;
	long interactive;
	long always_validate;
	long validate_source;
	long validate_direct;
	long byte_offset;
	long block_bytes;
	long verbose;
	long pause;
	u8 pattern[MAX_PATTERN_SIZE];
	unsigned int pattern_size;
	unsigned int percentages[NR_LINE_KINDS];
	const char *dump_path;
	bool help;
	bool version;
};

/* Set once, before any thread starts. */
extern struct settings settings;

/* Returns the index in @argv of the first argument that is not a flag. */
int read_settings(int argc, char **argv);
void print_settings(void);
void print_settings_help(void);

#endif
