// SPDX-License-Identifier: MIT
/* Why a rank cannot be had, and what to do about it. */
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libdpu-shim/base/text.h"
#include "libdpu-shim/transport/hardware.h"

#define GROUP_BUFFER_SIZE 16384
#define GROUP_MAY_USE 0060

static void name_group(char *text, size_t size, gid_t gid)
{
	char buffer[GROUP_BUFFER_SIZE];
	struct group group, *found;

	if (!getgrgid_r(gid, &group, buffer, sizeof(buffer), &found) && found)
		dpu_append(text, size, "%s", group.gr_name);
	else
		dpu_append(text, size, "with id %u", gid);
}

void dpu_check_access(struct dpu_shim_rank *rank, const char *path)
{
	const size_t size = sizeof(rank->no_access);
	char *text = rank->no_access;
	struct stat node;

	if (!stat(path, &node) && !eaccess(path, R_OK | W_OK))
		return;
	rank->access_error = errno;
	dpu_append(text, size, "%s: ", strerror(errno));

	if (rank->access_error == ENOENT) {
		dpu_append(text, size, "/dev has no node for it; in a container, pass the rank in");
	} else if (rank->access_error != EACCES || stat(path, &node)) {
		dpu_append(text, size, "this container or batch job was not given the rank");
	} else if (node.st_gid && (node.st_mode & GROUP_MAY_USE) == GROUP_MAY_USE) {
		dpu_append(text, size, "have root add you to the group ");
		name_group(text, size, node.st_gid);
		dpu_append(text, size, ", then log in again");
	} else {
		dpu_append(
			text, size,
			"have root give the node to a group of yours, as the udev rule 60-dpu.rules does");
	}
}

u32 dpu_next_mode(const struct dpu_profile *profile, u32 allowed, u32 last)
{
	static const u32 fastest_first[] = { DPU_SHIM_MODE_NONE, DPU_SHIM_MODE_PERF,
					     DPU_SHIM_MODE_HYBRID, DPU_SHIM_MODE_SAFE };
	bool passed = false;

	if (profile->region_mode)
		allowed &= BIT(profile->region_mode);
	for (size_t i = 0; i < ARRAY_SIZE(fastest_first); i++) {
		if (passed && allowed & BIT(fastest_first[i]))
			return fastest_first[i];
		passed |= fastest_first[i] == last;
	}
	return DPU_SHIM_MODE_NONE;
}

static void refuse_mode(struct dpu_site *site, const struct dpu_profile *profile, const char *name)
{
	const size_t size = sizeof(site->refusal);
	unsigned int mode;

	dpu_append(site->refusal, size, "%s does not allow regionMode=%s; it allows", name,
		   profile->region_mode ? dpu_shim_mode_name(profile->region_mode) : "auto");
	dpu_for_each_bit(mode, site->modes)
		dpu_append(site->refusal, size, " %s", dpu_shim_mode_name(mode));
	if (!site->modes)
		dpu_append(site->refusal, size, " none");
}

void dpu_foresee_refusal(struct dpu_site *site, const struct dpu_profile *profile)
{
	const struct dpu_shim_rank *rank = &site->rank;
	const size_t size = sizeof(site->refusal);
	char buffer[DPU_NODE_PATH_SIZE], version[32];
	const char *name = dpu_site_name(site, buffer);

	if (rank->access_error)
		dpu_append(site->refusal, size, "%s: %s", name, rank->no_access);
	else if (!*rank->chip && *rank->reason)
		dpu_append(site->refusal, size, "%s is offline: %s", name, rank->reason);
	else if (!*rank->chip)
		dpu_append(site->refusal, size, "%s has chips of the unknown id %#x", name,
			   rank->chip_id);
	else if (!dpu_next_mode(profile, site->modes, DPU_SHIM_MODE_NONE))
		refuse_mode(site, profile, name);
	else if (site->vendor_abi && !profile->ignore_version && !dpu_vendor_version_known(version))
		dpu_append(
			site->refusal, size,
			"%s: the driver's version is \"%s\", not 7.1 or a later 7.x (ignoreVersion=true tries it anyway)",
			name, version);
}

dpu_error_t dpu_explain_refusal(const struct dpu_site *site, int cause)
{
	char buffer[DPU_NODE_PATH_SIZE];
	const char *name = dpu_site_name(site, buffer);

	/* The vendor's driver says EINVAL. */
	if (cause == EBUSY || cause == EINVAL)
		return dpu_fail_quietly(DPU_ERR_RANK_TAKEN, "%s has another owner", name);
	if (cause == EDQUOT)
		return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s: " DPU_QUOTA_ADVICE, name,
					site->max_ranks);
	if (cause == ENODEV)
		return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s is offline: %s", name,
					*site->rank.reason ? site->rank.reason :
							     "dpu-info says why");
	return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s: %s", name, strerror(cause));
}
