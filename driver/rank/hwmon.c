// SPDX-License-Identifier: GPL-2.0
/* The temperature of each chip. */
#include <linux/hwmon.h>

#include "driver/debug.h"
#include "driver/rank/rank.h"

/* In millidegrees. A chip tells only its band, and the middle of that is reported. */
#define COOLEST_BAND 45000
#define BAND_WIDTH 10000

static umode_t is_visible(const void *data, enum hwmon_sensor_types type, u32 attribute, int ci)
{
	const struct dpu_rank *rank = data;

	return dpu_members_on(~rank->info.disabled_dpus, ci) ? 0444 : 0;
}

static int read_temperature(struct device *dev, enum hwmon_sensor_types type, u32 attribute, int ci,
			    long *value)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);
	int band, err = dpu_rank_begin_io(rank);

	if (err)
		return err;
	band = dpu_region_temperature_band(rank->region, ci);
	dpu_rank_end_io(rank);
	if (band < 0)
		return band;
	*value = COOLEST_BAND + band * BAND_WIDTH;
	return 0;
}

static const struct hwmon_ops ops = { .is_visible = is_visible, .read = read_temperature };

static const struct hwmon_channel_info *channels[] = {
	HWMON_CHANNEL_INFO(temp, HWMON_T_INPUT, HWMON_T_INPUT, HWMON_T_INPUT, HWMON_T_INPUT,
			   HWMON_T_INPUT, HWMON_T_INPUT, HWMON_T_INPUT, HWMON_T_INPUT),
	NULL,
};

static const struct hwmon_chip_info chip = { .ops = &ops, .info = channels };

int dpu_hwmon_add(struct dpu_rank *rank)
{
	struct device *hwmon;

	if (!IS_REACHABLE(CONFIG_HWMON) || dpu_is_defective(&rank->info))
		return 0;
	hwmon = dpu_try_alloc(hwmon_device_register_with_info(rank->region->dev, KBUILD_MODNAME,
							      rank, &chip, NULL));
	if (IS_ERR_OR_NULL(hwmon))
		return PTR_ERR(hwmon) ?: -ENOMEM;
	rank->hwmon = hwmon;
	return 0;
}

void dpu_hwmon_remove(struct dpu_rank *rank)
{
	if (IS_REACHABLE(CONFIG_HWMON) && rank->hwmon)
		hwmon_device_unregister(rank->hwmon);
}
