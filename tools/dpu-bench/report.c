// SPDX-License-Identifier: MIT
/* Rows hold numbers and routes that we have spelled ourselves: CSV needs no quoting. */
#include <inttypes.h>

#include "tools/dpu-bench/run.h"
#include "tools/dpu-bench/settings.h"
#include "tools/dpu-bench/topology.h"

#define RULE_WIDTH 100

struct summary {
	double median, p99, max;
};

/* A transfer, or with no @route the total of a turn. @iteration counts from 1; 0 is all of them. */
struct row {
	unsigned int turn, number;
	size_t iteration;
	const struct route *route;
	const char *device;
	u32 nr_dpus;
	u64 bytes;
	u64 instructions;
	struct summary time;
	double cycles;
};

static unsigned int test_number;

static int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Of the iteration numbered @iteration, or of them all. */
static struct summary summarise(const struct samples *samples, size_t iteration)
{
	size_t count = iteration ? 1 : samples->count;
	double *sorted = allocate(count, sizeof(*sorted));
	struct summary summary;

	memcpy(sorted, samples->values + (iteration ? iteration - 1 : 0), count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), compare_doubles);
	summary.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
	summary.p99 = sorted[DIV_ROUND_UP(count * 99, 100) - 1];
	summary.max = sorted[count - 1];
	free(sorted);
	return summary;
}

static void print_csv_row(const struct row *row, double hertz)
{
	printf("%u,%u,", test_number, row->turn + 1);
	printf(row->route ? "%u," : "total,", row->number);
	printf(row->iteration ? "%zu," : "all,", row->iteration);
	if (row->route)
		print_route(stdout, row->route);
	printf(",%s,%u,%" PRIu64 ",%" PRIu64 ",%.6g,%.6f,%.6f,%.6f,", row->device, row->nr_dpus,
	       row->bytes / row->nr_dpus, row->bytes, row->bytes / row->time.median / 1e9,
	       row->time.median * 1e3, row->time.p99 * 1e3, row->time.max * 1e3);
	printf(row->instructions ? "%" PRIu64 "," : ",", row->instructions);
	printf(row->cycles ? "%.3f," : ",", row->cycles);
	printf("%.0f\n", row->time.median * hertz);
}

static void print_table_row(const struct row *row, bool latency)
{
	const char *bar = settings.show_borders ? " |" : "";

	if (row->iteration)
		printf("  iteration %-4zu%s", row->iteration, bar);
	else if (row->route)
		printf("Transfer %-7u%s", row->number, bar);
	else
		printf("%-16s%s", "Wall clock", bar);
	if (latency)
		printf(" %9.2f us median%s %9.2f us p99%s %9.2f us max%s", row->time.median * 1e6,
		       bar, row->time.p99 * 1e6, bar, row->time.max * 1e6, bar);
	else
		printf(" %8.3f GB/s%s %10.4f ms%s %11" PRIu64 " bytes%s",
		       row->bytes / row->time.median / 1e9, bar, row->time.median * 1e3, bar,
		       row->bytes, bar);
	if (row->route && !row->iteration) {
		putchar(' ');
		print_route(stdout, row->route);
		printf(" (%s)", row->device);
	}
	if (row->cycles)
		printf(" %.2f host cycles per instruction", row->cycles);
	putchar('\n');
}

static void print_rows(const struct result *result, struct row row, const struct samples *times)
{
	const struct samples *cycles = &result->cycles[row.turn];
	size_t last = settings.show_iterations ? times->count : 0;

	for (; row.iteration <= last; row.iteration++) {
		row.time = summarise(times, row.iteration);
		if (!row.route && cycles->count)
			row.cycles = summarise(cycles, row.iteration).median / row.instructions;
		if (settings.csv)
			print_csv_row(&row, result->hertz);
		else
			print_table_row(&row, result->test->latency);
	}
}

static void print_rule(void)
{
	if (settings.csv || !settings.show_borders)
		return;
	for (int i = 0; i < RULE_WIDTH; i++)
		putchar('-');
	putchar('\n');
}

static void print_heading(const struct test *test)
{
	if (!settings.csv) {
		printf("\nTest %u: ", test_number);
		print_test(stdout, test);
	} else if (test_number == 1) {
		puts("test,turn,transfer,iteration,route,device,dpus,bytes_per_dpu,bytes,"
		     "gb_per_s,median_ms,p99_ms,max_ms,instructions,cycles_per_instruction,"
		     "median_host_cycles");
	}
	print_rule();
}

void report(const struct result *result)
{
	const struct test *test = result->test;
	struct row total = { 0 };

	test_number++;
	print_heading(test);
	for (unsigned int i = 0; i < test->nr_routes; i++) {
		const struct transfer *transfer = &result->transfers[i];
		const struct route *route = transfer->route;
		struct row row = {
			.turn = route->turn,
			.number = i + 1,
			.route = route,
			.device = transfer->allocation ? topology.device : "RAM",
			.nr_dpus = transfer->nr_dpus,
			.bytes = (u64)route->size * transfer->nr_dpus,
			.instructions = transfer->instructions,
		};

		print_rows(result, row, &result->times[i]);
		if (!total.device || transfer->allocation)
			total.device = row.device;
		total.nr_dpus += row.nr_dpus;
		total.bytes += row.bytes;
		total.instructions += row.instructions;
		if (!ends_turn(test, i))
			continue;
		print_rows(result, total, &result->totals[total.turn]);
		print_rule();
		total = (struct row){ .turn = route->turn + 1 };
	}
	if (fflush(stdout))
		err(EXIT_FAILURE, "cannot write the results");
}
