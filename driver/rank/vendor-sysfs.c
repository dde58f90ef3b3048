// SPDX-License-Identifier: GPL-2.0
/* The files that the vendor's library and tools read. */
#include <linux/kstrtox.h>

#include "driver/rank/sysfs.h"
#include "uapi/dpu_vendor.h"

/* The window has the layout of a DIMM on a Xeon. */
#define BACKEND_XEON 0

static u32 capabilities(struct dpu_rank *rank)
{
	u32 modes = READ_ONCE(rank->allowed_modes);

	return (modes & BIT(DPU_RANK_MODE_SAFE) ? DPU_VENDOR_CAP_SAFE : 0) |
	       (modes & BIT(DPU_RANK_MODE_PERF) ? DPU_VENDOR_CAP_PERF : 0) |
	       (modes & BIT(DPU_RANK_MODE_HYBRID) ? DPU_VENDOR_CAP_HYBRID_MRAM : 0);
}

struct chips {
	u8 id;
	struct dpu_clock clock;
};

static int take_chips(struct device *dev, void *data)
{
	const struct dpu_rank *rank = dev_get_drvdata(dev);
	struct chips *chips = data;

	chips->id = chips->id ?: rank->info.chip_id;
	if (!chips->clock.fck_mhz)
		chips->clock = rank->info.clock;
	return chips->id && chips->clock.fck_mhz;
}

/*
 * The vendor's library reads the chip and the clock of the first rank, and uses them for all. So
 * what a defective rank could not tell is taken from another.
 */
static struct chips chips_of(struct device *dev)
{
	struct chips chips = {};

	if (!take_chips(dev, &chips))
		class_for_each_device(dev->class, NULL, &chips, take_chips);
	return chips;
}

DPU_ATTR_RO(capabilities, "%#x", capabilities(rank));
DPU_ATTR_RO(is_owned, "%d", rank->phase != DPU_FREE);
DPU_ATTR_RO(usage_count, "%u", dpu_rank_count_claims(rank));
DPU_ATTR_RO(rank_id, "%u", rank->id);
DPU_ATTR_RO(backend_id, "%u", BACKEND_XEON);
DPU_ATTR_RO(dpu_chip_id, "%u", chips_of(dev).id);
DPU_ATTR_RO(nb_ci, "%u", DPU_NR_CIS);
DPU_ATTR_RO(nb_dpus_per_ci, "%u", DPU_NR_MEMBERS);
DPU_ATTR_RO(ci_mask, "%u", dpu_cis_of(~rank->info.disabled_dpus));
DPU_ATTR_RO(mram_size, "%u", DPU_MRAM_SIZE);
DPU_ATTR_RO(fck_frequency, "%u", chips_of(dev).clock.fck_mhz);
DPU_ATTR_RO(clock_division, "%u", chips_of(dev).clock.divider);
DPU_ATTR_RO(rank_index, "%u", rank->info.rank_index);
DPU_ATTR_RO(rank_count, "%u", rank->info.rank_count);
DPU_ATTR_RO(channel_id, "%u", rank->info.channel);
DPU_ATTR_RO(mcu_version, "%s", rank->info.mcu_version);
DPU_ATTR_RO(part_number, "%s", rank->info.part_number);
DPU_ATTR_RO(serial_number, "%s", rank->info.serial_number);

static ssize_t byte_order_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);
	int length = 0;

	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		length += sysfs_emit_at(text, length, "0x%016llx ", rank->info.byte_order[ci]);
	return length + sysfs_emit_at(text, length, "\n");
}
static DEVICE_ATTR_RO(byte_order);

static ssize_t mode_store(struct device *dev, struct device_attribute *attr, const char *text,
			  size_t size)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);
	u32 mode;
	int err = kstrtou32(text, 0, &mode);

	if (err || mode > DPU_RANK_MODE_HYBRID)
		return -EINVAL;
	down_write(&rank->state_lock);
	if (mode != DPU_RANK_MODE_NONE)
		err = dpu_rank_set_mode(rank, mode);
	else if (rank->phase == DPU_FREE)
		WRITE_ONCE(rank->mode, mode);
	else
		err = -EBUSY;
	up_write(&rank->state_lock);
	return err ?: size;
}

DPU_SHOW(mode, "%u", READ_ONCE(rank->mode))
static DEVICE_ATTR_RW(mode);

static ssize_t debug_mode_store(struct device *dev, struct device_attribute *attr, const char *text,
				size_t size)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);
	bool on;
	int err = kstrtobool(text, &on);

	if (err)
		return err;
	down_write(&rank->state_lock);
	WRITE_ONCE(rank->debug_mode, on);
	up_write(&rank->state_lock);
	return size;
}

DPU_SHOW(debug_mode, "%d", READ_ONCE(rank->debug_mode))
static DEVICE_ATTR_RW(debug_mode);

/* The message would overwrite an owner's results. An open that comes later waits for io_lock. */
static ssize_t signal_led_store(struct device *dev, struct device_attribute *attr, const char *text,
				size_t size)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);
	bool on;
	int err = kstrtobool(text, &on);

	if (err)
		return err;
	/* Asked twice, so as not to wait for an owner's work only to refuse. */
	if (READ_ONCE(rank->phase) != DPU_FREE)
		return -EBUSY;
	err = dpu_rank_begin_io(rank);
	if (err)
		return err;
	err = READ_ONCE(rank->phase) == DPU_FREE ? dpu_region_set_led(rank->region, on) : -EBUSY;
	dpu_rank_end_io(rank);
	return err ?: size;
}
static DEVICE_ATTR_WO(signal_led);

static ssize_t dimm_vpd_read(struct file *file, struct kobject *kobj,
			     DPU_BIN_CONST struct bin_attribute *attr, char *data, loff_t offset,
			     size_t size)
{
	struct dpu_rank *rank = dev_get_drvdata(kobj_to_dev(kobj));

	return memory_read_from_buffer(data, size, &offset, rank->info.vpd, rank->info.vpd_size);
}

static DPU_BIN_CONST BIN_ATTR_RO(dimm_vpd, 0);

static struct attribute *vendor_attrs[] = {
	&dev_attr_capabilities.attr,
	&dev_attr_mode.attr,
	&dev_attr_debug_mode.attr,
	&dev_attr_is_owned.attr,
	&dev_attr_usage_count.attr,
	&dev_attr_rank_id.attr,
	&dev_attr_backend_id.attr,
	&dev_attr_dpu_chip_id.attr,
	&dev_attr_nb_ci.attr,
	&dev_attr_nb_dpus_per_ci.attr,
	&dev_attr_ci_mask.attr,
	&dev_attr_mram_size.attr,
	&dev_attr_fck_frequency.attr,
	&dev_attr_clock_division.attr,
	&dev_attr_byte_order.attr,
	&dev_attr_rank_index.attr,
	&dev_attr_rank_count.attr,
	&dev_attr_channel_id.attr,
	&dev_attr_mcu_version.attr,
	&dev_attr_part_number.attr,
	&dev_attr_serial_number.attr,
	&dev_attr_signal_led.attr,
	NULL,
};

static DPU_BIN_CONST struct bin_attribute *vendor_bin_attrs[] = { &bin_attr_dimm_vpd, NULL };

const struct attribute_group dpu_vendor_group = {
	.attrs = vendor_attrs,
	.bin_attrs = vendor_bin_attrs,
};
