// SPDX-License-Identifier: MIT
/* Traces, breakpoints, statistics and findings. The callbacks come from several threads at once. */
#include <inttypes.h>
#include <pthread.h>

#include "isa/isa.h"
#include "tools/dpu-run/run.h"

#define MAX_FUNCTIONS_SHOWN 10

struct function {
	const char *name;
	u64 instructions;
};

static void print_operands(const struct dpu_inspect_tasklet *state)
{
	struct dpu_instruction instruction;
	const char *separator = "  //";

	if (!dpu_decode(state->instruction, &instruction))
		return;
	for (unsigned int reg = 0; reg < DPU_INSPECT_NR_REGISTERS; reg++) {
		if (reg == instruction.ra || reg == instruction.rb) {
			printf("%s r%u=%#x", separator, reg, state->registers[reg]);
			separator = "";
		}
	}
}

static void print_trace(const struct run *run, struct dpu_t *dpu, u32 tasklet,
			const struct dpu_inspect_tasklet *state)
{
	char name[DPU_NAME_SIZE];

	if (run->nr_dpus > 1)
		printf("%s ", dpu_name(dpu, name));
	printf("t%-2u ", tasklet);
	print_instruction(stdout, run->program, state->pc, state->instruction);
	print_operands(state);
	putchar('\n');
}

static void print_break(const struct run *run, struct dpu_t *dpu, u32 tasklet,
			const struct dpu_inspect_tasklet *state)
{
	char name[DPU_NAME_SIZE];
	u32 offset;
	const char *function = dpu_inspect_function(run->program, state->pc, &offset);

	printf("break: %s, tasklet %u at %.128s+%u\n", dpu_name(dpu, name), tasklet, function,
	       offset);
	print_source(stdout, run->program, state->pc);
	print_registers(stdout, state);
	/* The run may be one that never ends. */
	fflush(stdout);
}

static bool hits_breakpoint(struct watcher *watcher, u32 tasklet, u32 pc)
{
	const struct run *run = watcher->run;
	bool started = watcher->started & BIT(tasklet), hit = false;

	for (size_t i = 0; i < run->nr_breakpoints; i++)
		hit |= run->breakpoints[i].entries[pc] &&
		       !(started && run->breakpoints[i].inside[watcher->last_pc[tasklet]]);
	watcher->started |= BIT(tasklet);
	watcher->last_pc[tasklet] = pc;
	return hit;
}

static void before_instruction(struct dpu_t *dpu, u32 tasklet,
			       const struct dpu_inspect_tasklet *state, void *context)
{
	struct watcher *watcher = context;
	const struct run *run = watcher->run;
	bool hit = hits_breakpoint(watcher, tasklet, state->pc);

	if (!hit && !run->tracing)
		return;
	flockfile(stdout);
	if (hit)
		print_break(run, dpu, tasklet, state);
	if (run->tracing)
		print_trace(run, dpu, tasklet, state);
	funlockfile(stdout);
}

static void report_finding(struct dpu_t *dpu __attribute__((unused)),
			   const struct dpu_inspect_finding *finding, void *context)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	const struct watcher *watcher = context;
	struct run *run = watcher->run;

	pthread_mutex_lock(&lock);
	run->nr_findings++;
	warnx("simCheck: %s", finding->explanation);
	print_source(stderr, run->program, finding->pc);
	if (finding->kind == DPU_INSPECT_RACE &&
	    !on_same_line(run->program, finding->pc, finding->other_pc))
		print_source(stderr, run->program, finding->other_pc);
	pthread_mutex_unlock(&lock);
}

void start_watching(struct run *run, const struct options *options)
{
	struct dpu_inspect_watch watch = {
		.size = sizeof(watch),
		.trace = options->trace || options->nr_breaks ? before_instruction : NULL,
		.finding = report_finding,
	};
	struct dpu_set_t dpu;
	u32 index;

	run->tracing = options->trace;
	run->nr_breakpoints = options->nr_breaks;
	run->breakpoints = allocate(run->nr_breakpoints, sizeof(*run->breakpoints));
	for (size_t i = 0; i < run->nr_breakpoints; i++)
		find_breakpoint(run, options->breaks[i], &run->breakpoints[i]);
	run->watchers = allocate(run->nr_dpus, sizeof(*run->watchers));
	if (options->stats)
		run->executions = allocate(run->nr_dpus, sizeof(*run->executions));
	DPU_FOREACH(run->set, dpu, index) {
		run->watchers[index].run = run;
		watch.context = &run->watchers[index];
		watch.executions = options->stats ? run->executions[index] : NULL;
		check(dpu_inspect_set_watch(dpu, &watch));
	}
}

void stop_watching(struct run *run)
{
	struct dpu_set_t dpu;

	DPU_FOREACH(run->set, dpu) {
		struct dpu_inspect_counts counts = { .size = sizeof(counts) };

		check(dpu_inspect_set_watch(dpu, NULL));
		check(dpu_inspect_get_counts(dpu, &counts));
		run->counts.instructions += counts.instructions;
		run->counts.cycles = max_t(u64, run->counts.cycles, counts.cycles);
		run->counts.mram_reads += counts.mram_reads;
		run->counts.mram_read_bytes += counts.mram_read_bytes;
		run->counts.mram_writes += counts.mram_writes;
		run->counts.mram_write_bytes += counts.mram_write_bytes;
	}
	free(run->watchers);
	free(run->breakpoints);
}

static int hottest_first(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->instructions == b->instructions)
		return strcmp(a->name, b->name);
	return a->instructions < b->instructions ? 1 : -1;
}

static void print_functions(const struct run *run)
{
	struct function *functions = allocate(DPU_INSPECT_MAX_INSTRUCTIONS, sizeof(*functions));
	size_t count = 0;
	u64 total = 0;

	for (u32 pc = 0; pc < DPU_INSPECT_MAX_INSTRUCTIONS; pc++) {
		u32 offset;
		const char *name = dpu_inspect_function(run->program, pc, &offset);

		if (!count || !offset)
			functions[count++].name = name;
		for (u32 dpu = 0; dpu < run->nr_dpus; dpu++) {
			functions[count - 1].instructions += run->executions[dpu][pc];
			total += run->executions[dpu][pc];
		}
	}
	qsort(functions, count, sizeof(*functions), hottest_first);

	puts("hottest functions, by instructions:");
	for (size_t i = 0; i < count && i < MAX_FUNCTIONS_SHOWN && functions[i].instructions; i++)
		printf("%7.1f%% %14" PRIu64 "  %s\n", 100.0 * functions[i].instructions / total,
		       functions[i].instructions, functions[i].name);
	free(functions);
}

void print_stats(const struct run *run)
{
	const struct dpu_hw_description_t *hw = &dpu_get_description(run->set.list.ranks[0])->hw;
	double megahertz = (double)hw->timings.fck_frequency_in_mhz / hw->timings.clock_division;
	const struct dpu_inspect_counts *counts = &run->counts;

	printf("DPUs:         %u\n", run->nr_dpus);
	printf("instructions: %" PRIu64 "\n", counts->instructions);
	printf("cycles:       %" PRIu64 " on the slowest DPU, estimated (%.3f ms at %.0f MHz)\n",
	       counts->cycles, counts->cycles / megahertz / 1000, megahertz);
	printf("MRAM reads:   %" PRIu64 " (%" PRIu64 " bytes)\n", counts->mram_reads,
	       counts->mram_read_bytes);
	printf("MRAM writes:  %" PRIu64 " (%" PRIu64 " bytes)\n", counts->mram_writes,
	       counts->mram_write_bytes);
	print_functions(run);
}
