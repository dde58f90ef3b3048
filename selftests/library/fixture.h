/* SPDX-License-Identifier: MIT */
/*
 * For tests that use the library as a program does. They take their backend, chip and mode from
 * UPMEM_PROFILE_BASE, so one binary serves them all; without it they get three simulated ranks.
 * A machine must have three ranks, of which only the last may have dead DPUs.
 */
#ifndef DPU_SELFTESTS_LIBRARY_FIXTURE_H
#define DPU_SELFTESTS_LIBRARY_FIXTURE_H

#include <dpu.h>
#include <dpu_management.h>
#include <dpu_shim.h>

#include "common/geometry.h"
#include "selftests/harness/test.h"

#define FIXTURE_NR_RANKS 3

/* Whatever the test has taken with the calls below is given back when it ends. */
#define LIBRARY_TEST(name) TEST_WITH(name, NULL, fixture_teardown)
int fixture_teardown(void **state);

struct dpu_set_t take_dpus(u32 count, const char *profile);
struct dpu_set_t take_ranks(u32 count, const char *profile);
/* Frees a set before the test ends. */
void give_back(struct dpu_set_t set);
/* Zeroed memory. */
void *take_memory(size_t size);

/* The executable built from @source, such as "selftests/library/subject", for @set's chip. */
const char *program_path(struct dpu_set_t set, const char *source);
struct dpu_program_t *load_program(struct dpu_set_t set, const char *source);

u32 count_dpus(struct dpu_set_t set);
struct dpu_set_t nth_dpu(struct dpu_set_t set, u32 index);
struct dpu_set_t nth_rank(struct dpu_set_t set, u32 index);
/* Of the first rank, as bit 8 * CI + member. */
u64 enabled_dpus(struct dpu_set_t set);
struct dpu_shim_usage usage_of(struct dpu_set_t set);

/* A 4-byte variable of one DPU. */
u32 read_variable(struct dpu_set_t dpu, const char *name);
void write_variable(struct dpu_set_t set, const char *name, u32 value);

/* Catches the library's log, which is otherwise silenced. The text lasts until the test ends. */
void begin_capture(const char *verbosity);
const char *end_capture(void);

#define assert_ok(call) check_result(call, DPU_OK, #call, __FILE__, __LINE__)
#define assert_error(call, error) check_result(call, error, #call, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
#define assert_detail(part) assert_contains(dpu_shim_last_error(), part)

void check_result(dpu_error_t result, dpu_error_t expected, const char *call, const char *file,
		  int line);
void check_contains(const char *text, const char *part, const char *file, int line);

#endif
