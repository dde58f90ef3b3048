/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DPU_DRIVER_PARAMS_H
#define DPU_DRIVER_PARAMS_H

#include <linux/compiler.h>
#include <linux/sizes.h>
#include <linux/types.h>

enum dpu_scrub_policy {
	DPU_SCRUB_OWNER_CHANGE,
	DPU_SCRUB_ALWAYS,
	DPU_SCRUB_NEVER,
};

/* The module's parameters. Root may change them at any time, so read them with dpu_param(). */
struct dpu_params {
	enum dpu_scrub_policy scrub;
	bool force;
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

#endif
