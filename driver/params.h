/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DPU_DRIVER_PARAMS_H
#define DPU_DRIVER_PARAMS_H

#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/sizes.h>
#include <linux/types.h>

#include "uapi/dpu_rank.h"

#define DPU_ALL_MODES \
	(BIT(DPU_RANK_MODE_PERF) | BIT(DPU_RANK_MODE_SAFE) | BIT(DPU_RANK_MODE_HYBRID))

enum dpu_scrub_policy {
	DPU_SCRUB_OWNER_CHANGE,
	DPU_SCRUB_ALWAYS,
	DPU_SCRUB_NEVER,
};

/* The module's parameters. Root may change them at any time, so read them with dpu_param(). */
struct dpu_params {
	enum dpu_scrub_policy scrub;
	u32 allowed_modes;
	unsigned int max_ranks_per_user;
	bool force;
	bool ignore_vpd;
	bool disable_prefetchers;
	unsigned int max_blocks;
	unsigned int max_pinned_mib;
	unsigned int timeout_ms;
};

extern struct dpu_params dpu_params;

#define dpu_param(name) READ_ONCE(dpu_params.name)

static inline u64 dpu_max_pinned_bytes(void)
{
	return (u64)dpu_param(max_pinned_mib) * SZ_1M;
}

/* A list of modes as text, for the parameter and for sysfs. Bad text gives 0. */
u32 dpu_parse_modes(const char *text);
int dpu_show_modes(char *text, u32 modes);
/* Writes a line with the names of the bits in @mask. */
int dpu_show_names(char *text, const char *const names[], u32 mask);

#endif
