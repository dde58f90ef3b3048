// SPDX-License-Identifier: GPL-2.0
/*
 * The numbers of PCI ranks come after those of the DIMMs, in the order of their addresses. An
 * address keeps its number while the module is loaded, whatever is bound, unbound or plugged in.
 */
#include <linux/mutex.h>
#include <linux/sort.h>

#include "driver/region/pci.h"

static DEFINE_MUTEX(addresses_lock);
static u64 addresses[DPU_MAX_RANKS];
static unsigned int first_number, end_number;

int dpu_pci_number(struct pci_dev *pdev)
{
	u64 address = (u64)pci_domain_nr(pdev->bus) << 16 | pci_dev_id(pdev);

	guard(mutex)(&addresses_lock);
	for (unsigned int number = first_number; number < end_number; number++) {
		if (addresses[number] == address)
			return number;
	}
	if (end_number == DPU_MAX_RANKS)
		return -ENOSPC;
	addresses[end_number] = address;
	return end_number++;
}

static int by_address(const void *a, const void *b)
{
	return *(const u64 *)a < *(const u64 *)b ? -1 : 1;
}

void dpu_pci_number_present(unsigned int first)
{
	struct pci_dev *pdev = NULL;

	first_number = first;
	end_number = first;
	while ((pdev = pci_get_device(DPU_PCI_VENDOR_ID, DPU_PCI_DEVICE_ID, pdev)))
		dpu_pci_number(pdev);
	sort(addresses + first, end_number - first, sizeof(*addresses), by_address, NULL);
}
