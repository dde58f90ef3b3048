// SPDX-License-Identifier: GPL-2.0
/* The device's interrupt, and a watchdog so that no wait depends on it alone. */
#include <linux/interrupt.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/region/pci.h"

#define ALL_EVENTS (DPU_PCI_IRQ_DMA | DPU_PCI_IRQ_DPUS | DPU_PCI_IRQ_CLEAR)
#define WATCHDOG_PERIOD (HZ / 10)

static u32 pending_events(struct dpu_pci *pci)
{
	u32 status = dpu_pci_read(pci, DPU_PCI_IRQ_STATUS);

	return PCI_POSSIBLE_ERROR(status) ? 0 : status & ALL_EVENTS;
}

static void deliver(struct dpu_pci *pci, u32 events, bool lost)
{
	lockdep_assert_held(&pci->event_lock);
	dpu_pci_write(pci, DPU_PCI_IRQ_STATUS, events);
	dpu_rank_count_interrupt(pci->region.rank, lost);
	pci->overdue = 0;
	pci->events |= events;
	if (events & DPU_PCI_IRQ_DPUS)
		dpu_rank_signal_event(pci->region.rank);
	wake_up(&pci->region.wait);
}

static irqreturn_t handle_interrupt(int irq, void *data)
{
	struct dpu_pci *pci = data;
	bool enabled;

	spin_lock(&pci->event_lock);
	enabled = pci->enabled;
	if (enabled)
		deliver(pci, pending_events(pci), false);
	spin_unlock(&pci->event_lock);
	return IRQ_RETVAL(enabled);
}

static void watch(struct work_struct *work)
{
	struct dpu_pci *pci = container_of(work, struct dpu_pci, watchdog.work);
	u32 events;

	if (!dpu_pci_present(pci)) {
		dpu_rank_fail(pci->region.rank, "the device has vanished");
		return;
	}

	spin_lock_irq(&pci->event_lock);
	events = pending_events(pci);
	if (events & pci->overdue)
		deliver(pci, events, true);
	else
		pci->overdue = events;
	spin_unlock_irq(&pci->event_lock);
	schedule_delayed_work(&pci->watchdog, WATCHDOG_PERIOD);
}

static bool take_event(struct dpu_pci *pci, u32 event)
{
	bool happened;

	spin_lock_irq(&pci->event_lock);
	happened = pci->events & event;
	pci->events &= ~event;
	spin_unlock_irq(&pci->event_lock);
	return happened;
}

int dpu_pci_wait(struct dpu_pci *pci, u32 event)
{
	/* However short the timeout, the watchdog gets its two rounds. */
	long left = msecs_to_jiffies(dpu_param(timeout_ms)) + 3 * WATCHDOG_PERIOD;
	struct dpu_region *region = &pci->region;

	left = wait_event_killable_timeout(region->wait,
					   READ_ONCE(region->halted) || take_event(pci, event),
					   left);
	return dpu_region_checkpoint(region) ?: left > 0 ? 0 : -ETIMEDOUT;
}

void dpu_pci_drop_events(struct dpu_region *region)
{
	struct dpu_pci *pci = to_dpu_pci(region);

	spin_lock_irq(&pci->event_lock);
	pci->events = 0;
	pci->overdue = 0;
	dpu_pci_write(pci, DPU_PCI_IRQ_STATUS, pending_events(pci));
	spin_unlock_irq(&pci->event_lock);
}

void dpu_pci_events_enable(struct dpu_pci *pci)
{
	dpu_pci_drop_events(&pci->region);

	spin_lock_irq(&pci->event_lock);
	pci->enabled = true;
	dpu_pci_write(pci, DPU_PCI_IRQ_ENABLE, ALL_EVENTS);
	spin_unlock_irq(&pci->event_lock);
	schedule_delayed_work(&pci->watchdog, WATCHDOG_PERIOD);
}

void dpu_pci_events_disable(struct dpu_pci *pci)
{
	cancel_delayed_work_sync(&pci->watchdog);

	spin_lock_irq(&pci->event_lock);
	dpu_pci_write(pci, DPU_PCI_IRQ_ENABLE, 0);
	pci->enabled = false;
	spin_unlock_irq(&pci->event_lock);
}

int dpu_pci_events_init(struct dpu_pci *pci)
{
	struct pci_dev *pdev = pci->pdev;
	int vectors;

	spin_lock_init(&pci->event_lock);
	INIT_DELAYED_WORK(&pci->watchdog, watch);
	dpu_pci_write(pci, DPU_PCI_IRQ_ENABLE, 0);

	/* pcim_enable_device() makes the vector a managed resource too. */
	vectors = dpu_try(pci_alloc_irq_vectors(pdev, 1, 1, PCI_IRQ_MSIX | PCI_IRQ_MSI));
	if (vectors < 0)
		return dev_err_probe(&pdev->dev, vectors, "no MSI vector\n");
	return dpu_try(devm_request_irq(&pdev->dev, pci_irq_vector(pdev, 0), handle_interrupt, 0,
					KBUILD_MODNAME, pci));
}
