// SPDX-License-Identifier: GPL-2.0
/* Our own files in sysfs. docs/kernel-interface.md lists them. */
#include <linux/cred.h>
#include <linux/pid.h>
#include <linux/string.h>

#include "driver/params.h"
#include "driver/rank/sysfs.h"

#define SEPARATORS " ,\t\r\n"

/* Both by bit number. */
static const char *const mode_names[] = {
	[DPU_RANK_MODE_PERF] = "perf",
	[DPU_RANK_MODE_SAFE] = "safe",
	[DPU_RANK_MODE_HYBRID] = "hybrid",
};

static const char *const feature_names[] = {
	[const_ilog2(DPU_RANK_FEATURE_DMA)] = "dma",
	[const_ilog2(DPU_RANK_FEATURE_INTERRUPT)] = "interrupt",
	[const_ilog2(DPU_RANK_FEATURE_COHERENT)] = "coherent",
	[const_ilog2(DPU_RANK_FEATURE_SPLIT_COMMANDS)] = "split_commands",
	[const_ilog2(DPU_RANK_FEATURE_MUX_GATES_WRITES)] = "mux_gates_writes",
};

static ssize_t show_names(char *text, const char *const names[], u32 mask)
{
	unsigned int bit;
	int length = 0;

	dpu_for_each_bit(bit, mask)
		length += sysfs_emit_at(text, length, length ? " %s" : "%s", names[bit]);
	return length + sysfs_emit_at(text, length, "\n");
}

static ssize_t features_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);

	return show_names(text, feature_names, rank->info.features);
}
static DEVICE_ATTR_RO(features);

static ssize_t allowed_modes_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);

	return show_names(text, mode_names, READ_ONCE(rank->allowed_modes));
}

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

static ssize_t allowed_modes_store(struct device *dev, struct device_attribute *attr,
				   const char *text, size_t size)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);
	u32 modes = 0;

	for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
		size_t length = strcspn(text, SEPARATORS);

		modes |= BIT(find_mode(text, length));
		text += length;
	}
	if (!modes || modes & BIT(DPU_RANK_MODE_NONE))
		return -EINVAL;

	down_write(&rank->state_lock);
	WRITE_ONCE(rank->allowed_modes, modes);
	/* A mode that was chosen ahead for the next owner is not in use yet. */
	if (rank->phase == DPU_FREE && !(modes & BIT(rank->mode)))
		WRITE_ONCE(rank->mode, DPU_RANK_MODE_NONE);
	up_write(&rank->state_lock);
	return size;
}
static DEVICE_ATTR_RW(allowed_modes);

/* What a reader in this namespace is told of the owner. */
struct ownership {
	const char *state;
	pid_t pid;
	long uid;
};

static struct ownership ownership(struct dpu_rank *rank)
{
	struct ownership seen = { .uid = -1 };
	struct dpu_claim *owner;

	down_read(&rank->state_lock);
	seen.state = dpu_rank_state_name(rank);
	owner = list_first_entry_or_null(&rank->claims, struct dpu_claim, link);
	if (owner) {
		seen.pid = pid_vnr(owner->process);
		seen.uid = from_kuid_munged(current_user_ns(), owner->user);
	}
	up_read(&rank->state_lock);
	return seen;
}

DPU_ATTR_RO(state, "%s", ownership(rank).state);
DPU_ATTR_RO(owner_pid, "%d", ownership(rank).pid);
DPU_ATTR_RO(owner_uid, "%ld", ownership(rank).uid);
DPU_ATTR_RO(disabled_dpus, "0x%016llx", rank->info.disabled_dpus);
DPU_ATTR_RO(numa_node, "%d", dev_to_node(dev));
DPU_ATTR_RO(write_back, "%d", rank->info.write_back);

static struct attribute *rank_attrs[] = {
	&dev_attr_state.attr,	      &dev_attr_owner_pid.attr,	 &dev_attr_owner_uid.attr,
	&dev_attr_allowed_modes.attr, &dev_attr_features.attr,	 &dev_attr_disabled_dpus.attr,
	&dev_attr_numa_node.attr,     &dev_attr_write_back.attr, NULL,
};

DPU_ATTR_RO(max_blocks, "%u", dpu_param(max_blocks));
DPU_ATTR_RO(max_pinned_bytes, "%llu", dpu_max_pinned_bytes());
DPU_ATTR_RO(max_commands, "%u", DPU_MAX_COMMANDS);
DPU_ATTR_RO(window_size, "%llu", DPU_WINDOW_SIZE);

static struct attribute *limit_attrs[] = {
	&dev_attr_max_blocks.attr,
	&dev_attr_max_pinned_bytes.attr,
	&dev_attr_max_commands.attr,
	&dev_attr_window_size.attr,
	NULL,
};

#define COUNTER(name) DPU_ATTR_RO(name, "%lld", atomic64_read(&rank->counters.name))

COUNTER(ioctls);
COUNTER(commands);
COUNTER(dma_transfers);
COUNTER(cpu_transfers);
COUNTER(bytes_to_mram);
COUNTER(bytes_from_mram);
COUNTER(page_faults);
COUNTER(huge_faults);
COUNTER(interrupts);
COUNTER(lost_interrupts);
COUNTER(scrubs);
COUNTER(failures);

static struct attribute *counter_attrs[] = {
	&dev_attr_ioctls.attr,
	&dev_attr_commands.attr,
	&dev_attr_dma_transfers.attr,
	&dev_attr_cpu_transfers.attr,
	&dev_attr_bytes_to_mram.attr,
	&dev_attr_bytes_from_mram.attr,
	&dev_attr_page_faults.attr,
	&dev_attr_huge_faults.attr,
	&dev_attr_interrupts.attr,
	&dev_attr_lost_interrupts.attr,
	&dev_attr_scrubs.attr,
	&dev_attr_failures.attr,
	NULL,
};

static const struct attribute_group rank_group = { .attrs = rank_attrs };
static const struct attribute_group limit_group = { .name = "limits", .attrs = limit_attrs };
static const struct attribute_group counter_group = { .name = "counters", .attrs = counter_attrs };

const struct attribute_group *dpu_rank_groups[] = {
	&rank_group, &limit_group, &counter_group, &dpu_vendor_group, NULL,
};

DPU_ATTR_RO(size, "%llu", DPU_WINDOW_SIZE);

static struct attribute *dax_attrs[] = { &dev_attr_size.attr, &dev_attr_numa_node.attr, NULL };
static const struct attribute_group dax_group = { .attrs = dax_attrs };

const struct attribute_group *dpu_dax_groups[] = { &dax_group, NULL };
