/* SPDX-License-Identifier: GPL-2.0 */
/* checkpatch-ignore: COMPLEX_MACRO (these define functions and variables) */
#ifndef DPU_DRIVER_SYSFS_H
#define DPU_DRIVER_SYSFS_H

#include <linux/sysfs.h>

#include "driver/rank/rank.h"

/* Defines the show function of a one-line file. @value may use "rank", under its state_lock. */
#define DPU_SHOW(name, format, value)                                                             \
	static ssize_t name##_show(struct device *dev, struct device_attribute *attr, char *text) \
	{                                                                                         \
		struct dpu_rank *rank = dev_get_drvdata(dev);                                     \
		guard(rwsem_read)(&rank->state_lock);                                             \
		return sysfs_emit(text, format "\n", value);                                      \
	}

#define DPU_ATTR_RO(name, format, value) \
	DPU_SHOW(name, format, value)    \
	static DEVICE_ATTR_RO(name)

extern const struct attribute_group dpu_vendor_group;

#endif
