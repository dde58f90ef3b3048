// SPDX-License-Identifier: GPL-2.0
/* What a DIMM's microcontroller knows: its firmware, the clock, the names and the dead DPUs. */
#include <linux/ctype.h>
#include <linux/platform_data/cros_ec_commands.h>

#include "driver/params.h"
#include "driver/region/dimm.h"

#define FLASH_READ_SIZE 256

/* For an answer of a fixed size. */
static int ask(struct dpu_region *region, enum dpu_mcu_command command, const void *request,
	       size_t request_size, void *answer, size_t answer_size)
{
	int size = dpu_mcu_call(region, command, request, request_size, answer, answer_size);

	if (size == answer_size)
		return 0;
	return dpu_region_reject(region, size < 0 ? size : -EIO,
				 "the microcontroller failed command %#x", command);
}

/* @to is zeroed, and longer than @size. Blank flash must not put control bytes in sysfs. */
static void copy_text(char *to, const char *from, size_t size)
{
	size_t length = 0;

	while (length < size && isascii(from[length]) && isprint(from[length]))
		length++;
	while (length && from[length - 1] == ' ')
		length--;
	memcpy(to, from, length);
}

/* Another major version might give the same command numbers other meanings. */
bool dpu_dimm_knows_firmware(const struct dpu_region *region)
{
	return strstr(region->info.mcu_version, "_v2.");
}

static int read_version(struct dpu_region *region)
{
	char *version = region->info.mcu_version;
	char text[sizeof(region->info.mcu_version) - 1];
	int size = dpu_mcu_call(region, DPU_MCU_BUILD_INFO, NULL, 0, text, sizeof(text));

	if (size < 0)
		return dpu_region_reject(region, size, "the microcontroller does not answer");
	copy_text(version, text, size);
	if (!dpu_dimm_knows_firmware(region))
		return dpu_region_reject(region, -ENODEV, "firmware \"%s\" is not version 2",
					 version);
	return 0;
}

static int read_clock(struct dpu_region *region)
{
	/* Any other value would set the clock. */
	const u32 only_read = 0;
	struct {
		u16 mhz, min_mhz, max_mhz;
		u8 min_divider, max_divider;
	} clock;
	int err = ask(region, DPU_MCU_CLOCK, &only_read, sizeof(only_read), &clock, sizeof(clock));

	return err ?: dpu_region_set_clock(region, clock.mhz, clock.min_divider);
}

static int read_names(struct dpu_region *region)
{
	struct {
		char part_number[20];
		char serial_number[10];
	} names;
	int err = ask(region, DPU_MCU_IDENTITY, NULL, 0, &names, sizeof(names));

	if (err)
		return err;
	copy_text(region->info.part_number, names.part_number, sizeof(names.part_number));
	copy_text(region->info.serial_number, names.serial_number, sizeof(names.serial_number));
	return 0;
}

/* The answer goes on with lists of defects, which the vendor's software never trusts either. */
static int read_place(struct dpu_region *region)
{
	struct {
		u8 index, count;
	} rank;
	int err = ask(region, DPU_MCU_RANK, NULL, 0, &rank, sizeof(rank));

	if (err)
		return err;
	region->info.rank_index = rank.index;
	region->info.rank_count = rank.count;
	return 0;
}

/* Extends what has been read of the product data to @size bytes. */
static int read_vpd_up_to(struct dpu_region *region, size_t size)
{
	struct dpu_region_info *info = &region->info;

	while (info->vpd_size < size) {
		struct ec_params_flash_read piece = {
			.offset = DPU_VPD_FLASH_OFFSET + info->vpd_size,
			.size = min_t(size_t, size - info->vpd_size, FLASH_READ_SIZE),
		};
		int err = ask(region, DPU_MCU_FLASH_READ, &piece, sizeof(piece),
			      info->vpd + info->vpd_size, piece.size);

		if (err)
			return err;
		info->vpd_size += piece.size;
	}
	return 0;
}

static int read_vpd(struct dpu_region *region)
{
	struct dpu_region_info *info = &region->info;
	const struct dpu_vpd_header *header = &info->vpd_header;
	int err = read_vpd_up_to(region, sizeof(*header));
	const char *cause;
	u64 unusable;
	size_t size;

	if (err)
		return err;
	/* The vendor's library counts the entries by the size of the file. */
	size = header->size + header->nr_repairs * sizeof(struct dpu_vpd_repair);
	if (size <= sizeof(info->vpd))
		err = read_vpd_up_to(region, size);
	if (err)
		return err;

	err = dpu_vpd_unusable(info->vpd, info->vpd_size, info->rank_index, &unusable);
	if (!err)
		return dpu_region_disable_dpus(region, unusable);
	cause = err == -ENODATA ? "the DIMM was never tested" : "its product data is damaged";
	if (!dpu_param(ignore_vpd))
		return dpu_region_reject(region, err, "its dead DPUs are unknown, since %s", cause);
	dev_warn(region->dev, "using all its DPUs, although %s\n", cause);
	return 0;
}

int dpu_dimm_read_identity(struct dpu_region *region)
{
	int err = read_version(region) ?: read_clock(region) ?: read_names(region);

	return err ?: read_place(region) ?: read_vpd(region);
}
