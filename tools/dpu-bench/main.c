// SPDX-License-Identifier: MIT
#include <signal.h>
#include <unistd.h>

#include "tools/dpu-bench/presets.h"
#include "tools/dpu-bench/run.h"
#include "tools/dpu-bench/settings.h"
#include "tools/lib/output.h"

#define DEFAULT_SIZE (1 << 20)
#define DEFAULT_WRAM_SIZE 4096
#define SWEEP_FIRST 64
#define SWEEP_LAST (2 << 20)

/* The sizes of the routes that state none. A @size of 0 sweeps. */
struct sizes {
	u32 size;
	u32 wram_size;
};

static void print_usage(void)
{
	puts("Usage: dpu-bench [FLAG]... PRESET|FILE [BYTES]\n"
	     "Times transfers to and from DPUs, and checks every byte.\n\n"
	     "BYTES is for each DPU, and takes K, M or G; 0 sweeps from 64 to 2M by doubling.\n"
	     "FILE, or - for standard input, has a test on each line: 1 4 (H0->perf->M0)\n\n"
	     "Presets:");
	for (const struct preset *preset = presets; preset->name; preset++)
		printf("  %-10s %s\n", preset->name, preset->help);
	puts("\nExecutors:");
	for (const struct executor *executor = executors; executor->name; executor++)
		printf("  %-10s %s\n", executor->name, executor->help);
	puts("\nFlags and their defaults. Each is also a variable, as in NUM_ITERATIONS=10:");
	print_settings_help();
}

static struct sizes parse_bytes(const char *text)
{
	u64 size;

	if (!parse_size(text, &size) || size > DPU_MRAM_SIZE || size % DPU_MRAM_ALIGN)
		errx(EXIT_USAGE,
		     "BYTES is '%s', but must be a multiple of 8 up to 64M, or 0 to sweep", text);
	return (struct sizes){ size, size };
}

static struct sizes load_plan(struct plan *plan, const char *name)
{
	for (const struct preset *preset = presets; preset->name; preset++) {
		if (!strcasecmp(name, preset->name)) {
			plan_from_preset(plan, preset);
			return (struct sizes){ preset->size, preset->size };
		}
	}
	plan_read(plan, name);
	return (struct sizes){ DEFAULT_SIZE, DEFAULT_WRAM_SIZE };
}

/* Copies @test into @sized, which has room for the routes. Returns false if none took a size. */
static bool apply_sizes(struct test *sized, const struct test *test, struct sizes sizes)
{
	bool applied = false;

	sized->nr_routes = test->nr_routes;
	sized->latency = test->latency;
	for (unsigned int i = 0; i < test->nr_routes; i++) {
		struct route *route = &sized->routes[i];

		*route = test->routes[i];
		if (route->size)
			continue;
		route->size = rank_end(route).memory == MEMORY_WRAM ? sizes.wram_size : sizes.size;
		applied = true;
	}
	return applied;
}

static struct sizes first_sizes(struct sizes sizes)
{
	return sizes.size ? sizes : (struct sizes){ SWEEP_FIRST, SWEEP_FIRST };
}

/* The next of SAMPLING_FACTOR evenly spaced sizes in each doubling. */
static u32 next_size(u32 size)
{
	u32 base = 1U << (31 - __builtin_clz(size));

	for (u32 step = 1;; step++) {
		u32 next = (base + base * step / settings.sampling_factor) & -DPU_MRAM_ALIGN;

		if (next > size)
			return next;
	}
}

static void check_sizes(const struct plan *plan, struct sizes sizes)
{
	struct route routes[MAX_ROUTES];
	struct test sized = { .routes = routes };

	for (const struct test *test = plan->tests; test < plan->tests + plan->nr_tests; test++) {
		const struct route *route;

		apply_sizes(&sized, test, first_sizes(sizes));
		route = find_overflow(&sized);
		if (route)
			plan_error(
				plan, test,
				"transfer %td ends at byte %lu of each DPU, which has room for %u",
				route - routes + 1, offset_in_rank(&sized, route) + route->size,
				room_in_rank(route));
	}
}

/* A sweep stops at the first size that does not fit. Returns false if interrupted. */
static bool run_sizes(const struct test *test, struct sizes sizes, FILE *log)
{
	struct route routes[MAX_ROUTES];
	struct test sized = { .routes = routes };
	bool sweep = !sizes.size;

	for (sizes = first_sizes(sizes);; sizes.wram_size = sizes.size) {
		sweep &= apply_sizes(&sized, test, sizes);
		if (find_overflow(&sized))
			return true;
		print_test(log, &sized);
		if (!run_test(&sized))
			return false;
		sizes.size = next_size(sizes.size);
		if (!sweep || sizes.size > SWEEP_LAST)
			return true;
	}
}

static void show_title(const char *title, FILE *log)
{
	fprintf(log, "%s\n", title);
	if (!settings.csv)
		printf("\n%s\n", title);
}

static void write_dump(const char *text)
{
	struct output output;

	if (!output_open(&output, settings.dump_path))
		exit(EXIT_FAILURE);
	fputs(text, output.stream);
	if (!output_commit(&output))
		exit(EXIT_FAILURE);
}

/* The file is tried before the run, and replaced only after it has succeeded. */
static void run_plan(const struct plan *plan, struct sizes sizes)
{
	size_t size;
	char *text;
	FILE *log = open_memstream(&text, &size);

	if (!log)
		err(EXIT_FAILURE, "cannot record the tests");
	if (settings.dump_path && !output_can_write(settings.dump_path))
		exit(EXIT_USAGE);
	if (!settings.hide_env && !settings.csv)
		print_settings();
	for (const struct test *test = plan->tests; test < plan->tests + plan->nr_tests; test++) {
		if (test->title)
			show_title(test->title, log);
		else if (!run_sizes(test, sizes, log))
			break;
	}
	fclose(log);
	if (settings.dump_path)
		write_dump(text);
	free(text);
}

int main(int argc, char **argv)
{
	int first = read_settings(argc, argv);
	struct plan plan = { 0 };
	struct sizes sizes;

	output_end_on_closed_pipe();
	if (settings.version) {
		puts("dpu-bench " DPU_STACK_VERSION);
		return EXIT_SUCCESS;
	}
	if (settings.help) {
		print_usage();
		return EXIT_SUCCESS;
	}
	if (argc - first > 2)
		errx(EXIT_USAGE, "'%s' is one argument too many; see --help", argv[first + 2]);
	if (settings.pause) {
		warnx("process %d has stopped; attach a debugger, or send it SIGCONT", getpid());
		raise(SIGSTOP);
	}
	topology_read();
	if (first == argc) {
		print_usage();
		putchar('\n');
		topology_print();
		return EXIT_SUCCESS;
	}

	sizes = load_plan(&plan, argv[first]);
	if (argv[first + 1])
		sizes = parse_bytes(argv[first + 1]);
	check_sizes(&plan, sizes);
	run_plan(&plan, sizes);
	plan_free(&plan);
	return EXIT_SUCCESS;
}
