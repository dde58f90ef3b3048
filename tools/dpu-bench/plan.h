/* SPDX-License-Identifier: MIT */
/* What to run: tests, as a file or a preset spells them. dpu-bench.1 has the grammar. */
#ifndef DPU_BENCH_PLAN_H
#define DPU_BENCH_PLAN_H

#include "tools/dpu-bench/util.h"

#define MAX_ROUTES 256
#define MAX_RANKS 1024
#define MAX_NODES 64
/* M* or W*: ranks of the route's own, which the library picks. */
#define ANY_RANK U32_MAX

enum memory {
	MEMORY_HOST = 'H',
	MEMORY_MRAM = 'M',
	MEMORY_WRAM = 'W',
};

struct place {
	enum memory memory;
	u32 number;
};

enum shape {
	SHAPE_PLAIN,
	SHAPE_BROADCAST,
	/* The buffers of a plain transfer, cut into blocks. */
	SHAPE_SCATTER,
	/* Blocks of one array, dealt to the DPUs in turn. */
	SHAPE_INTERLEAVED,
	NR_SHAPES,
};

/* As options spell them; NULL for SHAPE_PLAIN. */
extern const char *const shape_names[NR_SHAPES];

/**
 * struct route - one transfer of a test
 * @from: the source
 * @to: the destination
 * @executor: what moves the data
 * @shape: how the host's side is laid out
 * @threads: for the executor
 * @ranks: more than 1 only with ANY_RANK
 * @size: bytes for each DPU, or 0 to follow the command line
 * @simd: the value of that profile key, or NULL
 * @turn: routes with the same turn run at once
 */
struct route {
	struct place from, to;
	const struct executor *executor;
	enum shape shape;
	u32 threads;
	u32 ranks;
	u32 size;
	const char *simd;
	unsigned int turn;
};

/*
 * Its turns alternate, an iteration of each, so that noise falls on all of them alike. A line that
 * is only to be shown has a @title and no routes.
 */
struct test {
	char *title;
	struct route *routes;
	unsigned int nr_routes;
	bool latency;
	unsigned int line;
};

/* @source names the file or the preset, for messages. */
struct plan {
	const char *source;
	struct test *tests;
	unsigned int nr_tests;
};

void plan_parse(struct plan *plan, char *text);
void plan_read(struct plan *plan, const char *path);
void plan_free(struct plan *plan);

__attribute__((noreturn, format(printf, 3, 4))) void
plan_error(const struct plan *plan, const struct test *test, const char *format, ...);

/* Refuses a test whose routes cannot run, or cannot run together, whatever the sizes. */
void check_routes(const struct plan *plan, const struct test *test);
/* With the sizes filled in: NULL, or the first route for which its rank has no room. */
const struct route *find_overflow(const struct test *test);

/* The end of @route that is on a rank; for a program, its source. */
static inline struct place rank_end(const struct route *route)
{
	return route->from.memory == MEMORY_HOST ? route->to : route->from;
}

static inline struct place host_end(const struct route *route)
{
	return route->from.memory == MEMORY_HOST ? route->from : route->to;
}

static inline bool has_blocks(const struct route *route)
{
	return route->shape == SHAPE_SCATTER || route->shape == SHAPE_INTERLEAVED;
}

static inline bool ends_turn(const struct test *test, unsigned int index)
{
	return index + 1 == test->nr_routes ||
	       test->routes[index + 1].turn != test->routes[index].turn;
}

bool share_a_rank(const struct route *a, const struct route *b);
/* Routes that share a memory get consecutive parts of it. */
u64 offset_in_rank(const struct test *test, const struct route *route);
u32 room_in_rank(const struct route *route);

/* As the parser reads them. */
void print_route(FILE *stream, const struct route *route);
void print_test(FILE *stream, const struct test *test);

#endif
