// SPDX-License-Identifier: MIT
/* Which ranks there are, and their limits, for those who do not own them. */
#include "libdpu-shim/transport/transport.h"

static dpu_error_t list(const char *argument, struct dpu_profile *profile, struct dpu_site **sites,
			u32 *count)
{
	const struct dpu_backend *backend;
	dpu_error_t error = dpu_profile_read(profile, argument);

	return error ?: dpu_list_sites(profile, &backend, sites, count);
}

dpu_error_t dpu_shim_list_ranks(const char *argument,
				void (*visit)(const struct dpu_shim_rank *, void *), void *context)
{
	struct dpu_profile profile;
	struct dpu_site *sites;
	dpu_error_t error;
	u32 count;

	error = list(argument, &profile, &sites, &count);
	if (error)
		return error;
	for (u32 i = 0; i < count; i++)
		visit(&sites[i].rank, context);
	free(sites);
	return DPU_OK;
}

#define BY_CHIP "the chip's version"
#define LIMIT(key, amount, units, why)                                               \
	{                                                                            \
		.size = sizeof(struct dpu_shim_limit), .value = amount, .name = key, \
		.unit = units, .set_by = why                                         \
	}

/* A limit of 0 does not apply to this rank. */
static void visit_limits(const struct dpu_profile *profile, const struct dpu_site *site, u32 count,
			 void (*visit)(const struct dpu_shim_limit *, void *), void *context)
{
	const struct dpu_chip *chip = dpu_chip_from_id(site->rank.chip_id);
	bool simulated = site->rank.backend != HW;
	const char *by_chip = simulated ? BY_CHIP ": profile key chipId" : BY_CHIP;
	const struct dpu_shim_limit limits[] = {
		LIMIT("ranks", count, "ranks",
		      simulated ? "profile key simRanks" : "the DIMMs that are installed"),
		LIMIT("ranks_per_user", site->max_ranks, "ranks",
		      "module parameter max_ranks_per_user"),
		LIMIT("dpus_per_rank", DPU_NR_DPUS, "DPUs",
		      "the hardware, less its dead DPUs and those of profile key disabledMask"),
		LIMIT("tasklets", chip->nr_threads, "tasklets", by_chip),
		LIMIT("mram_size", DPU_MRAM_SIZE, "bytes", "the hardware"),
		LIMIT("wram_size", chip->wram_size, "bytes", by_chip),
		LIMIT("iram_size", chip->iram_size, "instructions", by_chip),
		LIMIT("window_size", DPU_WINDOW_SIZE, "bytes", "the hardware"),
		LIMIT("mram_alignment", DPU_MRAM_ALIGN, "bytes", "the hardware"),
		LIMIT("wram_alignment", sizeof(dpuword_t), "bytes", "the hardware"),
		LIMIT("iram_alignment", sizeof(dpuinstruction_t), "bytes", "the hardware"),
		LIMIT("queued_jobs", profile->nr_jobs, "jobs", "profile key nrJobsPerRank"),
		LIMIT("sg_blocks_per_dpu", profile->sg_max_blocks ?: DPU_NR_DPUS, "blocks",
		      "profile key sgXferMaxBlocksPerDpu, or else the number of DPUs allocated"),
		LIMIT("max_blocks", site->max_blocks, "blocks",
		      "module parameter max_blocks; the library splits a larger transfer"),
		LIMIT("max_pinned_bytes", site->max_pinned_bytes, "bytes",
		      "module parameter max_pinned_mib; a larger transfer goes in parts"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		if (limits[i].value)
			visit(&limits[i], context);
	}
}

dpu_error_t dpu_shim_list_limits(const char *argument,
				 void (*visit)(const struct dpu_shim_limit *, void *),
				 void *context)
{
	const struct dpu_site *site;
	struct dpu_profile profile;
	struct dpu_site *sites;
	dpu_error_t error;
	u32 count;

	error = list(argument, &profile, &sites, &count);
	if (error)
		return error;
	error = dpu_typical_site(sites, count, &site);
	if (!error)
		visit_limits(&profile, site, count, visit, context);
	free(sites);
	return error;
}
