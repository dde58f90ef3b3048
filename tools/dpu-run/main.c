// SPDX-License-Identifier: MIT
/*
 * The DPUs are booted and polled here rather than launched through the queue, which would wait for
 * a runaway for ever, and report a fault before we could.
 */
#include <poll.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include <dpu_config.h>
#include <dpu_log.h>
#include <dpu_program.h>
#include <dpu_runner.h>
#include <dpu_shim.h>

#include "tools/dpu-run/run.h"
#include "tools/lib/output.h"

#define FIRST_POLL_MICROSECONDS 50
#define LONGEST_POLL_MICROSECONDS 20000

static volatile sig_atomic_t caught_signal;

/* The library has logged the cause, unless UPMEM_VERBOSE has sent its log elsewhere. */
static bool succeeded(dpu_error_t error)
{
	const char *text;

	if (!error)
		return true;
	text = dpu_error_to_string(error);
	if (getenv("UPMEM_VERBOSE"))
		warnx("%s: %s", text, dpu_shim_last_error());
	else
		warnx("%s", text);
	free((char *)text);
	return false;
}

void check(dpu_error_t error)
{
	if (!succeeded(error))
		exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		err(EXIT_FAILURE, NULL);
	return memory;
}

static bool is_v1b(const char *path)
{
	struct dpu_program_t *program = allocate(1, sizeof(*program));
	dpu_elf_file_t file;
	bool v1b;

	dpu_take_program_ref(program);
	check(dpu_load_elf_program(&file, path, program, 0));
	v1b = !strcmp(dpu_inspect_chip(program), "v1B");
	dpu_elf_close(file);
	dpu_free_program(program);
	return v1b;
}

static void note_chip(const struct dpu_shim_setting *setting, void *chosen)
{
	if (!strcmp(setting->key, "chipId"))
		*(bool *)chosen = setting->origin != DPU_SHIM_ORIGIN_DEFAULT;
}

/* Returns whether they are simulated. */
static bool allocate_dpus(struct run *run, const struct options *options)
{
	bool v1b = is_v1b(options->path), chip_chosen = false;
	char *profile;

	check(dpu_shim_list_settings(options->profile, note_chip, &chip_chosen));
	if (asprintf(&profile, "%s%s%s", v1b && !chip_chosen ? "chipId=0x42," : "",
		     options->check ? "simCheck=true," : "", options->profile) < 0)
		err(EXIT_FAILURE, NULL);
	check(dpu_alloc(options->nr_dpus, profile, &run->set));
	free(profile);
	check(dpu_get_nr_dpus(run->set, &run->nr_dpus));
	return dpu_get_description(run->set.list.ranks[0])->type == FUNCTIONAL_SIMULATOR;
}

static void refuse_on_hardware(bool wanted, const char *option)
{
	if (wanted)
		errx(EXIT_USAGE,
		     "%s needs the simulator, and these DPUs are hardware: put backend=simulator in %s",
		     option, getenv("UPMEM_PROFILE") ? "UPMEM_PROFILE" : "--profile");
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static bool all_done(const struct run *run)
{
	bool all = true, done, fault;

	for (u32 i = 0; i < run->set.list.nr_ranks; i++) {
		check(dpu_poll_rank(run->set.list.ranks[i]));
		check(dpu_status_rank(run->set.list.ranks[i], &done, &fault));
		all &= done;
	}
	return all;
}

static void note_signal(int number)
{
	caught_signal = number;
}

/* A run that is watched through `head` may have no more to write, and so never get the signal. */
static void end_if_reader_left(void)
{
	struct pollfd output = { .fd = STDOUT_FILENO };

	if (poll(&output, 1, 0) > 0 && output.revents & POLLERR)
		raise(SIGPIPE);
}

/* Returns false if the run was cut short. */
static bool execute(const struct run *run, double timeout)
{
	const struct sigaction action = { .sa_handler = note_signal,
					  .sa_flags = SA_RESETHAND | SA_RESTART };
	u32 pause = FIRST_POLL_MICROSECONDS;
	double deadline = now() + timeout;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	for (u32 i = 0; i < run->set.list.nr_ranks; i++)
		check(dpu_boot_rank(run->set.list.ranks[i]));

	while (!all_done(run)) {
		if (caught_signal || now() >= deadline)
			return false;
		if (run->tracing || run->nr_breakpoints)
			end_if_reader_left();
		usleep(pause);
		pause = min_t(u32, pause + pause / 2, LONGEST_POLL_MICROSECONDS);
	}
	return true;
}

/* Returns the exit status that the run deserves. */
static int judge(FILE *report, struct run *run, bool ended, double timeout)
{
	int status = run->nr_findings ? EXIT_FINDING : EXIT_SUCCESS;

	if (!ended) {
		if (caught_signal)
			fputs("dpu-run: interrupted\n", report);
		else
			fprintf(report, "dpu-run: timeout: still running after %g s\n", timeout);
		report_running(report, run);
		status = caught_signal ? EXIT_SIGNAL + caught_signal : EXIT_TIMEOUT;
	}
	if (report_faults(report, run) && ended)
		status = EXIT_FAULT;

	/* MRAM, and so the log, can only be read once nothing runs. */
	for (u32 i = 0; i < run->set.list.nr_ranks && !ended; i++)
		check(dpu_reset_rank(run->set.list.ranks[i]));
	return status;
}

static bool print_logs(struct run *run)
{
	struct dpu_set_t dpu;
	bool whole = true;

	if (run->program->printf_buffer_address == -1)
		return true;
	DPU_FOREACH(run->set, dpu)
		whole &= succeeded(run->nr_dpus > 1 ? dpu_log_read(dpu, stdout) :
						      dpulog_read_for_dpu(dpu.dpu, stdout));
	return whole;
}

static bool print_results(struct run *run, const struct options *options, bool failed)
{
	bool whole = print_logs(run);

	for (size_t i = 0; i < options->nr_moves; i++)
		whole &= finish_move(run, &options->moves[i], failed);
	if (options->stats)
		print_stats(run);
	if (!fflush(stdout) && !ferror(stdout))
		return whole;
	warn("cannot write to standard output");
	return false;
}

/* What went wrong is found first, while the DPUs still show it, and printed last. */
static int run_and_report(struct run *run, const struct options *options, bool simulated)
{
	bool ended = execute(run, options->timeout);
	char *text;
	size_t size;
	FILE *report = open_memstream(&text, &size);
	int status;

	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	if (!report)
		err(EXIT_FAILURE, NULL);
	if (simulated)
		stop_watching(run);
	status = judge(report, run, ended, options->timeout);
	if (!options->quiet && (!status || status == EXIT_FINDING))
		report_returns(report, run);
	fclose(report);

	if (!print_results(run, options, status) && !status)
		status = EXIT_FAILURE;
	fputs(text, stderr);
	free(text);
	return status;
}

int main(int argc, char **argv)
{
	struct options options;
	struct run run = {};
	bool simulated;
	int status;

	output_end_on_closed_pipe();
	parse_options(argc, argv, &options);
	simulated = allocate_dpus(&run, &options);
	if (!simulated) {
		refuse_on_hardware(options.check, "--check");
		refuse_on_hardware(options.stats, "--stats");
		refuse_on_hardware(options.trace, "--trace");
		refuse_on_hardware(options.nr_breaks, "--break");
	}

	check(dpu_load(run.set, options.path, &run.program));
	for (size_t i = 0; i < options.nr_moves; i++)
		prepare_move(&run, &options.moves[i]);
	if (simulated)
		start_watching(&run, &options);
	status = run_and_report(&run, &options, simulated);

	check(dpu_free(run.set));
	free(run.executions);
	free(options.moves);
	free(options.breaks);
	return status;
}
