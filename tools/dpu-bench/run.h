/* SPDX-License-Identifier: MIT */
/* The one engine, which runs every test, and the report of what it measured. */
#ifndef DPU_BENCH_RUN_H
#define DPU_BENCH_RUN_H

#include "tools/dpu-bench/transfer.h"

/* What one repeat took, by iteration. */
struct samples {
	double *values;
	size_t count;
};

/**
 * struct result - a test that has run and been checked
 * @test: with its sizes filled in
 * @transfers: by route
 * @times: by route, in seconds
 * @totals: by turn: from the first start to the last end
 * @cycles: by turn: that all the threads of the process used, if it ran programs on the simulator
 * @hertz: the clock rate of the host
 */
struct result {
	const struct test *test;
	struct transfer *transfers;
	struct samples *times;
	struct samples *totals;
	struct samples *cycles;
	double hertz;
};

/* Returns false if the user has interrupted it. */
bool run_test(const struct test *test);
void report(const struct result *result);

#endif
