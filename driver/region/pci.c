// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "driver/debug.h"
#include "driver/region/pci.h"

#define REQUIRED_CAPABILITIES (DPU_PCI_CAP_DMA | DPU_PCI_CAP_CLEAR)

static int wait_for_clear(struct dpu_pci *pci)
{
	int err = 0;

	while (!err && dpu_pci_read(pci, DPU_PCI_CLEAR))
		err = dpu_pci_wait(pci, DPU_PCI_IRQ_CLEAR);
	return err;
}

static int clear(struct dpu_region *region)
{
	struct dpu_pci *pci = to_dpu_pci(region);

	dpu_pci_write(pci, DPU_PCI_CLEAR, 1);
	return wait_for_clear(pci);
}

static void disable(struct dpu_region *region)
{
	struct dpu_pci *pci = to_dpu_pci(region);

	dpu_pci_events_disable(pci);
	pci_clear_master(pci->pdev);
}

static int enable(struct dpu_region *region)
{
	struct dpu_pci *pci = to_dpu_pci(region);
	int err = dpu_pci_dma_reset(pci);

	if (err)
		return err;
	pci_set_master(pci->pdev);
	dpu_pci_events_enable(pci);
	/* A clear goes on after its caller was killed, and would take the new owner's data. */
	err = wait_for_clear(pci);
	if (err)
		disable(region);
	return err;
}

static const struct dpu_region_ops pci_ops = {
	.enable = enable,
	.disable = disable,
	.drop_events = dpu_pci_drop_events,
	.transfer = dpu_pci_dma_transfer,
	.clear = clear,
};

static int map_registers(struct dpu_pci *pci)
{
	struct pci_dev *pdev = pci->pdev;
	int err = dpu_try(pcim_enable_device(pdev));

	if (err)
		return err;
	if (pci_resource_len(pdev, DPU_PCI_BAR_REGISTERS) < DPU_PCI_REGISTERS_SIZE ||
	    pci_resource_len(pdev, DPU_PCI_BAR_WINDOW) != DPU_WINDOW_SIZE)
		return dev_err_probe(&pdev->dev, -ENODEV,
				     "a BAR is missing or has the wrong size\n");

	err = dpu_try(pcim_iomap_regions(pdev, BIT(DPU_PCI_BAR_REGISTERS), KBUILD_MODNAME));
	if (err)
		return err;
	pci->registers = pcim_iomap_table(pdev)[DPU_PCI_BAR_REGISTERS];
	if (!dpu_pci_present(pci))
		return dev_err_probe(&pdev->dev, -ENODEV, "the device does not answer\n");
	return 0;
}

/* The vendor's library learns of dead DPUs only from a DIMM's product data. */
static void make_up_vpd(struct dpu_region_info *info)
{
	struct dpu_vpd_header *header = &info->vpd_header;

	memcpy(header->magic, DPU_VPD_MAGIC, sizeof(header->magic));
	header->version = DPU_VPD_VERSION;
	header->size = sizeof(*header);
	header->nr_ranks = 1;
	header->ranks[0].disabled = info->disabled_dpus;
	info->vpd_size = sizeof(*header);
	info->rank_count = 1;
}

static int read_features(struct dpu_pci *pci)
{
	struct dpu_region_info *info = &pci->region.info;
	u32 capabilities = dpu_pci_read(pci, DPU_PCI_CAPABILITIES);

	if (~capabilities & REQUIRED_CAPABILITIES)
		return dev_err_probe(pci->region.dev, -ENODEV,
				     "no DMA engine or no clear command\n");

	info->features = DPU_RANK_FEATURE_DMA | DPU_RANK_FEATURE_INTERRUPT;
	if (capabilities & DPU_PCI_CAP_COHERENT)
		info->features |= DPU_RANK_FEATURE_COHERENT;
	if (capabilities & DPU_PCI_CAP_SPLIT_COMMANDS)
		info->features |= DPU_RANK_FEATURE_SPLIT_COMMANDS;
	if (capabilities & DPU_PCI_CAP_MUX_GATES_WRITES)
		info->features |= DPU_RANK_FEATURE_MUX_GATES_WRITES;
	return 0;
}

static int check_rank(struct dpu_pci *pci)
{
	u64 dead = (u64)dpu_pci_read(pci, DPU_PCI_DEAD_DPUS_HIGH) << 32 |
		   dpu_pci_read(pci, DPU_PCI_DEAD_DPUS_LOW);
	struct dpu_region *region = &pci->region;
	int err = dpu_region_set_clock(region, dpu_pci_read(pci, DPU_PCI_FCK_MHZ),
				       dpu_pci_read(pci, DPU_PCI_DIVIDER));

	err = err ?: dpu_region_map(region, pci_resource_start(pci->pdev, DPU_PCI_BAR_WINDOW));
	err = err ?: dpu_region_probe_chips(region) ?: dpu_region_disable_dpus(region, dead);
	if (!err)
		make_up_vpd(&region->info);
	return err;
}

/* Every resource is managed, and the hardware is enabled only while the rank is open. */
static int dpu_pci_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct dpu_pci *pci = dpu_try_alloc(devm_kzalloc(&pdev->dev, sizeof(*pci), GFP_KERNEL));
	int number = dpu_pci_number(pdev), err;

	if (!pci)
		return -ENOMEM;
	if (number < 0)
		return dev_err_probe(&pdev->dev, number, "more than %d ranks\n", DPU_MAX_RANKS);
	pci->pdev = pdev;
	dpu_region_init(&pci->region, &pdev->dev, number, &pci_ops);

	err = map_registers(pci) ?: read_features(pci);
	err = err ?: dpu_pci_dma_init(pci) ?: dpu_pci_events_init(pci);
	err = err ?: check_rank(pci);
	if (err && !dpu_is_defective(&pci->region.info))
		return err;
	return dpu_rank_register(&pci->region);
}

static void dpu_pci_remove(struct pci_dev *pdev)
{
	dpu_rank_unregister(pci_get_drvdata(pdev));
}

static void dpu_pci_shutdown(struct pci_dev *pdev)
{
	dpu_rank_shutdown(pci_get_drvdata(pdev));
}

/* A reset loses the ring and the interrupt mask, which the next open sets up again. */
static void dpu_pci_reset_prepare(struct pci_dev *pdev)
{
	dpu_rank_pause(pci_get_drvdata(pdev), "its PCI function is being reset");
}

static void dpu_pci_reset_done(struct pci_dev *pdev)
{
	dpu_rank_resume(pci_get_drvdata(pdev));
}

static const struct pci_error_handlers dpu_pci_error_handlers = {
	.reset_prepare = dpu_pci_reset_prepare,
	.reset_done = dpu_pci_reset_done,
};

static const struct pci_device_id dpu_pci_ids[] = {
	{ PCI_DEVICE(DPU_PCI_VENDOR_ID, DPU_PCI_DEVICE_ID) },
	{},
};
MODULE_DEVICE_TABLE(pci, dpu_pci_ids);

static struct pci_driver dpu_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = dpu_pci_ids,
	.probe = dpu_pci_probe,
	.remove = dpu_pci_remove,
	.shutdown = dpu_pci_shutdown,
	.err_handler = &dpu_pci_error_handlers,
	.driver.pm = pm_sleep_ptr(&dpu_rank_pm_ops),
};

int dpu_pci_init(unsigned int first_number)
{
	dpu_pci_number_present(first_number);
	return pci_register_driver(&dpu_pci_driver);
}

void dpu_pci_exit(void)
{
	pci_unregister_driver(&dpu_pci_driver);
}
