// SPDX-License-Identifier: MIT
#include "tools/dpu-bench/run.h"

#include <signal.h>
#include <stdatomic.h>

#include "tools/dpu-bench/settings.h"

/* Ten samples have no 99th percentile. */
#define LATENCY_SAMPLES_PER_ITERATION 100
#define CHAIN_LENGTH 200000
#define NR_CHAINS 10

/* One transfer's part in one iteration. */
struct job {
	struct transfer *transfer;
	pthread_barrier_t *barrier;
	pthread_t thread;
	long repeats;
	double start, end;
};

static atomic_bool interrupted;

static void interrupt(int signal __attribute__((unused)))
{
	interrupted = true;
}

/*
 * An addition that needs the result of the one before takes exactly one cycle. Noise only slows a
 * chain, and would flatter the simulator, so the fastest counts.
 */
static double measure_host_hertz(void)
{
	double best = 0;
	u64 sum = 1;

	for (int chain = 0; chain < NR_CHAINS; chain++) {
		double start = read_clock(CLOCK_MONOTONIC);

		for (int i = 0; i < CHAIN_LENGTH; i += 100)
			asm volatile(".rept 100; add %0, %0; .endr" : "+r"(sum));
		best = max_t(double, best, CHAIN_LENGTH / (read_clock(CLOCK_MONOTONIC) - start));
	}
	return best;
}

static void add_sample(struct samples *samples, double value)
{
	if (!(samples->count & (samples->count - 1)))
		samples->values = reallocate(samples->values, 2 * samples->count + 1,
					     sizeof(value));
	samples->values[samples->count++] = value;
}

static void free_samples(struct samples *samples, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		free(samples[i].values);
	free(samples);
}

/* With no number of repeats, it goes on until interrupted, and leaves the number that it made. */
static void *run_job(void *argument)
{
	struct job *job = argument;
	long done = 0;

	if (job->barrier)
		pthread_barrier_wait(job->barrier);
	job->start = read_clock(CLOCK_MONOTONIC);
	do
		job->transfer->route->executor->operations->move(job->transfer);
	while (++done != job->repeats && !interrupted);
	job->end = read_clock(CLOCK_MONOTONIC);
	job->repeats = done;
	return NULL;
}

static void run_at_once(struct job *jobs, unsigned int count)
{
	pthread_barrier_t barrier;

	if (count == 1) {
		run_job(jobs);
		return;
	}
	pthread_barrier_init(&barrier, NULL, count);
	for (unsigned int i = 0; i < count; i++) {
		jobs[i].barrier = &barrier;
		errno = pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]);
		if (errno)
			err(EXIT_FAILURE, "cannot start a thread");
	}
	for (unsigned int i = 0; i < count; i++)
		pthread_join(jobs[i].thread, NULL);
	pthread_barrier_destroy(&barrier);
}

/* Returns the mean number of repeats. */
static double record(struct result *result, const struct job *jobs, unsigned int count)
{
	double start = jobs->start, end = jobs->end, repeats = 0;

	for (const struct job *job = jobs; job < jobs + count; job++) {
		add_sample(&result->times[job->transfer - result->transfers],
			   (job->end - job->start) / job->repeats);
		start = min_t(double, start, job->start);
		end = max_t(double, end, job->end);
		repeats += (double)job->repeats / count;
	}
	add_sample(&result->totals[jobs->transfer->route->turn], (end - start) / repeats);
	return repeats;
}

static void time_turn(struct result *result, struct job *jobs, unsigned int count)
{
	bool simulates = true;
	double hertz, cpu;

	for (unsigned int i = 0; i < count; i++)
		simulates &= jobs[i].transfer->instructions > 0;
	if (!simulates) {
		run_at_once(jobs, count);
		record(result, jobs, count);
		return;
	}
	hertz = measure_host_hertz();
	cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
	run_at_once(jobs, count);
	cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu;
	add_sample(&result->cycles[jobs->transfer->route->turn],
		   cpu * hertz / record(result, jobs, count));
}

static void run_turns(struct result *result, bool timed)
{
	const struct test *test = result->test;
	struct job jobs[MAX_ROUTES];
	unsigned int count = 0;

	for (unsigned int i = 0; i < test->nr_routes; i++) {
		jobs[count++] = (struct job){
			.transfer = &result->transfers[i],
			.repeats = timed ? settings.subiterations : 1,
		};
		if (!ends_turn(test, i))
			continue;
		if (timed)
			time_turn(result, jobs, count);
		else
			run_at_once(jobs, count);
		count = 0;
	}
}

static void spoil_all(struct result *result)
{
	for (unsigned int i = 0; i < result->test->nr_routes; i++)
		result->test->routes[i].executor->operations->spoil(&result->transfers[i]);
}

static void check_all(struct result *result)
{
	for (unsigned int i = 0; i < result->test->nr_routes; i++)
		result->test->routes[i].executor->operations->check(&result->transfers[i]);
}

static void wait_for_enter(const char *what)
{
	int c;

	if (!settings.interactive)
		return;
	fflush(stdout);
	warnx("press Enter to %s", what);
	do
		c = getchar();
	while (c != '\n' && c != EOF);
}

static void run_timed_loop(struct result *result)
{
	long left = settings.iterations *
		    (result->test->latency ? LATENCY_SAMPLES_PER_ITERATION : 1);
	double deadline = read_clock(CLOCK_MONOTONIC) - settings.iterations;

	for (;;) {
		run_turns(result, true);
		if (interrupted ||
		    (settings.iterations > 0 ? !--left : read_clock(CLOCK_MONOTONIC) >= deadline))
			return;
		if (settings.always_validate) {
			check_all(result);
			spoil_all(result);
		}
	}
}

bool run_test(const struct test *test)
{
	struct result result = {
		.test = test,
		.transfers = open_transfers(test),
		.times = allocate(test->nr_routes, sizeof(*result.times)),
		.totals = allocate(test->nr_routes, sizeof(*result.totals)),
		.cycles = allocate(test->nr_routes, sizeof(*result.cycles)),
	};

	for (long i = 0; i < settings.warmups; i++)
		run_turns(&result, false);
	/* What the warm-ups left must not pass for the work of the timed loop. */
	spoil_all(&result);
	if (!settings.subiterations)
		signal(SIGINT, interrupt);
	wait_for_enter("start the timed loop");
	run_timed_loop(&result);
	result.hertz = measure_host_hertz();
	wait_for_enter("check the data");
	check_all(&result);
	report(&result);

	close_transfers(test, result.transfers);
	free_samples(result.times, test->nr_routes);
	free_samples(result.totals, test->nr_routes);
	free_samples(result.cycles, test->nr_routes);
	return !interrupted;
}
