// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "driver/params.h"
#include "driver/region/region.h"

#define SEPARATORS " ,\t\r\n"

struct dpu_params dpu_params = {
	.scrub = DPU_SCRUB_OWNER_CHANGE,
	.allowed_modes = DPU_ALL_MODES,
	.disable_prefetchers = true,
	.max_blocks = SZ_1M,
	/* What the kernel lets any user lock by default. */
	.max_pinned_mib = 8,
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

static const char *const mode_names[] = {
	[DPU_RANK_MODE_PERF] = "perf",
	[DPU_RANK_MODE_SAFE] = "safe",
	[DPU_RANK_MODE_HYBRID] = "hybrid",
};

static enum dpu_rank_mode find_mode(const char *word, size_t length)
{
	unsigned int mode;

	dpu_for_each_bit(mode, DPU_ALL_MODES) {
		if (strlen(mode_names[mode]) == length &&
		    !strncasecmp(word, mode_names[mode], length))
			return mode;
	}
	return DPU_RANK_MODE_NONE;
}

u32 dpu_parse_modes(const char *text)
{
	u32 modes = 0;

	for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
		size_t length = strcspn(text, SEPARATORS);

		modes |= BIT(find_mode(text, length));
		text += length;
	}
	return modes & BIT(DPU_RANK_MODE_NONE) ? 0 : modes;
}

int dpu_show_names(char *text, const char *const names[], u32 mask)
{
	unsigned int bit;
	int length = 0;

	dpu_for_each_bit(bit, mask)
		length += sysfs_emit_at(text, length, length ? " %s" : "%s", names[bit]);
	return length + sysfs_emit_at(text, length, "\n");
}

int dpu_show_modes(char *text, u32 modes)
{
	return dpu_show_names(text, mode_names, modes);
}

static int set_modes(const char *text, const struct kernel_param *param)
{
	u32 modes = dpu_parse_modes(text);

	if (!modes)
		return -EINVAL;
	dpu_params.allowed_modes = modes;
	return 0;
}

static int get_modes(char *text, const struct kernel_param *param)
{
	return dpu_show_modes(text, dpu_params.allowed_modes);
}

module_param_call(allowed_modes, set_modes, get_modes, NULL, 0444);
MODULE_PARM_DESC(allowed_modes, "The modes that any rank may allow (default: perf,safe,hybrid)");

module_param_named(force, dpu_params.force, bool, 0444);
MODULE_PARM_DESC(force, "Drive DIMMs on an unknown CPU, or without AVX-512");

module_param_named(ignore_vpd, dpu_params.ignore_vpd, bool, 0444);
MODULE_PARM_DESC(ignore_vpd, "Use every DPU of a DIMM that has no valid product data");

module_param_named(disable_prefetchers, dpu_params.disable_prefetchers, bool, 0644);
MODULE_PARM_DESC(disable_prefetchers,
		 "Turn off Intel's prefetchers while a DIMM is in use (default: Y)");

#define bounded_param(name, low, high)                                            \
	static int set_##name(const char *text, const struct kernel_param *param) \
	{                                                                         \
		return param_set_uint_minmax(text, param, low, high);             \
	}                                                                         \
	module_param_call(name, set_##name, param_get_uint, &dpu_params.name, 0644)

bounded_param(max_ranks_per_user, 0, DPU_MAX_RANKS);
MODULE_PARM_DESC(max_ranks_per_user, "Ranks that one user may hold (default: 0, no limit)");

bounded_param(max_blocks, DPU_NR_DPUS, SZ_16M);
MODULE_PARM_DESC(max_blocks, "Blocks in one transfer (default: 1048576)");

bounded_param(max_pinned_mib, 1, 6144);
MODULE_PARM_DESC(max_pinned_mib, "MiB that a transfer pins at a time (default: 8)");

bounded_param(timeout_ms, 10, 600000);
MODULE_PARM_DESC(timeout_ms, "How long DMA or a clear may make no progress (default: 10000)");
