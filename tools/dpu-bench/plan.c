// SPDX-License-Identifier: MIT
/* What a test may ask for, and how it is spelled. */
#include "tools/dpu-bench/plan.h"

#include <stdarg.h>

#include "tools/dpu-bench/topology.h"
#include "tools/dpu-bench/transfer.h"

const char *const shape_names[] = { NULL, "broadcast", "sg", "interleaved" };

void plan_error(const struct plan *plan, const struct test *test, const char *format, ...)
{
	char cause[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	errx(EXIT_USAGE, "%s:%u: %s", plan->source, test->line, cause);
}

bool share_a_rank(const struct route *a, const struct route *b)
{
	return a == b ||
	       (a->executor->kind != EXECUTOR_BASELINE && b->executor->kind != EXECUTOR_BASELINE &&
		rank_end(a).number != ANY_RANK && rank_end(a).number == rank_end(b).number);
}

u64 offset_in_rank(const struct test *test, const struct route *route)
{
	u64 offset = 0;

	for (const struct route *other = test->routes; other < route; other++)
		if (share_a_rank(other, route) && rank_end(other).memory == rank_end(route).memory)
			offset += other->size;
	return offset;
}

u32 room_in_rank(const struct route *route)
{
	return rank_end(route).memory == MEMORY_WRAM ? WRAM_BUFFER_SIZE : route->executor->room;
}

const struct route *find_overflow(const struct test *test)
{
	for (const struct route *route = test->routes; route < test->routes + test->nr_routes;
	     route++)
		if (offset_in_rank(test, route) + route->size > room_in_rank(route))
			return route;
	return NULL;
}

static const char *why_not_library(const struct route *route)
{
	if (rank_end(route).memory == MEMORY_HOST || host_end(route).memory != MEMORY_HOST)
		return "one end must be host memory, and the other MRAM or WRAM";
	if (route->shape == SHAPE_BROADCAST && route->from.memory != MEMORY_HOST)
		return "a broadcast comes from host memory";
	if (has_blocks(route) && rank_end(route).memory != MEMORY_MRAM)
		return "scatter-gather reaches MRAM only";
	if (route->threads > MAX_COPY_THREADS)
		return "a rank is copied by at most 8 threads";
	if (topology.simulated && !route->executor->on_simulator)
		return "this region mode needs the driver, and the ranks are simulated";
	if (!topology.simulated && !route->executor->on_driver)
		return "it needs the simulator: set UPMEM_PROFILE=backend=simulator";
	return NULL;
}

static const char *why_not_fixed_route(const struct route *route)
{
	const char ends[] = { route->from.memory, route->to.memory, '\0' };

	if (!strstr(route->executor->ends, ends))
		return "it does not move data between those memories (see --help)";
	if (route->shape != SHAPE_PLAIN || route->simd)
		return "it takes none of broadcast, sg, interleaved and simd=";
	if (route->executor->kind == EXECUTOR_PROGRAM)
		return route->from.number != route->to.number ? "both ends must be one rank" : NULL;
	if (route->threads > 1 || route->ranks > 1)
		return "a baseline has one thread and one rank";
	return dpu_simd_available() == DPU_SIMD_NONE ? "the baselines need AVX2" : NULL;
}

static void check_route(const struct plan *plan, const struct test *test, const struct route *route)
{
	struct place host = host_end(route);
	const char *why = route->executor->kind == EXECUTOR_LIBRARY ? why_not_library(route) :
								      why_not_fixed_route(route);
	u32 rank = rank_end(route).number;

	if (why)
		plan_error(plan, test, "%s: %s", route->executor->name, why);
	if (host.memory == MEMORY_HOST && !node_exists(host.number))
		plan_error(plan, test, "there is no NUMA node %u", host.number);
	if (route->executor->kind == EXECUTOR_BASELINE)
		return;
	if (route->ranks > 1 && rank != ANY_RANK)
		plan_error(plan, test, "ranks= goes with M* or W*, not with rank %u", rank);
	if (route->ranks > topology.nr_ranks)
		plan_error(plan, test, "ranks=%u, but there are %u", route->ranks,
			   topology.nr_ranks);
	if (rank != ANY_RANK && !find_rank(rank))
		plan_error(plan, test,
			   "there is no rank %u; with no arguments, the ranks are listed", rank);
}

void check_routes(const struct plan *plan, const struct test *test)
{
	for (const struct route *a = test->routes; a < test->routes + test->nr_routes; a++) {
		check_route(plan, test, a);
		for (const struct route *b = test->routes; b < a; b++) {
			if (!share_a_rank(a, b))
				continue;
			if (a->executor->kind == EXECUTOR_PROGRAM ||
			    b->executor->kind == EXECUTOR_PROGRAM)
				plan_error(plan, test, "a program needs rank %u to itself",
					   rank_end(a).number);
			if (a->executor != b->executor || a->threads != b->threads ||
			    a->simd != b->simd)
				plan_error(
					plan, test,
					"the transfers of rank %u differ in executor, threads or simd",
					rank_end(a).number);
		}
	}
}

static void print_place(FILE *stream, struct place place)
{
	if (place.number == ANY_RANK)
		fprintf(stream, "%c*", place.memory);
	else
		fprintf(stream, "%c%u", place.memory, place.number);
}

void print_route(FILE *stream, const struct route *route)
{
	print_place(stream, route->from);
	fprintf(stream, "->%s->", route->executor->name);
	print_place(stream, route->to);
	if (route->shape != SHAPE_PLAIN)
		fprintf(stream, " %s", shape_names[route->shape]);
	if (route->threads > 1)
		fprintf(stream, " threads=%u", route->threads);
	if (route->ranks > 1)
		fprintf(stream, " ranks=%u", route->ranks);
	if (route->simd)
		fprintf(stream, " simd=%s", route->simd);
}

void print_test(FILE *stream, const struct test *test)
{
	if (test->latency)
		fputs("latency ", stream);
	for (unsigned int i = 0; i < test->nr_routes; i++) {
		const struct route *route = &test->routes[i];

		if (i)
			fputs(ends_turn(test, i - 1) ? " vs " : " ", stream);
		fputc('(', stream);
		print_route(stream, route);
		fputs(" bytes=", stream);
		print_size(stream, route->size);
		fputc(')', stream);
	}
	fputc('\n', stream);
}
