// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "common/geometry.h"
#include "driver/params.h"

struct dpu_params dpu_params = {
	.scrub = DPU_SCRUB_OWNER_CHANGE,
	.disable_prefetchers = true,
	.max_blocks = SZ_1M,
	/* A whole rank, with room for the partial pages at the ends of blocks. */
	.max_pinned_mib = 5120,
	.timeout_ms = 10000,
};

static const char *const scrub_names[] = {
	[DPU_SCRUB_OWNER_CHANGE] = "owner-change",
	[DPU_SCRUB_ALWAYS] = "always",
	[DPU_SCRUB_NEVER] = "never",
};

static int set_scrub(const char *text, const struct kernel_param *param)
{
	int policy = sysfs_match_string(scrub_names, text);

	if (policy < 0)
		return policy;
	WRITE_ONCE(dpu_params.scrub, policy);
	return 0;
}

static int get_scrub(char *text, const struct kernel_param *param)
{
	return sysfs_emit(text, "%s\n", scrub_names[dpu_param(scrub)]);
}

module_param_call(scrub, set_scrub, get_scrub, NULL, 0644);
MODULE_PARM_DESC(scrub, "When to zero a rank: owner-change (default), always or never");

module_param_named(force, dpu_params.force, bool, 0444);
MODULE_PARM_DESC(force, "Drive DIMMs on an unknown CPU, without AVX-512 or without product data");

module_param_named(disable_prefetchers, dpu_params.disable_prefetchers, bool, 0644);
MODULE_PARM_DESC(disable_prefetchers,
		 "Turn off Intel's prefetchers while a DIMM is in use (default: Y)");

#define bounded_param(name, low, high)                                            \
	static int set_##name(const char *text, const struct kernel_param *param) \
	{                                                                         \
		return param_set_uint_minmax(text, param, low, high);             \
	}                                                                         \
	module_param_call(name, set_##name, param_get_uint, &dpu_params.name, 0644)

bounded_param(max_blocks, DPU_NR_DPUS, SZ_16M);
MODULE_PARM_DESC(max_blocks, "Blocks in one transfer (default: 1048576)");

bounded_param(max_pinned_mib, 1, 6144);
MODULE_PARM_DESC(max_pinned_mib, "MiB that a rank pins at once (default: 5120)");

bounded_param(timeout_ms, 10, 600000);
MODULE_PARM_DESC(timeout_ms, "How long DMA or a clear may make no progress (default: 10000)");
