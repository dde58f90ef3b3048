// SPDX-License-Identifier: MIT
#include "tools/dpu-bench/presets.h"

#include <sched.h>

#include "tools/dpu-bench/transfer.h"

enum direction {
	WRITE,
	READ,
	NR_DIRECTIONS
};

static bool is_usable(const struct dpu_shim_rank *rank)
{
	return rank->state == DPU_SHIM_STATE_FREE && !rank->access_error;
}

/* The fastest that the rank allows. */
static const char *mode_of(const struct dpu_shim_rank *rank)
{
	if (topology.simulated || rank->modes & BIT(DPU_SHIM_MODE_PERF))
		return "perf";
	return rank->modes & BIT(DPU_SHIM_MODE_HYBRID) ? "hybrid" : "safe";
}

/* Leaves the transfer open, for options. */
static void begin(FILE *tests, const struct dpu_shim_rank *rank, enum direction direction,
		  const char *executor, enum memory memory)
{
	int node = max_t(int, rank->numa_node, 0);

	if (direction == WRITE)
		fprintf(tests, "(H%d->%s->%c%u ", node, executor, memory, rank->number);
	else
		fprintf(tests, "(%c%u->%s->H%d ", memory, rank->number, executor, node);
}

static void put(FILE *tests, const struct dpu_shim_rank *rank, enum direction direction,
		const char *executor, const char *rest)
{
	begin(tests, rank, direction, executor ?: mode_of(rank), MEMORY_MRAM);
	fputs(rest, tests);
}

static void write_sizes(FILE *tests, const struct dpu_shim_rank *rank)
{
	put(tests, rank, WRITE, NULL, ")\n");
	put(tests, rank, READ, NULL, ")\n");
}

static void write_baselines(FILE *tests, const struct dpu_shim_rank *rank)
{
	put(tests, rank, WRITE, NULL, ") vs ");
	put(tests, rank, WRITE, "linewise", ") vs ");
	put(tests, rank, WRITE, "registers", ") vs ");
	put(tests, rank, WRITE, "stream", ")\n");
	put(tests, rank, READ, NULL, ") vs ");
	put(tests, rank, READ, "linewise", ") vs ");
	put(tests, rank, READ, "registers", ") vs ");
	put(tests, rank, READ, "floor", ")\n");
}

static void write_broadcast(FILE *tests, const struct dpu_shim_rank *rank)
{
	put(tests, rank, WRITE, NULL, "broadcast) vs ");
	put(tests, rank, WRITE, NULL, ")\n");
}

static void write_scatter(FILE *tests, const struct dpu_shim_rank *rank)
{
	for (enum direction direction = 0; direction < NR_DIRECTIONS; direction++) {
		put(tests, rank, direction, NULL, "sg) vs ");
		put(tests, rank, direction, NULL, "interleaved) vs ");
		put(tests, rank, direction, NULL, ")\n");
	}
}

static void write_threads(FILE *tests, const struct dpu_shim_rank *rank)
{
	for (enum direction direction = 0; direction < NR_DIRECTIONS; direction++) {
		for (unsigned int threads = 1; threads <= MAX_COPY_THREADS; threads *= 2) {
			fprintf(tests, "1 %u ", threads);
			put(tests, rank, direction, NULL, ")\n");
		}
	}
}

static void write_engines(FILE *tests, const struct dpu_shim_rank *rank)
{
	for (enum direction direction = 0; direction < NR_DIRECTIONS; direction++) {
		for (enum dpu_simd simd = 0; simd <= dpu_simd_available(); simd++) {
			put(tests, rank, direction, NULL, "simd=");
			fprintf(tests, "%s)\n", simd_names[simd]);
		}
	}
}

static void write_modes(FILE *tests, const struct dpu_shim_rank *rank)
{
	unsigned int mode;

	for (enum direction direction = 0; direction < NR_DIRECTIONS; direction++) {
		if (topology.simulated) {
			put(tests, rank, direction, "perf", ")\n");
			put(tests, rank, direction, "flat", ")\n");
		}
		dpu_for_each_bit(mode, rank->modes)
			put(tests, rank, direction, dpu_shim_mode_name(mode), ")\n");
	}
}

static void write_ranks(FILE *tests, const struct dpu_shim_rank *rank)
{
	/* Simulated ranks are this machine's memory, and a few show all that there is to see. */
	unsigned int limit = topology.simulated ? 4 : MAX_RANKS, usable = 0;

	for (unsigned int i = 0; i < topology.nr_ranks && usable < limit; i++)
		usable += is_usable(&topology.ranks[i]);
	for (unsigned int count = 1; count < 2 * usable; count *= 2) {
		unsigned int ranks = min_t(unsigned int, count, usable);

		fprintf(tests, "(H0->%s->M* ranks=%u)\n", mode_of(rank), ranks);
		fprintf(tests, "(M*->%s->H0 ranks=%u)\n", mode_of(rank), ranks);
	}
}

static void write_latency(FILE *tests, const struct dpu_shim_rank *rank)
{
	for (int wram = 0; wram < 2; wram++) {
		for (enum direction direction = 0; direction < NR_DIRECTIONS; direction++) {
			fputs("latency ", tests);
			begin(tests, rank, direction, mode_of(rank),
			      wram ? MEMORY_WRAM : MEMORY_MRAM);
			fputs(")\n", tests);
		}
	}
}

static void write_simulator(FILE *tests, const struct dpu_shim_rank *rank __attribute__((unused)))
{
	cpu_set_t cpus;
	int nr_cpus = sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : CPU_COUNT(&cpus);

	if (!topology.simulated)
		errx(EXIT_USAGE, "this preset needs UPMEM_PROFILE=backend=simulator");
	for (int threads = 1; threads < 2 * nr_cpus; threads *= 2) {
		fprintf(tests, "1 %d (M0->checksum->W0)\n", min_t(int, threads, nr_cpus));
		fprintf(tests, "1 %d (M0->add->M0)\n", min_t(int, threads, nr_cpus));
	}
}

const struct preset presets[] = {
	{ "sizes", "writes and reads of each size", 0, write_sizes },
	{ "baselines", "the same, alternating with the baselines", 0, write_baselines },
	{ "ranks", "1, 2, 4... ranks in one call", 256 << 10, write_ranks },
	{ "threads", "1, 2, 4 and 8 threads on a rank", 1 << 20, write_threads },
	{ "modes", "each region mode that the rank allows", 256 << 10, write_modes },
	{ "engines", "each width of vector that the CPU has", 256 << 10, write_engines },
	{ "broadcast", "a broadcast, alternating with a plain write", 256 << 10, write_broadcast },
	{ "sg", "scatter-gather, alternating with plain transfers", 256 << 10, write_scatter },
	{ "latency", "small transfers: median, 99th percentile and maximum", 32, write_latency },
	{ "simulator", "two DPU programs, on 1, 2, 4... cores", 256 << 10, write_simulator },
	{ 0 }
};

void plan_from_preset(struct plan *plan, const struct preset *preset)
{
	const struct dpu_shim_rank *rank = topology.ranks;
	size_t size;
	char *text;
	FILE *tests = open_memstream(&text, &size);

	if (!tests)
		err(EXIT_FAILURE, "cannot write the tests");
	while (!is_usable(rank))
		if (++rank == topology.ranks + topology.nr_ranks)
			errx(EXIT_FAILURE, "no rank is free and open to this user; see dpu-info");
	preset->write(tests, rank);
	fclose(tests);
	plan->source = preset->name;
	plan_parse(plan, text);
	free(text);
}
