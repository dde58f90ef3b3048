// SPDX-License-Identifier: MIT
/* Taking and giving back what a test runs on: ranks, host memory, and the baselines' windows. */
#include "tools/dpu-bench/transfer.h"

#include <sys/mman.h>
#include <unistd.h>

#include "tools/dpu-bench/settings.h"
#include "tools/dpu-bench/topology.h"

#define PROFILE_SIZE 256

const char *const simd_names[] = { "none", "avx2", "avx512" };

const struct executor executors[] = {
	{ "perf", "that region mode; on the simulator, its data path over a window in RAM",
	  EXECUTOR_LIBRARY, &library_operations, DPU_MRAM_SIZE, "simMemory=window",
	  "regionMode=perf", NULL },
	{ "hybrid", "that region mode", EXECUTOR_LIBRARY, &library_operations, DPU_MRAM_SIZE, NULL,
	  "regionMode=hybrid", NULL },
	{ "safe", "that region mode", EXECUTOR_LIBRARY, &library_operations, DPU_MRAM_SIZE, NULL,
	  "regionMode=safe", NULL },
	{ "flat", "the simulator's usual memory, with no transposition", EXECUTOR_LIBRARY,
	  &library_operations, DPU_MRAM_SIZE, "simMemory=flat", NULL, NULL },
	{ "linewise", "baseline, H->M or M->H in RAM: transposes a cache line at a time",
	  EXECUTOR_BASELINE, &linewise_operations, DPU_MRAM_SIZE, NULL, NULL, "HM MH" },
	{ "registers", "baseline: the same, tuned to keep the line in registers", EXECUTOR_BASELINE,
	  &registers_operations, DPU_MRAM_SIZE, NULL, NULL, "HM MH" },
	{ "stream", "baseline, H->M in RAM: a non-temporal copy of as many bytes",
	  EXECUTOR_BASELINE, &stream_operations, DPU_MRAM_SIZE, NULL, NULL, "HM" },
	{ "floor", "baseline, M->H in RAM: a read's flushes and loads, with no transposition",
	  EXECUTOR_BASELINE, &floor_operations, DPU_MRAM_SIZE, NULL, NULL, "MH" },
	{ "checksum", "M->W: the DPUs run the checksum example", EXECUTOR_PROGRAM,
	  &checksum_operations, DPU_MRAM_SIZE / 2, "simMemory=flat", "", "MW" },
	{ "add", "M->M: the DPUs add two vectors", EXECUTOR_PROGRAM, &add_operations,
	  DPU_MRAM_SIZE / 4, "simMemory=flat", "", "MM" },
	{ 0 }
};

/* Each setting starts with a comma and ends at the next, for refuse_override() to search. */
static void make_profile(char *profile, const struct test *test, const struct route *route)
{
	FILE *stream = fmemopen(profile, PROFILE_SIZE, "w");
	const struct executor *executor = route->executor;
	const char *choice = topology.simulated ? executor->on_simulator : executor->on_driver;
	u64 blocks = 0;

	if (!stream)
		err(EXIT_FAILURE, "cannot make a profile");
	for (unsigned int i = 0; i < test->nr_routes; i++)
		if (has_blocks(&test->routes[i]) && share_a_rank(&test->routes[i], route))
			blocks = max_t(u64, blocks,
				       DIV_ROUND_UP(test->routes[i].size, settings.block_bytes));

	fprintf(stream, ",backend=%s,", topology.simulated ? "simulator" : "hw");
	if (*choice)
		fprintf(stream, "%s,", choice);
	fprintf(stream, "%s=%u,",
		executor->kind == EXECUTOR_PROGRAM ? "simThreads" : "nrThreadPerPool",
		route->threads);
	if (route->simd)
		fprintf(stream, "simd=%s,", route->simd);
	if (blocks)
		fprintf(stream, "sgXferEnable=true,sgXferMaxBlocksPerDpu=%lu,", blocks);
	if (!topology.simulated && rank_end(route).number != ANY_RANK)
		fprintf(stream, "rankPath=%s,", find_rank(rank_end(route).number)->path);
	fclose(stream);
}

/* The environment has the last word on a profile, and a result would then be mislabelled. */
static void refuse_override(const struct dpu_shim_setting *setting, void *profile)
{
	char key[PROFILE_SIZE], pair[PROFILE_SIZE];

	snprintf(key, sizeof(key), ",%s=", setting->key);
	snprintf(pair, sizeof(pair), ",%s=%s,", setting->key, setting->value);
	if (setting->origin == DPU_SHIM_ORIGIN_PROFILE && strstr(profile, key) &&
	    !strstr(profile, pair))
		errx(EXIT_USAGE,
		     "UPMEM_PROFILE sets %s=%s, against the test; move it to UPMEM_PROFILE_BASE",
		     setting->key, setting->value);
}

static struct allocation *allocate_ranks(const struct test *test, const struct route *route)
{
	struct allocation *allocation = allocate(1, sizeof(*allocation));
	char profile[PROFILE_SIZE];

	make_profile(profile, test, route);
	if (settings.verbose)
		warnx("allocating %u ranks with %s", route->ranks, profile + 1);
	require(dpu_shim_list_settings(profile + 1, refuse_override, profile), "use the profile");
	require(dpu_alloc_ranks(route->ranks, profile + 1, &allocation->set), "allocate ranks");
	pthread_mutex_init(&allocation->lock, NULL);
	return allocation;
}

static void take_ranks(const struct test *test, struct transfer *transfers, unsigned int index)
{
	struct transfer *transfer = &transfers[index];
	const struct transfer *first = transfers;

	if (transfer->route->executor->kind == EXECUTOR_BASELINE) {
		transfer->window = map_pages(DPU_WINDOW_SIZE);
		/* As the library's window has, so that neither side misses the TLB more. */
		madvise(transfer->window, DPU_WINDOW_SIZE, MADV_HUGEPAGE);
		transfer->nr_dpus = DPU_NR_DPUS;
		return;
	}
	while (!share_a_rank(&test->routes[first - transfers], transfer->route))
		first++;
	transfer->allocation = first->allocation ?: allocate_ranks(test, transfer->route);
	transfer->allocation->users++;
	require(dpu_get_nr_dpus(transfer->allocation->set, &transfer->nr_dpus), "count DPUs");
}

static void take_host_memory(struct transfer *transfer)
{
	const struct route *route = transfer->route;
	size_t size;
	u8 *pages;

	transfer->block_size = has_blocks(route) ? settings.block_bytes : route->size;
	transfer->block_stride = transfer->block_size;
	transfer->stride = DIV_ROUND_UP(route->size, DPU_LINE_SIZE) * DPU_LINE_SIZE;
	size = transfer->stride * transfer->nr_dpus;
	if (route->shape == SHAPE_BROADCAST) {
		transfer->stride = 0;
		size = route->size;
	} else if (route->shape == SHAPE_INTERLEAVED) {
		transfer->stride = transfer->block_size;
		transfer->block_stride *= transfer->nr_dpus;
		size = DIV_ROUND_UP(route->size, transfer->block_size) * transfer->block_stride;
	}

	transfer->host_size = settings.byte_offset + size;
	pages = map_pages(transfer->host_size);
	bind_to_node(pages, transfer->host_size, host_end(route).number);
	transfer->host = pages + settings.byte_offset;
}

/* Better said now than by the kernel's out-of-memory killer. */
static void check_memory(const struct test *test)
{
	u64 have = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), need = 0;

	for (unsigned int i = 0; i < test->nr_routes; i++) {
		const struct route *route = &test->routes[i];
		bool in_ram = topology.simulated || route->executor->kind == EXECUTOR_BASELINE;
		u64 host = route->shape == SHAPE_BROADCAST ? 0 : route->size;

		/* Each block also has an entry in the library's list. */
		if (has_blocks(route))
			host += route->size / settings.block_bytes * sizeof(struct dpu_block);
		need += (host + (in_ram ? route->size : 0)) * route->ranks * DPU_NR_DPUS;
	}
	if (need > have)
		errx(EXIT_FAILURE, "the test needs %lu MiB of memory, and the machine has %lu",
		     need >> 20, have >> 20);
}

struct transfer *open_transfers(const struct test *test)
{
	struct transfer *transfers = allocate(test->nr_routes, sizeof(*transfers));

	check_memory(test);
	/* Ranks that are named come first, or the library might pick them for another route. */
	for (int any = 0; any < 2; any++) {
		for (unsigned int i = 0; i < test->nr_routes; i++) {
			transfers[i].route = &test->routes[i];
			if ((rank_end(&test->routes[i]).number == ANY_RANK) == any)
				take_ranks(test, transfers, i);
		}
	}
	for (unsigned int i = 0; i < test->nr_routes; i++) {
		const struct executor *executor = test->routes[i].executor;

		transfers[i].seed = i + 1;
		transfers[i].offset = offset_in_rank(test, &test->routes[i]);
		if (executor->kind != EXECUTOR_PROGRAM)
			take_host_memory(&transfers[i]);
		executor->operations->open(&transfers[i]);
	}
	return transfers;
}

void close_transfers(const struct test *test, struct transfer *transfers)
{
	for (struct transfer *transfer = transfers; transfer < transfers + test->nr_routes;
	     transfer++) {
		if (transfer->host)
			munmap(transfer->host - settings.byte_offset, transfer->host_size);
		if (transfer->window)
			munmap(transfer->window, DPU_WINDOW_SIZE);
		if (transfer->allocation && !--transfer->allocation->users) {
			require(dpu_free(transfer->allocation->set), "free ranks");
			pthread_mutex_destroy(&transfer->allocation->lock);
			free(transfer->allocation);
		}
	}
	free(transfers);
}

void load_program(struct transfer *transfer, struct dpu_incbin_t *v1a, struct dpu_incbin_t *v1b)
{
	const struct dpu_shim_rank *rank = find_rank(rank_end(transfer->route).number);

	if (!rank)
		rank = topology.ranks;
	require(dpu_load_from_incbin(transfer->allocation->set,
				     rank->chip_id & DPU_CHIP_ID_V1B ? v1b : v1a, NULL),
		"load a program");
}

void push(struct transfer *transfer, dpu_xfer_t direction, const char *symbol, u32 offset, u32 size,
	  u8 *buffers, size_t stride)
{
	struct dpu_set_t set = transfer->allocation->set, dpu;
	u32 index;

	DPU_FOREACH(set, dpu, index)
		require(dpu_prepare_xfer(dpu, buffers + index * stride), "prepare a transfer");
	require(dpu_push_xfer(set, direction, symbol, offset, size, DPU_XFER_DEFAULT), "transfer");
}
