// SPDX-License-Identifier: MIT
/* What the library knows without taking a rank: the ranks, their limits, and the profile. */
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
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

	if (rank->state != DPU_SHIM_STATE_OWNED)
		return json_null();
	snprintf(path, sizeof(path), "/proc/%d/comm", rank->owner_pid);
	return json_pack("{so, so, so?, so?, ss?}", "pid", if_known(rank->owner_pid), "uid",
			 if_known(rank->owner_uid), "user",
			 user ? new_text("%s", user->pw_name) : NULL, "command",
			 access(path, R_OK) ? NULL : read_file(path), "mode",
			 rank->mode ? dpu_shim_mode_name(rank->mode) : NULL);
}

static json_t *explain_denial(const struct dpu_shim_rank *rank)
{
	const char *cause = strerror(rank->access_error);
	const struct group *group = NULL;
	struct stat node;

	if (!rank->access_error)
		return json_null();
	if (stat(rank->path, &node))
		return new_text("%s: in a container, pass the rank and its dax node in", cause);
	if (node.st_gid && (node.st_mode & 0020))
		group = getgrgid(node.st_gid);
	if (group)
		return new_text("%s: have root add you to the group %s, then log in again", cause,
				group->gr_name);
	return new_text("%s: have root install the udev rule 60-dpu.rules, then reload the module",
			cause);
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
	json_t *facts = json_object(), *dead = json_array(), *modes = json_array();

	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		if (rank->dead_dpus >> dpu & 1)
			json_array_append_new(dead, json_integer(dpu));
	for (size_t i = 0; i < ARRAY_SIZE(safest_first); i++)
		if (rank->modes & BIT(safest_first[i]))
			json_array_append_new(modes,
					      json_string(dpu_shim_mode_name(safest_first[i])));

	put(facts, "rank", json_integer(rank->number));
	put(facts, "path", *rank->path ? new_text("%s", rank->path) : json_null());
	put(facts, "chip", json_string(rank->chip));
	put(facts, "chip_id", json_integer(rank->chip_id));
	put(facts, "clock_mhz",
	    rank->clock_divider ? json_integer(rank->fck_mhz / rank->clock_divider) : json_null());
	put(facts, "numa_node", if_known(rank->numa_node));
	put(facts, "channel", if_known(rank->channel));
	put(facts, "working_dpus", json_integer(DPU_NR_DPUS - json_array_size(dead)));
	put(facts, "dead_dpus", dead);
	put(facts, "modes", modes);
	put(facts, "state", json_string(states[rank->state]));
	put(facts, "owner", describe_owner(rank));
	put(facts, "no_access", explain_denial(rank));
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

	/* The library says what is wrong with a profile. */
	if (dpu_shim_list_settings(options->profile, add_setting, profile))
		exit(EXIT_FAILURE);
	if (dpu_shim_list_ranks(options->profile, add_rank, ranks) == DPU_OK)
		dpu_shim_list_limits(options->profile, add_limit, limits);

	put(facts, "version", json_string(dpu_shim_version()));
	put(facts, "backend",
	    json_string(json_array_size(ranks) && !string_of(json_array_get(ranks, 0), "path") ?
				"simulator" :
				"hw"));
	put(facts, "no_hardware", explain_no_hardware(options->profile));
	put(facts, "ranks", ranks);
	put(facts, "limits", limits);
	put(facts, "profile", profile);
}
