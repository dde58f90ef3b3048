/* SPDX-License-Identifier: GPL-2.0 */
/* The backend for the emulated PCI device. */
#ifndef DPU_DRIVER_PCI_H
#define DPU_DRIVER_PCI_H

#include <linux/pci.h>
#include <linux/workqueue.h>

#include "common/pci-device.h"
#include "driver/region/region.h"

/**
 * struct dpu_pci - one device
 * @region: its generic part
 * @pdev: the function
 * @registers: the register BAR
 * @ring: the DMA descriptors
 * @ring_address: their bus address
 * @tail: descriptors written since the engine was reset
 * @watchdog: runs while enabled, to notice lost interrupts and a device that has vanished
 * @event_lock: guards the rest, and the interrupt status register
 * @enabled: events are passed on
 * @events: DPU_PCI_IRQ_* that have happened and that nobody has waited for yet
 * @overdue: those that the watchdog saw pending on its last round, with no interrupt since
 */
struct dpu_pci {
	struct dpu_region region;
	struct pci_dev *pdev;
	void __iomem *registers;
	struct dpu_pci_descriptor *ring;
	dma_addr_t ring_address;
	u32 tail;
	struct delayed_work watchdog;
	spinlock_t event_lock; /* see above */
	bool enabled;
	u32 events;
	u32 overdue;
};

static inline struct dpu_pci *to_dpu_pci(struct dpu_region *region)
{
	return container_of(region, struct dpu_pci, region);
}

static inline u32 dpu_pci_read(struct dpu_pci *pci, enum dpu_pci_register offset)
{
	return readl(pci->registers + offset);
}

static inline void dpu_pci_write(struct dpu_pci *pci, enum dpu_pci_register offset, u32 value)
{
	writel(value, pci->registers + offset);
}

static inline bool dpu_pci_present(struct dpu_pci *pci)
{
	return dpu_pci_read(pci, DPU_PCI_MAGIC) == DPU_PCI_MAGIC_VALUE;
}

/* The numbers below @first_number are the DIMMs'. */
int dpu_pci_init(unsigned int first_number);
void dpu_pci_exit(void);

/* pci-numbers.c */
void dpu_pci_number_present(unsigned int first);
int dpu_pci_number(struct pci_dev *pdev);

/* pci-events.c */
int dpu_pci_events_init(struct dpu_pci *pci);
void dpu_pci_events_enable(struct dpu_pci *pci);
void dpu_pci_events_disable(struct dpu_pci *pci);
void dpu_pci_drop_events(struct dpu_region *region);
/* Consumes @event, or gives -ETIMEDOUT, -EINTR or -ENODEV. An event may be left from earlier. */
int dpu_pci_wait(struct dpu_pci *pci, u32 event);

/* pci-dma.c */
int dpu_pci_dma_init(struct dpu_pci *pci);
int dpu_pci_dma_reset(struct dpu_pci *pci);
int dpu_pci_dma_transfer(struct dpu_region *region, struct dpu_part *part);

#endif
