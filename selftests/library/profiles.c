// SPDX-License-Identifier: MIT
/* Profiles, and the log that UPMEM_VERBOSE directs. */
#include <unistd.h>

#include "selftests/library/fixture.h"

#define SIMULATOR "backend=simulator"

struct lookup {
	const char *key;
	char value[256];
	u32 origin;
};

static void keep_if_wanted(const struct dpu_shim_setting *setting, void *context)
{
	struct lookup *lookup = context;

	if (strcmp(setting->key, lookup->key))
		return;
	snprintf(lookup->value, sizeof(lookup->value), "%s", setting->value);
	lookup->origin = setting->origin;
}

static dpu_error_t parse(const char *profile)
{
	return dpu_shim_list_settings(profile, keep_if_wanted, &(struct lookup){ .key = "" });
}

static u32 assert_setting(const char *profile, const char *key, const char *value)
{
	struct lookup lookup = { .key = key, .value = "(not listed)" };

	assert_ok(dpu_shim_list_settings(profile, keep_if_wanted, &lookup));
	assert_string_equal(lookup.value, value);
	return lookup.origin;
}

static int clear_environment(void **state)
{
	return unsetenv("UPMEM_PROFILE_BASE") || unsetenv("UPMEM_PROFILE");
}

#define PROFILE_TEST(name) TEST_WITH(name, clear_environment, fixture_teardown)

PROFILE_TEST(the_defaults_are_the_vendors)
{
	assert_int_equal(assert_setting(NULL, "nrJobsPerRank", "16"), DPU_SHIM_ORIGIN_DEFAULT);
	assert_setting("", "nrThreadsPerRank", "1");
	assert_setting("", "nrThreadPerPool", "4");
	assert_setting("", "chipId", "0x2");
	assert_setting("", "sgXferEnable", "false");
	assert_setting("", "rankPath", "");
	assert_setting("", "simRanks", "40");
}

PROFILE_TEST(the_environment_overrides_the_argument_which_overrides_the_base)
{
	const char *argument = "simRanks=2,nrJobsPerRank=1,nrJobsPerRank=2";

	setenv("UPMEM_PROFILE_BASE", "simRanks=1,nrJobsPerRank=7,simThreads=1", 1);
	setenv("UPMEM_PROFILE", "simRanks=3", 1);
	assert_int_equal(assert_setting(argument, "simThreads", "1"), DPU_SHIM_ORIGIN_PROFILE_BASE);
	assert_int_equal(assert_setting(argument, "nrJobsPerRank", "2"), DPU_SHIM_ORIGIN_ARGUMENT);
	assert_int_equal(assert_setting(argument, "simRanks", "3"), DPU_SHIM_ORIGIN_PROFILE);
	/* So a user can get past a bad value that is built into a program. */
	assert_setting("simRanks=many", "simRanks", "3");
}

PROFILE_TEST(a_profile_is_read_as_people_type_it)
{
	static const char *const spellings[] = {
		"regionMode=safe",
		"regionMode=safe,",
		"  regionMode = safe , simCheck = true ",
		"REGIONMODE=Safe",
		",,simCheck=1&regionMode=safe&",
		"\xef\xbb\xbfregionMode=safe\r\n",
		"simCheck=TRUE\r\n\r\n\tregionMode=safe\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		assert_setting(spellings[i], "regionMode", "safe");
	assert_setting("rankPath= /dev/A=b ", "rankPath", "/dev/A=b");
	assert_setting("nrJobsPerRank=0X10", "nrJobsPerRank", "16");
	assert_setting("nrJobsPerRank=010", "nrJobsPerRank", "8");
	assert_setting("disabledMask=18446744073709551615", "disabledMask", "0xffffffffffffffff");
	assert_setting("chipId=66", "chipId", "0x42");
	assert_setting("chipId=V1B", "chipId", "0x42");
	assert_setting("simCheck=1", "simCheck", "true");
}

PROFILE_TEST(a_bad_value_is_refused_with_its_key_and_the_choices)
{
	static const char *const bad[] = {
		"sgXferEnable",	      "=true",
		"sgXferEnable=",      "sgXferEnable=no",
		"sgXferEnable=2",     "backend=gpu",
		"chipId=4",	      "nrJobsPerRank=0",
		"nrJobsPerRank=-1",   "nrJobsPerRank=1x",
		"nrJobsPerRank=1 2",  "nrJobsPerRank=4294967296",
		"nrThreadsPerRank=0", "nrThreadsPerRank=9",
		"simRanks=1025",      "sgXferMaxBlocksPerDpu=4",
	};
	struct dpu_set_t set;

	assert_error(dpu_alloc(1, "regionMode=fast", &set), DPU_ERR_INVALID_PROFILE);
	assert_detail("regionMode=fast");
	assert_detail("perf, hybrid, safe");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_error(parse(bad[i]), DPU_ERR_INVALID_PROFILE);

	setenv("UPMEM_PROFILE", "nrThreadsPerRank=9", 1);
	assert_error(parse(NULL), DPU_ERR_INVALID_PROFILE);
	assert_detail("UPMEM_PROFILE");
	assert_detail("from 1 to 8");
}

PROFILE_TEST(some_bad_values_are_allocation_errors_as_with_the_vendor)
{
	assert_error(parse("backend=cas"), DPU_ERR_ALLOCATION);
	assert_error(parse("disabledMask=0x10000000000000000"), DPU_ERR_ALLOCATION);
	assert_error(parse("clockDivision=256"), DPU_ERR_ALLOCATION);
}

PROFILE_TEST(an_unknown_key_gets_one_warning_and_the_vendors_idle_keys_none)
{
	begin_capture("w");
	parse("cycleAccurate=true,nrDpusPerCi=8,tryRepairIram=x,regoinMode=safe,regoinmode=perf");
	parse("regoinMode=safe");
	assert_string_equal(
		end_capture(),
		"libdpu: profile (argument): the unknown key \"regoinMode\" is ignored\n");
}

PROFILE_TEST(asking_for_a_profile_or_a_trace_gets_one_warning_that_says_what_to_use)
{
	begin_capture("w");
	parse("doProfiling=false,profileDma= 0 ,analyzerEnabled=,profilingDpuId=3");
	parse("enableProfiling=sections");
	parse("enableprofiling=samples");
	assert_string_equal(
		end_capture(),
		"libdpu: profile (argument): enableProfiling has no effect; to profile or trace a DPU program, use dpu-run --stats or --trace\n");
}

PROFILE_TEST(a_users_text_is_never_a_format)
{
	assert_error(parse("regionMode=%s%n%s"), DPU_ERR_INVALID_PROFILE);
	assert_detail("regionMode=%s%n%s");
}

static void mutate(char *text, size_t size, u64 *generator)
{
	static const char likely[] = ",& =\n\r0x19-%\xef";
	size_t length = strlen(text), at = random_below(generator, length + 1);
	size_t span = random_below(generator, length - at + 1);

	switch (random_below(generator, 4)) {
	case 0:
		memmove(text + at, text + at + span, length - at - span + 1);
		break;
	case 1:
		if (length + span < size)
			memmove(text + at + span, text + at, length - at + 1);
		break;
	case 2:
		if (at < length)
			text[at] = likely[random_below(generator, sizeof(likely) - 1)];
		break;
	default:
		if (at < length)
			text[at] = random_u64(generator);
	}
}

PROFILE_TEST(mutated_profiles_are_accepted_or_refused_with_a_reason)
{
	unsigned int nr_accepted = 0, nr_refused = 0;
	u64 generator = test_seed();

	for (int round = 0; round < 5000; round++) {
		char text[2048] =
			"backend=simulator,chipId=0x42&sgXferEnable=true,unknown=1,"
			"sgXferMaxBlocksPerDpu=12,rankPath=/dev/dpu_rank0,disabledMask=077";
		dpu_error_t error;
		char *exact;

		for (int i = random_below(&generator, 6); i >= 0; i--)
			mutate(text, sizeof(text), &generator);
		/* A sanitizer sees any read past the end of this copy. */
		exact = strdup(text);
		error = parse(exact);
		free(exact);
		nr_accepted += !error;
		nr_refused += error && error != DPU_ERR_ALLOCATION;
		if (error && error != DPU_ERR_ALLOCATION)
			assert_error(error, DPU_ERR_INVALID_PROFILE);
		if (error)
			assert_detail("profile");
	}
	assert_true(nr_accepted > 100 && nr_refused > 100);
}

static const char *log_of(const char *verbosity)
{
	struct dpu_set_t set;

	begin_capture(verbosity);
	if (dpu_alloc(1, SIMULATOR, &set) == DPU_OK)
		dpu_free(set);
	parse("regionMode=fast");
	return end_capture();
}

PROFILE_TEST(the_level_of_the_log_is_its_first_letter)
{
	assert_string_equal(log_of("silent"), "");
	assert_string_equal(log_of("0"), "");
	assert_contains(log_of(""), "regionMode=fast");
	assert_null(strstr(log_of("warning"), "rank 0"));
	assert_contains(log_of(" Info "), "rank 0: 1 v1A DPUs at 350 MHz");
	assert_contains(log_of("api:debug"), "rank 0");
}

PROFILE_TEST(the_log_can_go_to_a_file)
{
	char directory[] = "/tmp/dpu-log-XXXXXX", text[256];
	FILE *file;

	assert_non_null(mkdtemp(directory));
	snprintf(text, sizeof(text), "w,dir:%s,logname:mine", directory);
	setenv("UPMEM_VERBOSE", text, 1);
	parse("regionMode=fast");
	setenv("UPMEM_VERBOSE", "silent", 1);

	snprintf(text, sizeof(text), "%s/mine-%d.log", directory, getpid());
	file = fopen(text, "r");
	unlink(text);
	rmdir(directory);
	assert_non_null(file);
	assert_non_null(fgets(text, sizeof(text), file));
	fclose(file);
	assert_contains(text, "regionMode=fast");
}
