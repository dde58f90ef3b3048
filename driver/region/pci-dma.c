// SPDX-License-Identifier: GPL-2.0
/*
 * Transfers by the device's DMA engine: map every page, then fill the ring and wait for it to
 * drain, as often as it takes.
 *
 * Many blocks may share a page, or a cache line, and the DMA API does not allow mappings that
 * overlap. So each page is mapped once and whole, and blocks are offsets into that mapping.
 */
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/xarray.h>

#include "driver/debug.h"
#include "driver/region/pci.h"

#define RING_SIZE 4096
#define RING_BYTES (RING_SIZE * sizeof(struct dpu_pci_descriptor))
/* Keeps descriptors short, since progress is seen only between them. */
#define MAX_ZERO_LENGTH SZ_64K
#define RESET_POLL_US 100
#define RESET_TIMEOUT_US (5 * USEC_PER_SEC)

/**
 * struct job - one transfer
 * @pci: the device
 * @direction: of the data
 * @pages: maps a page frame number to its bus address, as a value entry
 * @queued: descriptors that the device has not been told of
 */
struct job {
	struct dpu_pci *pci;
	enum dma_data_direction direction;
	struct xarray pages;
	unsigned int queued;
};

/* Takes from @dpus the first DPU and all that share its list, and returns them. */
static u64 take_sharers(const struct dpu_transfer *transfer, u64 *dpus)
{
	const struct dpu_cursor *first = &transfer->cursors[__ffs64(*dpus)];
	unsigned int dpu;
	u64 sharers = 0;

	dpu_for_each_bit(dpu, *dpus) {
		const struct dpu_cursor *list = &transfer->cursors[dpu];

		if (list->block == first->block && list->end == first->end)
			sharers |= BIT_ULL(dpu);
	}
	*dpus &= ~sharers;
	return sharers;
}

static unsigned long pfn_of(const struct dpu_block *block)
{
	return page_to_pfn(virt_to_page(block->data));
}

static void unmap_page(struct job *job, dma_addr_t address)
{
	dma_unmap_page_attrs(job->pci->region.dev, address, PAGE_SIZE, job->direction,
			     DMA_ATTR_SKIP_CPU_SYNC);
}

/* With no bounce buffer there is nothing to synchronise, and other transfers may map the page. */
static int map_page(struct job *job, unsigned long pfn)
{
	struct device *dev = job->pci->region.dev;
	dma_addr_t address;
	int err;

	address = dma_map_page_attrs(dev, pfn_to_page(pfn), 0, PAGE_SIZE, job->direction,
				     DMA_ATTR_SKIP_CPU_SYNC);
	if (dma_mapping_error(dev, address))
		return -ENOMEM;

	err = dpu_try(xa_insert(&job->pages, pfn, xa_mk_value(address), GFP_KERNEL));
	if (err)
		unmap_page(job, address);
	return err;
}

static int map_pages(struct job *job, const struct dpu_transfer *transfer)
{
	for (u64 dpus = transfer->dpus; dpus;) {
		const struct dpu_cursor *list = &transfer->cursors[__ffs64(dpus)];

		take_sharers(transfer, &dpus);
		for (const struct dpu_block *block = list->block; block < list->end; block++) {
			int err = dpu_region_checkpoint(&job->pci->region);

			if (!err && !xa_load(&job->pages, pfn_of(block)))
				err = map_page(job, pfn_of(block));
			if (err)
				return err;
		}
	}
	return 0;
}

static void unmap_pages(struct job *job)
{
	unsigned long pfn;
	void *entry;

	xa_for_each(&job->pages, pfn, entry) {
		unmap_page(job, xa_to_value(entry));
		cond_resched();
	}
	xa_destroy(&job->pages);
}

/* Hands over the queued descriptors, and waits for as long as the engine makes progress. */
static int drain(struct job *job)
{
	struct dpu_pci *pci = job->pci;
	u32 head = pci->tail - job->queued;

	if (!job->queued)
		return 0;
	job->queued = 0;
	dpu_pci_write(pci, DPU_PCI_RING_TAIL, pci->tail);

	while (head != pci->tail) {
		int err = dpu_pci_wait(pci, DPU_PCI_IRQ_DMA);
		u32 before = head;

		if (err && err != -ETIMEDOUT)
			return err;
		if (dpu_pci_read(pci, DPU_PCI_DMA_STATUS) != DPU_PCI_DMA_OK)
			return -EIO;
		head = dpu_pci_read(pci, DPU_PCI_RING_HEAD);
		if (err && head == before)
			return err;
	}
	return 0;
}

static int queue(struct job *job, const struct dpu_pci_descriptor *descriptor)
{
	struct dpu_pci *pci = job->pci;

	pci->ring[pci->tail++ % RING_SIZE] = *descriptor;
	return ++job->queued < RING_SIZE ? 0 : drain(job);
}

/* @next has its DPUs, flags and first address set. */
static int queue_list(struct job *job, const struct dpu_cursor *list,
		      struct dpu_pci_descriptor next, u32 end)
{
	int err = 0;

	for (const struct dpu_block *block = list->block; block < list->end && !err; block++) {
		dma_addr_t page = xa_to_value(xa_load(&job->pages, pfn_of(block)));

		next.host_address = page + offset_in_page(block->data);
		next.length = block->length;
		err = queue(job, &next);
		next.mram_address += next.length;
	}
	if (!(next.flags & DPU_PCI_DESC_TO_MRAM))
		return err;

	next.flags |= DPU_PCI_DESC_ZERO;
	next.host_address = 0;
	while (next.mram_address < end && !err) {
		next.length = min_t(u32, end - next.mram_address, MAX_ZERO_LENGTH);
		err = queue(job, &next);
		next.mram_address += next.length;
	}
	return err;
}

static int run(struct job *job, const struct dpu_transfer *transfer, u32 address, u32 length)
{
	for (u64 dpus = transfer->dpus; dpus;) {
		unsigned int dpu = __ffs64(dpus);
		u64 sharers = take_sharers(transfer, &dpus);
		/* Of the DPUs that read into the same memory, one is as good as all. */
		struct dpu_pci_descriptor first = {
			.dpus = transfer->to_mram ? sharers : BIT_ULL(dpu),
			.mram_address = address,
			.flags = transfer->to_mram ? DPU_PCI_DESC_TO_MRAM : 0,
		};
		int err = queue_list(job, &transfer->cursors[dpu], first, address + length);

		if (err)
			return err;
	}
	return drain(job);
}

int dpu_pci_dma_reset(struct dpu_pci *pci)
{
	u32 busy;

	dpu_pci_write(pci, DPU_PCI_DMA_RESET, 1);
	readl_poll_timeout(pci->registers + DPU_PCI_DMA_RESET, busy, busy != 1, RESET_POLL_US,
			   RESET_TIMEOUT_US);
	if (busy)
		return PCI_POSSIBLE_ERROR(busy) ? -ENODEV : -ETIMEDOUT;

	pci->tail = 0;
	dpu_pci_write(pci, DPU_PCI_RING_BASE_LOW, lower_32_bits(pci->ring_address));
	dpu_pci_write(pci, DPU_PCI_RING_BASE_HIGH, upper_32_bits(pci->ring_address));
	dpu_pci_write(pci, DPU_PCI_RING_SIZE, RING_SIZE);
	return 0;
}

/* The pages are about to be unpinned, so the engine stops, or else is cut off from the bus. */
static int abort_transfer(struct dpu_pci *pci, int cause)
{
	int err = dpu_pci_dma_reset(pci);

	if (!err)
		return cause;
	pci_clear_master(pci->pdev);
	dpu_rank_fail(pci->region.rank, "the DMA engine does not answer a reset");
	return err;
}

int dpu_pci_dma_transfer(struct dpu_region *region, struct dpu_transfer *transfer, u32 address,
			 u32 length)
{
	struct job job = {
		.pci = to_dpu_pci(region),
		.direction = transfer->to_mram ? DMA_TO_DEVICE : DMA_FROM_DEVICE,
	};
	int err;

	xa_init_flags(&job.pages, XA_FLAGS_ACCOUNT);
	err = map_pages(&job, transfer);
	if (!err) {
		err = run(&job, transfer, address, length);
		if (err)
			err = abort_transfer(job.pci, err);
	}
	unmap_pages(&job);
	return err;
}

int dpu_pci_dma_init(struct dpu_pci *pci)
{
	struct device *dev = pci->region.dev;
	int err = dpu_try(dma_set_mask_and_coherent(dev, DMA_BIT_MASK(64)));

	if (err)
		return err;
	/* Only bounce buffers limit a mapping, and they would write back whole pages. */
	if (dma_max_mapping_size(dev) != SIZE_MAX)
		return dev_err_probe(dev, -ENODEV, "DMA through bounce buffers is not supported\n");
	pci->ring =
		dpu_try_alloc(dmam_alloc_coherent(dev, RING_BYTES, &pci->ring_address, GFP_KERNEL));
	return pci->ring ? 0 : -ENOMEM;
}
