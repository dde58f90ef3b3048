// SPDX-License-Identifier: GPL-2.0
/* The firmware of a PIM server flags the DIMMs' memory in the SRAT. */
#include <linux/acpi.h>
#include <linux/platform_device.h>

#include "driver/region/dimm.h"

#define SRAT_MEMORY_PIM BIT(3)

static struct platform_device *devices[DPU_MAX_RANKS];
static unsigned int nr_devices;

static int add_device(const struct dpu_dimm_range *range)
{
	struct platform_device *pdev;

	pdev = platform_device_register_data(NULL, DPU_DIMM_DEVICE, nr_devices, range,
					     sizeof(*range));
	if (IS_ERR(pdev))
		return PTR_ERR(pdev);
	devices[nr_devices++] = pdev;
	return 0;
}

/* Like the vendor's driver, this ignores the entry's "enabled" flag. */
static int add_entry(const struct acpi_srat_mem_affinity *entry)
{
	u64 nr_ranks = entry->length / DPU_WINDOW_SIZE;
	struct dpu_dimm_range range;
	u64 end;

	if (!(entry->flags & SRAT_MEMORY_PIM) || entry->flags & ACPI_SRAT_MEM_NON_VOLATILE)
		return 0;
	if (!nr_ranks || entry->length % DPU_WINDOW_SIZE || nr_ranks > DPU_MAX_RANKS - nr_devices ||
	    check_add_overflow(entry->base_address, entry->length, &end)) {
		pr_warn("ignoring %#llx bytes at %#llx in the SRAT: not whole ranks, or too many\n",
			entry->length, entry->base_address);
		return 0;
	}

	range.node = pxm_to_online_node(entry->proximity_domain);
	for (range.base = entry->base_address; range.base < end; range.base += DPU_WINDOW_SIZE) {
		int err = add_device(&range);

		if (err)
			return err;
	}
	return 0;
}

static int add_entries(const struct acpi_table_header *table)
{
	size_t offset = sizeof(struct acpi_table_srat);

	while (offset + sizeof(struct acpi_subtable_header) <= table->length) {
		const struct acpi_subtable_header *entry = (const void *)table + offset;

		offset += entry->length;
		if (entry->length < sizeof(*entry) || offset > table->length) {
			pr_warn("the SRAT is damaged; ignoring the rest of it\n");
			break;
		}
		if (entry->type == ACPI_SRAT_TYPE_MEMORY_AFFINITY &&
		    entry->length >= sizeof(struct acpi_srat_mem_affinity)) {
			int err = add_entry((const void *)entry);

			if (err)
				return err;
		}
	}
	return 0;
}

int dpu_srat_add_devices(void)
{
	struct acpi_table_header *table;
	int err;

	if (ACPI_FAILURE(acpi_get_table(ACPI_SIG_SRAT, 0, &table)))
		return 0;
	err = add_entries(table);
	acpi_put_table(table);
	return err;
}

void dpu_srat_remove_devices(void)
{
	while (nr_devices)
		platform_device_unregister(devices[--nr_devices]);
}
