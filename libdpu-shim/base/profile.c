// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <inttypes.h>

#include <dpu_shim.h>

#include "libdpu-shim/base/fork.h"
#include "libdpu-shim/base/profile.h"
#include "libdpu-shim/base/report.h"
#include "libdpu-shim/base/text.h"
#include "model/core.h"

/* A list of these ends with a NULL name. */
struct choice {
	const char *name;
	u64 value;
};

enum key_type {
	KEY_CHOICE,
	/* A choice that may also be given by its number. */
	KEY_NUMBERED_CHOICE,
	KEY_NUMBER,
	KEY_PATH,
};

/**
 * struct key - a key that has an effect
 * @name: as the manual spells it
 * @offset: of its value in struct dpu_profile
 * @type: how that is written
 * @choices: what a choice may be
 * @min: the least that a number may be
 * @max: and the most
 * @preset: the default
 * @error: what a bad value gives, where the vendor's code is not DPU_ERR_INVALID_PROFILE
 */
struct key {
	const char *name;
	size_t offset;
	enum key_type type;
	const struct choice *choices;
	u64 min;
	u64 max;
	u64 preset;
	dpu_error_t error;
};

static const struct choice booleans[] = { { "false", 0 }, { "true", 1 }, {} };
static const struct choice driver_abis[] = { { "auto", 0 }, { "vendor", 1 }, {} };
static const struct choice memories[] = { { "flat", 0 }, { "window", 1 }, {} };

static const struct choice backends[] = {
	{ "auto", DPU_BACKEND_AUTO },
	{ "hw", DPU_BACKEND_HW },
	{ "simulator", DPU_BACKEND_SIMULATOR },
	{},
};

static const struct choice chips[] = {
	{ "0x2", DPU_CHIP_ID_SIMULATOR },
	{ "0x42", DPU_CHIP_ID_SIMULATOR | DPU_CHIP_ID_V1B },
	{ "v1A", DPU_CHIP_ID_SIMULATOR },
	{ "v1B", DPU_CHIP_ID_SIMULATOR | DPU_CHIP_ID_V1B },
	{},
};

static const struct choice modes[] = {
	{ "auto", DPU_SHIM_MODE_NONE },
	{ "perf", DPU_SHIM_MODE_PERF },
	{ "hybrid", DPU_SHIM_MODE_HYBRID },
	{ "safe", DPU_SHIM_MODE_SAFE },
	{},
};

static const struct choice simds[] = {
	{ "auto", DPU_SIMD_AUTO },
	{ "none", DPU_SIMD_NONE },
	{ "avx2", DPU_SIMD_AVX2 },
	{ "avx512", DPU_SIMD_AVX512 },
	{},
};

static const struct choice schedules[] = {
	{ "fast", DPU_SCHEDULE_FAST },
	{ "exact", DPU_SCHEDULE_EXACT },
	{},
};

#define KEY(key, member, kind) \
	.name = key, .offset = offsetof(struct dpu_profile, member), .type = kind
#define CHOICE(key, member, list) KEY(key, member, KEY_CHOICE), .choices = list
#define BOOLEAN(key, member) KEY(key, member, KEY_NUMBERED_CHOICE), .choices = booleans
#define NUMBER(key, member, least, most) KEY(key, member, KEY_NUMBER), .min = least, .max = most

static const struct key keys[] = {
	{ CHOICE("backend", backend, backends) },
	{ NUMBER("allocTimeout", alloc_timeout, 0, U32_MAX) },
	{ NUMBER("disabledMask", disabled_mask, 0, U64_MAX), .error = DPU_ERR_ALLOCATION },
	{ BOOLEAN("dispatchOnAllRanks", dispatch_on_all_ranks) },
	{ BOOLEAN("disableResetOnAlloc", disable_reset) },
	{ BOOLEAN("disableMuxSwitch", disable_mux_switch) },
	{ BOOLEAN("sgXferEnable", sg_enable) },
	{ NUMBER("sgXferMaxBlocksPerDpu", sg_max_blocks, 0, U32_MAX) },
	{ NUMBER("nrJobsPerRank", nr_jobs, 1, U32_MAX), .preset = 16 },
	{ NUMBER("nrThreadsPerRank", nr_workers, 1, DPU_MAX_WORKERS), .preset = 1 },
	{ NUMBER("nrThreadPerPool", nr_copy_threads, 1, U32_MAX), .preset = 4,
	  .error = DPU_ERR_ALLOCATION },
	{ CHOICE("simd", simd, simds), .preset = DPU_SIMD_AUTO },
	{ CHOICE("regionMode", region_mode, modes) },
	{ KEY("rankPath", rank_path, KEY_PATH) },
	{ CHOICE("driverAbi", vendor_abi, driver_abis) },
	{ BOOLEAN("ignoreVersion", ignore_version) },
	{ BOOLEAN("ignoreVpd", ignore_vpd) },
	{ NUMBER("clockDivision", clock_division, 0, UINT8_MAX), .error = DPU_ERR_ALLOCATION },
	{ NUMBER("fckFrequency", fck_frequency, 0, UINT16_MAX), .error = DPU_ERR_ALLOCATION },
	{ KEY("chipId", chip_id, KEY_NUMBERED_CHOICE), .choices = chips,
	  .preset = DPU_CHIP_ID_SIMULATOR },
	{ NUMBER("simRanks", sim_ranks, 1, DPU_MAX_SIM_RANKS), .preset = 40 },
	{ CHOICE("simMemory", sim_window, memories) },
	{ CHOICE("simSchedule", sim_schedule, schedules), .preset = DPU_SCHEDULE_FAST },
	{ BOOLEAN("simCheck", sim_check) },
	{ NUMBER("simThreads", sim_threads, 0, 1024) },
};

/* The vendor's keys that ask for a profile or a trace, and the values that ask for none. */
static const char profiling_keys[] = "analyzerEnabled,doProfiling,enableProfiling,profileDma,"
				     "profileIla,profileInstruction,profileMemory";
static const char negatives[] = ",0,false,none,off";

/* Its other keys that mean nothing here. */
static const char idle_keys[] =
	"analyzerFilteringEnabled,chipSelect,cmdsBufferSize,cycleAccurate,disableSafeChecks,"
	"iramSize,mcountAddress,modelsimBypassMramSwitch,modelsimEnableGui,modelsimExecPath,"
	"modelsimMramFile,modelsimTclScript,modelsimWorkDir,mramAccessByDpuOnly,mramBypassEnabled,"
	"mramEmulateRefresh,mramSize,nrDpusPerCi,poolThreshold1Thread,poolThreshold2Threads,"
	"poolThreshold4Threads,profilingDpuId,profilingSliceId,reportFileName,retMcountAddress,"
	"threadProfilingAddress,tryRepairIram,tryRepairWram,usbSerial,wramSize";

static const char absent_backends[] = "cas,model,scenario,spi";

static const char *const origin_names[] = {
	[DPU_SHIM_ORIGIN_DEFAULT] = "default",
	[DPU_SHIM_ORIGIN_PROFILE_BASE] = "UPMEM_PROFILE_BASE",
	[DPU_SHIM_ORIGIN_ARGUMENT] = "argument",
	[DPU_SHIM_ORIGIN_PROFILE] = "UPMEM_PROFILE",
};

/* The last value given for a key. Those that it overrides are never judged. */
struct given {
	struct dpu_text text;
	enum dpu_shim_origin origin;
};

static bool is_listed(struct dpu_text word, const char *list)
{
	for (struct dpu_text rest = dpu_text_of(list); rest.start;) {
		struct dpu_text item = dpu_text_split(&rest, ",");

		if (item.length == word.length && !strncasecmp(item.start, word.start, word.length))
			return true;
	}
	return false;
}

/* A program may allocate many times with one profile. */
static bool is_first_mention(struct dpu_text key)
{
	static char mentioned[DPU_DETAIL_SIZE];
	bool first;

	dpu_lock_process();
	first = !is_listed(key, mentioned);
	if (first)
		dpu_append(mentioned, sizeof(mentioned), "%.*s,", DPU_TEXT(key));
	dpu_unlock_process();
	return first;
}

static void ignore(struct dpu_text key, struct dpu_text value, enum dpu_shim_origin origin)
{
	if (!is_listed(key, profiling_keys)) {
		if (!is_listed(key, idle_keys) && is_first_mention(key))
			dpu_warn("profile (%s): the unknown key \"%.*s\" is ignored",
				 origin_names[origin], DPU_TEXT(key));
	} else if (!is_listed(value, negatives) && is_first_mention(key)) {
		dpu_warn(
			"profile (%s): %.*s has no effect; to profile or trace a DPU program, use dpu-run --stats or --trace",
			origin_names[origin], DPU_TEXT(key));
	}
}

static dpu_error_t collect(struct given *given, const char *source, enum dpu_shim_origin origin)
{
	for (struct dpu_text rest = dpu_text_of(source); rest.start;) {
		struct dpu_text item = dpu_text_split(&rest, ",&\n");
		struct dpu_text value = item, key = dpu_text_split(&value, "=");
		size_t i = 0;

		if (!item.length)
			continue;
		if (!key.length || !value.start)
			return dpu_fail(DPU_ERR_INVALID_PROFILE,
					"profile (%s): \"%.*s\" is not of the form key=value",
					origin_names[origin], DPU_TEXT(item));

		while (i < ARRAY_SIZE(keys) && !dpu_text_is(key, keys[i].name))
			i++;
		if (i < ARRAY_SIZE(keys))
			given[i] = (struct given){ dpu_text_trim(value), origin };
		else
			ignore(key, dpu_text_trim(value), origin);
	}
	return DPU_OK;
}

/* The text ends at a separator, a space or a NUL, so strtoull() stops within it. */
static bool parse_number(struct dpu_text text, u64 *number)
{
	char *end;

	if (!text.length || !isdigit((unsigned char)text.start[0]))
		return false;
	errno = 0;
	*number = strtoull(text.start, &end, 0);
	return !errno && end == text.start + text.length;
}

static bool parse_choice(const struct key *key, struct dpu_text text, u64 *value)
{
	bool numbered = key->type == KEY_NUMBERED_CHOICE && parse_number(text, value);

	for (const struct choice *choice = key->choices; choice->name; choice++) {
		if (numbered ? *value == choice->value : dpu_text_is(text, choice->name)) {
			*value = choice->value;
			return true;
		}
	}
	return false;
}

static bool parse(const struct key *key, struct dpu_text text, void *value)
{
	u64 *number = value;

	if (key->choices)
		return parse_choice(key, text, number);
	if (key->type == KEY_NUMBER)
		return parse_number(text, number) && *number >= key->min && *number <= key->max;
	snprintf(value, DPU_PROFILE_PATH_SIZE, "%.*s", DPU_TEXT(text));
	return text.length < DPU_PROFILE_PATH_SIZE;
}

static dpu_error_t refuse(const struct key *key, const struct given *given)
{
	dpu_error_t error = key->error ?: DPU_ERR_INVALID_PROFILE;
	char expected[128] = "";

	if (key->choices == backends && is_listed(given->text, absent_backends))
		error = DPU_ERR_ALLOCATION;

	if (key->type == KEY_PATH)
		sprintf(expected, "a path of under %d bytes", DPU_PROFILE_PATH_SIZE);
	else if (key->type == KEY_NUMBER)
		sprintf(expected, "an integer from %" PRIu64 " to %" PRIu64, key->min, key->max);
	for (const struct choice *choice = key->choices; choice && choice->name; choice++)
		dpu_append(expected, sizeof(expected), "%s%s",
			   choice == key->choices ? "one of " : ", ", choice->name);

	return dpu_fail(error, "profile (%s): %s=%.*s is not valid: %s is %s",
			origin_names[given->origin], key->name, DPU_TEXT(given->text), key->name,
			expected);
}

static dpu_error_t check_together(const struct dpu_profile *profile)
{
	if (profile->sg_max_blocks && !profile->sg_enable)
		return dpu_fail(DPU_ERR_INVALID_PROFILE,
				"profile: sgXferMaxBlocksPerDpu needs sgXferEnable=true");
	if (profile->simd != DPU_SIMD_AUTO && profile->simd > dpu_simd_available())
		return dpu_fail(DPU_ERR_INVALID_PROFILE,
				"profile: simd=%s is not valid: this CPU goes no further than %s",
				dpu_simd_name(profile->simd), dpu_simd_name(dpu_simd_available()));
	return DPU_OK;
}

static dpu_error_t read_profile(struct dpu_profile *profile, const char *argument,
				struct given *given)
{
	dpu_error_t error;

	error = collect(given, secure_getenv("UPMEM_PROFILE_BASE"), DPU_SHIM_ORIGIN_PROFILE_BASE);
	if (!error)
		error = collect(given, argument, DPU_SHIM_ORIGIN_ARGUMENT);
	if (!error)
		error = collect(given, secure_getenv("UPMEM_PROFILE"), DPU_SHIM_ORIGIN_PROFILE);
	if (error)
		return error;

	memset(profile, 0, sizeof(*profile));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		void *value = (char *)profile + keys[i].offset;

		if (!given[i].text.start)
			memcpy(value, &keys[i].preset, sizeof(keys[i].preset));
		else if (!parse(&keys[i], given[i].text, value))
			return refuse(&keys[i], &given[i]);
	}
	return check_together(profile);
}

dpu_error_t dpu_profile_read(struct dpu_profile *profile, const char *argument)
{
	struct given given[ARRAY_SIZE(keys)] = {};

	return read_profile(profile, argument, given);
}

static const char *choice_name(const struct choice *choice, u64 value)
{
	while (choice->name && choice->value != value)
		choice++;
	return choice->name;
}

enum dpu_simd dpu_profile_simd(const struct dpu_profile *profile)
{
	return profile->simd == DPU_SIMD_AUTO ? dpu_simd_available() : profile->simd;
}

const char *dpu_simd_name(unsigned int simd)
{
	return choice_name(simds, simd);
}

const char *dpu_shim_mode_name(uint32_t mode)
{
	return (mode == DPU_SHIM_MODE_NONE ? NULL : choice_name(modes, mode)) ?: "none";
}

dpu_error_t dpu_shim_list_settings(const char *argument,
				   void (*visit)(const struct dpu_shim_setting *, void *),
				   void *context)
{
	struct given given[ARRAY_SIZE(keys)] = {};
	struct dpu_profile profile;
	dpu_error_t error = read_profile(&profile, argument, given);

	for (size_t i = 0; !error && i < ARRAY_SIZE(keys); i++) {
		const void *value = (char *)&profile + keys[i].offset;
		const u64 *number = value;
		char digits[24];
		struct dpu_shim_setting setting = {
			.size = sizeof(setting),
			.origin = given[i].origin,
			.origin_name = origin_names[given[i].origin],
			.key = keys[i].name,
			.value = keys[i].type == KEY_PATH ? value : digits,
		};

		if (keys[i].choices)
			setting.value = choice_name(keys[i].choices, *number);
		else
			sprintf(digits, keys[i].max == U64_MAX ? "%#" PRIx64 : "%" PRIu64, *number);
		visit(&setting, context);
	}
	return error;
}
