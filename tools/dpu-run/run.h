/* SPDX-License-Identifier: MIT */
#ifndef DPU_RUN_H
#define DPU_RUN_H

#include <err.h>

#include <dpu_inspect.h>
#include <dpu_management.h>

#include "common/types.h"

/* Beside EXIT_SUCCESS and EXIT_FAILURE. A signal adds its number to EXIT_SIGNAL. */
enum {
	EXIT_USAGE = 2,
	EXIT_FAULT = 3,
	EXIT_FINDING = 4,
	EXIT_TIMEOUT = 124,
	EXIT_SIGNAL = 128,
};

/**
 * struct move - one --set or --get
 * @name: of the symbol
 * @value: what follows the equals sign, or NULL
 * @limit: the bytes asked for, or 0 for all
 * @get: the direction
 * @symbol: as found, and cut to @limit
 */
struct move {
	const char *name;
	char *value;
	u32 limit;
	bool get;
	struct dpu_symbol_t symbol;
};

struct options {
	const char *path;
	const char *profile;
	u32 nr_dpus;
	double timeout;
	bool check;
	bool stats;
	bool trace;
	bool quiet;
	struct move *moves;
	size_t nr_moves;
	char **breaks;
	size_t nr_breaks;
};

/* Both are by pc. A tasklet hits it by coming to one of @entries from a pc that is not @inside. */
struct breakpoint {
	bool entries[DPU_INSPECT_MAX_INSTRUCTIONS];
	bool inside[DPU_INSPECT_MAX_INSTRUCTIONS];
};

/* What the callbacks keep for one DPU. @started is a mask of the tasklets that have a @last_pc. */
struct watcher {
	struct run *run;
	u32 started;
	u16 last_pc[DPU_INSPECT_MAX_TASKLETS];
};

/**
 * struct run - the DPUs and their program
 * @set: the DPUs
 * @nr_dpus: their number
 * @program: as loaded
 * @executions: with --stats, for each DPU, how often each instruction ran
 * @counts: totals, but the cycles of the slowest DPU
 * @nr_findings: of simCheck
 * @tracing: --trace was given
 * @breakpoints: one for each --break
 * @nr_breakpoints: their number
 * @watchers: one for each DPU
 */
struct run {
	struct dpu_set_t set;
	u32 nr_dpus;
	struct dpu_program_t *program;
	u64 (*executions)[DPU_INSPECT_MAX_INSTRUCTIONS];
	struct dpu_inspect_counts counts;
	u32 nr_findings;
	bool tracing;
	struct breakpoint *breakpoints;
	size_t nr_breakpoints;
	struct watcher *watchers;
};

/* options.c */
void parse_options(int argc, char **argv, struct options *options);
char *trim(char *text);

/* main.c: both end the process on failure. */
void check(dpu_error_t error);
void *allocate(size_t count, size_t size);

/* symbols.c */
/* Too large for IRAM if @address is in another memory. */
u32 pc_of(u32 address);
/* Among the code, the variables in MRAM, and those declared __host. */
bool find_visible_symbol(const struct dpu_program_t *program, const char *name,
			 struct dpu_symbol_t *symbol);
/* Among all symbols. Ends the process on failure. */
struct dpu_symbol_t find_variable(const struct dpu_program_t *program, const char *name);

/* break.c: ends the process on failure. */
void find_breakpoint(const struct run *run, char *place, struct breakpoint *breakpoint);

/* data.c */
void prepare_move(const struct run *run, struct move *move);
/* Returns false if a file could not be written. With @failed, files are left alone. */
bool finish_move(const struct run *run, const struct move *move, bool failed);

/* source.c */
#define MAX_INLINING 16
/* Where the file was when the program was built. */
void source_path(const struct dpu_inspect_line *line, char path[PATH_MAX]);
/* Prints the file, the line's number and its text, as far as they are known. */
bool on_same_line(const struct dpu_program_t *program, u32 pc, u32 other_pc);
void print_source(FILE *stream, const struct dpu_program_t *program, u32 pc);

/* report.c */
#define DPU_NAME_SIZE 24
const char *dpu_name(struct dpu_t *dpu, char name[DPU_NAME_SIZE]);
void print_instruction(FILE *stream, const struct dpu_program_t *program, u32 pc, u64 instruction);
void print_registers(FILE *stream, const struct dpu_inspect_tasklet *tasklet);
/* Each returns how many DPUs it concerns. */
u32 report_faults(FILE *stream, struct run *run);
u32 report_running(FILE *stream, struct run *run);

/* returns.c: once every DPU has ended. */
void report_returns(FILE *stream, struct run *run);

/* watch.c: what needs the simulator. */
void start_watching(struct run *run, const struct options *options);
void stop_watching(struct run *run);
void print_stats(const struct run *run);

#endif
