// SPDX-License-Identifier: MIT
/* What the library knows without taking a rank: the ranks, their limits, and the profile. */
#include <ctype.h>
#include <glob.h>
#include <pwd.h>
#include <unistd.h>

#include "tools/dpu-info/info.h"

static json_t *if_known(int number)
{
	return number < 0 ? json_null() : json_integer(number);
}

static json_t *describe_owner(const struct dpu_shim_rank *rank)
{
	const struct passwd *user = rank->owner_uid < 0 ? NULL : getpwuid(rank->owner_uid);
	char path[32];

	if (rank->state != DPU_SHIM_STATE_OWNED && rank->owner_uid < 0)
		return json_null();
	snprintf(path, sizeof(path), "/proc/%d/comm", rank->owner_pid);
	return json_pack("{so, so, so?, so?, ss?}", "pid", if_known(rank->owner_pid), "uid",
			 if_known(rank->owner_uid), "user",
			 user ? new_text("%s", user->pw_name) : NULL, "command",
			 access(path, R_OK) ? NULL : read_file(path), "mode",
			 rank->mode ? dpu_shim_mode_name(rank->mode) : NULL);
}

static json_t *if_any(const char *text)
{
	return *text ? new_text("%s", text) : json_null();
}

/* One for each chip, in degrees Celsius. Null if the driver has no sensor. */
static json_t *read_temperatures(const struct dpu_shim_rank *rank)
{
	json_t *temperatures = json_null();
	char pattern[96];
	glob_t found;

	snprintf(pattern, sizeof(pattern),
		 "/sys/class/dpu_rank/dpu_rank%u/device/hwmon/hwmon*/temp[1-8]_input",
		 rank->number);
	if (rank->backend != HW || glob(pattern, 0, NULL, &found))
		return temperatures;
	temperatures = json_array();
	for (char **path = found.gl_pathv; *path; path++) {
		json_t *contents = read_file(*path);
		const char *text = json_string_value(contents);

		json_array_append_new(temperatures, isdigit((u8)*text) ?
							    json_integer(atoi(text) / 1000) :
							    json_null());
		json_decref(contents);
	}
	globfree(&found);
	return temperatures;
}

/* A DIMM that is offline may not have said which they are. */
static void put_dead_dpus(json_t *facts, const struct dpu_shim_rank *rank)
{
	bool known = !rank->dead_dpus_unknown && rank->state != DPU_SHIM_STATE_OFFLINE;
	json_t *dead = known ? json_array() : json_null();

	for (unsigned int dpu = 0; known && dpu < DPU_NR_DPUS; dpu++)
		if (rank->dead_dpus >> dpu & 1)
			json_array_append_new(dead, json_integer(dpu));
	put(facts, "working_dpus", known ? json_integer(hweight64(~rank->dead_dpus)) : json_null());
	put(facts, "dead_dpus", dead);
}

static void add_rank(const struct dpu_shim_rank *rank, void *ranks)
{
	static const char *const states[] = {
		[DPU_SHIM_STATE_FREE] = "free",
		[DPU_SHIM_STATE_OWNED] = "owned",
		[DPU_SHIM_STATE_OFFLINE] = "offline",
	};
	static const u32 safest_first[] = { DPU_SHIM_MODE_SAFE, DPU_SHIM_MODE_HYBRID,
					    DPU_SHIM_MODE_PERF };
	json_t *facts = json_object(), *modes = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(safest_first); i++)
		if (rank->modes & BIT(safest_first[i]))
			json_array_append_new(modes,
					      json_string(dpu_shim_mode_name(safest_first[i])));

	put(facts, "rank", json_integer(rank->number));
	put(facts, "path", if_any(rank->path));
	put(facts, "chip", if_any(rank->chip));
	put(facts, "chip_id", json_integer(rank->chip_id));
	put(facts, "clock_mhz",
	    rank->clock_divider ? json_integer(rank->fck_mhz / rank->clock_divider) : json_null());
	put(facts, "numa_node", if_known(rank->numa_node));
	put(facts, "channel", if_known(rank->channel));
	put_dead_dpus(facts, rank);
	put(facts, "temperatures_c", read_temperatures(rank));
	put(facts, "modes", modes);
	put(facts, "state", json_string(states[rank->state]));
	put(facts, "reason", if_any(rank->reason));
	put(facts, "owner", describe_owner(rank));
	put(facts, "no_access", if_any(rank->no_access));
	json_array_append_new(ranks, facts);
}

static void add_limit(const struct dpu_shim_limit *limit, void *limits)
{
	put(limits, limit->name,
	    json_pack("{sI ss ss}", "value", (json_int_t)limit->value, "unit", limit->unit,
		      "set_by", limit->set_by));
}

static void add_setting(const struct dpu_shim_setting *setting, void *profile)
{
	put(profile, setting->key,
	    json_pack("{so ss}", "value", new_text("%s", setting->value), "from",
		      setting->origin_name));
}

void override_profile(const char *keys)
{
	static const char *original;
	char *profile;

	original = original ?: strdup(getenv("UPMEM_PROFILE") ?: "");
	if (!original || asprintf(&profile, "%s,%s", original, keys ?: "") < 0 ||
	    setenv("UPMEM_PROFILE", profile, true))
		err(EXIT_FAILURE, NULL);
	free(profile);
}

static void ignore_rank(const struct dpu_shim_rank *rank __attribute__((unused)),
			void *context __attribute__((unused)))
{
}

/* Why this machine has no rank, whichever backend the profile names; null if it has one. */
static json_t *explain_no_hardware(const char *profile)
{
	bool found;

	override_profile("backend=hw");
	found = dpu_shim_list_ranks(profile, ignore_rank, NULL) == DPU_OK;
	override_profile(NULL);
	return found ? json_null() : new_text("%s", dpu_shim_last_error());
}

void gather_ranks(json_t *facts, const struct options *options)
{
	json_t *ranks = json_array(), *limits = json_object(), *profile = json_object();
	json_t *no_hardware, *backend;
	bool simulated;

	/* The library says what is wrong with a profile. */
	if (dpu_shim_list_settings(options->profile, add_setting, profile))
		exit(EXIT_FAILURE);
	if (dpu_shim_list_ranks(options->profile, add_rank, ranks) == DPU_OK)
		dpu_shim_list_limits(options->profile, add_limit, limits);

	no_hardware = explain_no_hardware(options->profile);
	backend = json_object_get(profile, "backend");
	simulated = member_is(backend, "value", "simulator") ||
		    (member_is(backend, "value", "auto") && !json_is_null(no_hardware));

	put(facts, "version", json_string(dpu_shim_version()));
	put(facts, "backend", json_string(simulated ? "simulator" : "hw"));
	put(facts, "no_hardware", no_hardware);
	put(facts, "ranks", ranks);
	put(facts, "limits", limits);
	put(facts, "profile", profile);
}
