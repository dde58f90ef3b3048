// SPDX-License-Identifier: GPL-2.0
/* The firmware of a PIM server flags the DIMMs' memory in the SRAT. */
#include <linux/acpi.h>
#include <linux/platform_device.h>
#include <linux/sort.h>

#include "driver/region/dimm.h"

#define SRAT_MEMORY_PIM BIT(3)

static struct dpu_dimm_range ranges[DPU_MAX_RANKS];
static struct platform_device *devices[DPU_MAX_RANKS];
static unsigned int nr_ranges, nr_devices;

/* Like the vendor's driver, this ignores the entry's "enabled" flag. */
static void add_entry(const struct acpi_srat_mem_affinity *entry)
{
	u64 nr_ranks = entry->length / DPU_WINDOW_SIZE;
	u64 end;

	if (!(entry->flags & SRAT_MEMORY_PIM) || entry->flags & ACPI_SRAT_MEM_NON_VOLATILE)
		return;
	if (!nr_ranks || entry->length % DPU_WINDOW_SIZE || nr_ranks > DPU_MAX_RANKS - nr_ranges ||
	    check_add_overflow(entry->base_address, entry->length, &end)) {
		pr_warn("ignoring %#llx bytes at %#llx in the SRAT: not whole ranks, or too many\n",
			entry->length, entry->base_address);
		return;
	}

	for (u64 base = entry->base_address; base < end; base += DPU_WINDOW_SIZE)
		ranges[nr_ranges++] = (struct dpu_dimm_range){
			base, pxm_to_online_node(entry->proximity_domain)
		};
}

static void add_entries(const struct acpi_table_header *table)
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
		    entry->length >= sizeof(struct acpi_srat_mem_affinity))
			add_entry((const void *)entry);
	}
}

static int by_base(const void *a, const void *b)
{
	const struct dpu_dimm_range *first = a, *second = b;

	return first->base < second->base ? -1 : first->base > second->base;
}

int dpu_srat_add_devices(void)
{
	struct acpi_table_header *table;

	if (ACPI_FAILURE(acpi_get_table(ACPI_SIG_SRAT, 0, &table)))
		return 0;
	add_entries(table);
	acpi_put_table(table);
	sort(ranges, nr_ranges, sizeof(*ranges), by_base, NULL);

	for (; nr_devices < nr_ranges; nr_devices++) {
		devices[nr_devices] = platform_device_register_data(NULL, DPU_DIMM_DEVICE,
								    nr_devices, &ranges[nr_devices],
								    sizeof(*ranges));
		if (IS_ERR(devices[nr_devices]))
			return PTR_ERR(devices[nr_devices]);
	}
	return 0;
}

unsigned int dpu_srat_nr_ranks(void)
{
	return nr_ranges;
}

void dpu_srat_remove_devices(void)
{
	while (nr_devices)
		platform_device_unregister(devices[--nr_devices]);
}
