// SPDX-License-Identifier: GPL-2.0
/* Our own files in sysfs. docs/kernel-interface.md lists them. */
#include <linux/cred.h>
#include <linux/kernel.h>

#include "driver/params.h"
#include "driver/rank/sysfs.h"

/* By bit number. */
static const char *const feature_names[] = {
	[const_ilog2(DPU_RANK_FEATURE_DMA)] = "dma",
	[const_ilog2(DPU_RANK_FEATURE_INTERRUPT)] = "interrupt",
	[const_ilog2(DPU_RANK_FEATURE_COHERENT)] = "coherent",
	[const_ilog2(DPU_RANK_FEATURE_SPLIT_COMMANDS)] = "split_commands",
	[const_ilog2(DPU_RANK_FEATURE_MUX_GATES_WRITES)] = "mux_gates_writes",
	[const_ilog2(DPU_RANK_FEATURE_THREADS)] = "threads",
};

static ssize_t features_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);

	return dpu_show_names(text, feature_names, rank->info.features);
}
static DEVICE_ATTR_RO(features);

static ssize_t allowed_modes_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);

	return dpu_show_modes(text, READ_ONCE(rank->allowed_modes));
}

static ssize_t allowed_modes_store(struct device *dev, struct device_attribute *attr,
				   const char *text, size_t size)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);
	u32 modes = dpu_parse_modes(text);

	if (!modes)
		return -EINVAL;
	if (modes & ~dpu_param(allowed_modes))
		return -EPERM;

	down_write(&rank->state_lock);
	WRITE_ONCE(rank->allowed_modes, modes);
	/* A mode that was chosen ahead for the next owner is not in use yet. */
	if (rank->phase == DPU_FREE && !(modes & BIT(rank->mode)))
		WRITE_ONCE(rank->mode, DPU_RANK_MODE_NONE);
	up_write(&rank->state_lock);
	return size;
}
static DEVICE_ATTR_RW(allowed_modes);

static ssize_t in_service_store(struct device *dev, struct device_attribute *attr, const char *text,
				size_t size)
{
	bool in_service;
	int err = kstrtobool(text, &in_service);

	if (err)
		return err;
	dpu_rank_set_in_service(dev_get_drvdata(dev), in_service);
	return size;
}

DPU_SHOW(in_service, "%d", rank->in_service)
static DEVICE_ATTR_RW(in_service);

static ssize_t revoke_store(struct device *dev, struct device_attribute *attr, const char *text,
			    size_t size)
{
	bool revoke;

	if (kstrtobool(text, &revoke) || !revoke)
		return -EINVAL;
	dpu_rank_revoke(dev_get_drvdata(dev), "root has revoked it");
	return size;
}
static DEVICE_ATTR_WO(revoke);

/* Both as the reader's namespaces see them. */
static pid_t owner_pid(const struct dpu_claim *owner)
{
	return owner ? dpu_claim_holder(owner) : 0;
}

static long owner_uid(const struct dpu_claim *owner)
{
	return owner ? (long)from_kuid_munged(current_user_ns(), owner->user.uid) : -1;
}

DPU_ATTR_RO(state, "%s", dpu_rank_state_name(rank));
DPU_ATTR_RO(reason, "%s", dpu_rank_reason(rank) ?: "");
DPU_ATTR_RO(post_mortem, "%d", READ_ONCE(rank->post_mortem));
DPU_ATTR_RO(owner_pid, "%d", owner_pid(dpu_rank_owner(rank)));
DPU_ATTR_RO(owner_uid, "%ld", owner_uid(dpu_rank_owner(rank)));
DPU_ATTR_RO(disabled_dpus, "0x%016llx", rank->info.disabled_dpus);
DPU_ATTR_RO(numa_node, "%d", dev_to_node(dev));
DPU_ATTR_RO(write_back, "%d", rank->info.write_back);

static struct attribute *rank_attrs[] = {
	&dev_attr_state.attr,
	&dev_attr_reason.attr,
	&dev_attr_in_service.attr,
	&dev_attr_revoke.attr,
	&dev_attr_post_mortem.attr,
	&dev_attr_owner_pid.attr,
	&dev_attr_owner_uid.attr,
	&dev_attr_allowed_modes.attr,
	&dev_attr_features.attr,
	&dev_attr_disabled_dpus.attr,
	&dev_attr_numa_node.attr,
	&dev_attr_write_back.attr,
	NULL,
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
COUNTER(copy_helpers);
COUNTER(bytes_to_mram);
COUNTER(bytes_from_mram);
COUNTER(page_faults);
COUNTER(huge_faults);
COUNTER(interrupts);
COUNTER(lost_interrupts);
COUNTER(scrubs);
COUNTER(cache_flushes);
COUNTER(failures);

static struct attribute *counter_attrs[] = {
	&dev_attr_ioctls.attr,
	&dev_attr_commands.attr,
	&dev_attr_dma_transfers.attr,
	&dev_attr_cpu_transfers.attr,
	&dev_attr_copy_helpers.attr,
	&dev_attr_bytes_to_mram.attr,
	&dev_attr_bytes_from_mram.attr,
	&dev_attr_page_faults.attr,
	&dev_attr_huge_faults.attr,
	&dev_attr_interrupts.attr,
	&dev_attr_lost_interrupts.attr,
	&dev_attr_scrubs.attr,
	&dev_attr_cache_flushes.attr,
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
