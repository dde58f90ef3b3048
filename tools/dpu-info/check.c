// SPDX-License-Identifier: MIT
/* Chooses the ranks and modes that the self-test runs on, and reports its results. */
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dpu-info/info.h"

static const char *setting(const json_t *facts, const char *key)
{
	return string_of(json_object_get(json_object_get(facts, "profile"), key), "value");
}

static json_t *new_result(const json_t *rank, const char *mode, u32 nr_dpus, const char *result,
			  json_t *details)
{
	return json_pack("{sI ss? si ss so}", "rank", number_of(rank, "rank"), "mode", mode, "dpus",
			 nr_dpus, "result", result, "details", details);
}

/* With a NULL @mode, the profile chooses. */
static json_t *test_rank(const json_t *rank, const char *mode, const struct options *options)
{
	struct dpu_shim_usage usage = { .size = sizeof(usage) };
	json_t *failures = json_array();
	char keys[160], name[48];
	struct dpu_set_t set;
	u32 nr_dpus = 0;

	snprintf(keys, sizeof(keys), "allocTimeout=0,backend=%s,rankPath=%s%s%s",
		 string_of(rank, "path") ? "hw" : "simulator", string_of(rank, "path") ?: "",
		 mode ? ",regionMode=" : "", mode ?: "");
	override_profile(keys);
	if (dpu_alloc_ranks(1, options->profile, &set)) {
		json_array_append_new(failures, new_text("%s", dpu_shim_last_error()));
	} else {
		dpu_shim_get_usage(set, &usage);
		dpu_get_nr_dpus(set, &nr_dpus);
		mode = usage.mode ? dpu_shim_mode_name(usage.mode) : NULL;
		snprintf(name, sizeof(name), "rank %lld, %s", number_of(rank, "rank"),
			 mode ?: "simulated");
		self_test(set, options->mram, name, failures);
		dpu_free(set);
	}
	override_profile(NULL);

	return new_result(rank, mode, nr_dpus, json_array_size(failures) ? "failed" : "passed",
			  failures);
}

/* Why the rank is left alone, or NULL. Opening one that is offline would send it a reset. */
static json_t *find_obstacle(const json_t *rank)
{
	if (member_is(rank, "state", "offline"))
		return new_text("it is offline: %s", string_of(rank, "reason") ?: "see dmesg");
	if (member_is(rank, "state", "owned"))
		return json_string("it is in use");
	return string_of(rank, "no_access") ? json_string(string_of(rank, "no_access")) : NULL;
}

/* The results come last, so no write would find the closed pipe until every rank was tested. */
static void end_if_nobody_reads(void)
{
	struct pollfd output = { .fd = STDOUT_FILENO };

	if (poll(&output, 1, 0) > 0 && output.revents & POLLERR)
		raise(SIGPIPE);
}

static void check_rank(const json_t *facts, const json_t *rank, const struct options *options,
		       json_t *results)
{
	const json_t *modes = json_object_get(rank, "modes"), *mode;
	json_t *obstacle = find_obstacle(rank);
	size_t i;

	end_if_nobody_reads();
	if (obstacle) {
		json_array_append_new(results, new_result(rank, NULL, 0, "skipped",
							  json_pack("[o]", obstacle)));
	} else if (options->report && json_array_size(modes) &&
		   !strcmp(setting(facts, "regionMode"), "auto")) {
		json_array_foreach(modes, i, mode)
			json_array_append_new(results,
					      test_rank(rank, json_string_value(mode), options));
	} else {
		json_array_append_new(results, test_rank(rank, NULL, options));
	}
}

static size_t count(const json_t *results, const char *outcome)
{
	size_t i, total = 0;
	json_t *result;

	json_array_foreach(results, i, result)
		total += member_is(result, "result", outcome);
	return total;
}

static bool are_one_device(const char *path, const char *other)
{
	struct stat first, second;

	return path && !stat(path, &first) && !stat(other, &second) && S_ISCHR(second.st_mode) &&
	       first.st_rdev == second.st_rdev;
}

void gather_check(json_t *facts, const struct options *options)
{
	const char *wanted = setting(facts, "rankPath");
	bool simulated = member_is(facts, "backend", "simulator");
	json_t *results = json_array(), *rank;
	size_t i;

	json_array_foreach(json_object_get(facts, "ranks"), i, rank) {
		/* Simulated ranks are all alike, so the first stands for them. */
		if (simulated ? !i : !*wanted || are_one_device(string_of(rank, "path"), wanted))
			check_rank(facts, rank, options, results);
	}
	put(facts, "check",
	    json_pack("{sb si so}", "passed", count(results, "passed") && !count(results, "failed"),
		      "mram_bytes", options->mram, "results", results));
}

static void print_result(const json_t *result)
{
	json_t *detail;
	size_t i;

	printf("  rank %lld", number_of(result, "rank"));
	if (string_of(result, "mode"))
		printf(", %s mode", string_of(result, "mode"));
	if (number_of(result, "dpus"))
		printf(", %lld DPU%s", number_of(result, "dpus"),
		       number_of(result, "dpus") == 1 ? "" : "s");
	printf(": %s\n", string_of(result, "result"));
	json_array_foreach(json_object_get(result, "details"), i, detail)
		print_lines("    ", json_string_value(detail));
}

void print_check(const json_t *facts)
{
	const json_t *check = json_object_get(facts, "check"), *result;
	const json_t *results = json_object_get(check, "results");
	long long mram = number_of(check, "mram_bytes");
	size_t i;

	printf("\nSelf-test%s: each DPU's execution, its WRAM, ",
	       member_is(facts, "backend", "hw") ? "" : " of the simulator");
	if (mram == DPU_MRAM_SIZE)
		puts("and all of its MRAM and IRAM");
	else
		printf("%lld KiB of its 64 MiB of MRAM,\n"
		       "and the same share of its IRAM (--mram all tests the whole of both)\n",
		       mram >> 10);

	json_array_foreach(results, i, result)
		print_result(result);
	if (count(results, "skipped") == json_array_size(results))
		printf("  Nothing was tested: there is no free rank that you may use%s%s\n",
		       *setting(facts, "rankPath") ? " at " : "", setting(facts, "rankPath"));
}
