// SPDX-License-Identifier: GPL-2.0
/*
 * Transfers by the device's DMA engine: map every page, then fill the ring and wait for it to
 * drain, as often as it takes.
 *
 * Many blocks may share a page, or a cache line, and the DMA API does not allow mappings that
 * overlap. So the scatterlist has each page once and whole, and blocks are offsets into it.
 */
#include <linux/bsearch.h>
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "driver/debug.h"
#include "driver/region/pci.h"

#define RING_SIZE 4096
#define RING_BYTES (RING_SIZE * sizeof(struct dpu_pci_descriptor))
/* Keeps descriptors short, since progress is seen only between them. */
#define MAX_ZERO_LENGTH SZ_64K
#define RESET_POLL_US 100
#define RESET_TIMEOUT_US (5 * USEC_PER_SEC)

/**
 * struct job - one part of a transfer
 * @pci: the device
 * @direction: of the data
 * @pages: sorted
 * @nr_pages: how many
 * @table: of @pages
 * @addresses: where @table has put each of @pages on the bus
 * @queued: descriptors that the device has not been told of
 */
struct job {
	struct dpu_pci *pci;
	enum dma_data_direction direction;
	struct page **pages;
	size_t nr_pages;
	struct sg_table table;
	dma_addr_t *addresses;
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

static int by_frame(const void *a, const void *b)
{
	unsigned long first = page_to_pfn(*(struct page *const *)a);
	unsigned long second = page_to_pfn(*(struct page *const *)b);

	return first < second ? -1 : first > second;
}

static void drop_repeats(struct job *job)
{
	size_t count = job->nr_pages;

	job->nr_pages = 1;
	for (size_t i = 1; i < count; i++) {
		if (job->pages[i] != job->pages[job->nr_pages - 1])
			job->pages[job->nr_pages++] = job->pages[i];
	}
}

static int list_pages(struct job *job, const struct dpu_part *part)
{
	job->pages = dpu_try_alloc(
		kvmalloc_array(part->nr_pieces, sizeof(*job->pages), GFP_KERNEL_ACCOUNT));
	if (!job->pages)
		return -ENOMEM;
	for (; job->nr_pages < part->nr_pieces; job->nr_pages++)
		job->pages[job->nr_pages] = dpu_piece_page(&part->pieces[job->nr_pages]);
	/* The first pass leaves one page for each pin, which bounds the time of the sort. */
	drop_repeats(job);
	sort(job->pages, job->nr_pages, sizeof(*job->pages), by_frame, NULL);
	drop_repeats(job);

	job->addresses = dpu_try_alloc(
		kvmalloc_array(job->nr_pages, sizeof(*job->addresses), GFP_KERNEL_ACCOUNT));
	return job->addresses ? 0 : -ENOMEM;
}

/* With no bounce buffer there is nothing to synchronise, and other transfers may map the pages. */
static int map_pages(struct job *job)
{
	struct sg_dma_page_iter page;
	size_t count = 0;
	int err;

	err = dpu_try(sg_alloc_table_from_pages(&job->table, job->pages, job->nr_pages, 0,
						job->nr_pages * PAGE_SIZE, GFP_KERNEL));
	if (err)
		return err;
	if (dpu_try(dma_map_sgtable(job->pci->region.dev, &job->table, job->direction,
				    DMA_ATTR_SKIP_CPU_SYNC))) {
		sg_free_table(&job->table);
		return -ENOMEM;
	}
	for_each_sgtable_dma_page(&job->table, &page, 0)
		job->addresses[count++] = sg_page_iter_dma_address(&page);
	return 0;
}

static void unmap_pages(struct job *job)
{
	dma_unmap_sgtable(job->pci->region.dev, &job->table, job->direction,
			  DMA_ATTR_SKIP_CPU_SYNC);
	sg_free_table(&job->table);
}

static dma_addr_t bus_address(const struct job *job, const struct dpu_block *piece)
{
	struct page *page = dpu_piece_page(piece);
	struct page **found = bsearch(&page, job->pages, job->nr_pages, sizeof(page), by_frame);

	return job->addresses[found - job->pages] + offset_in_page(piece->data);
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
		next.host_address = bus_address(job, block);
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

static int run(struct job *job, const struct dpu_part *part)
{
	const struct dpu_transfer *transfer = &part->transfer;
	u32 end = part->address + part->length;

	for (u64 dpus = transfer->dpus; dpus;) {
		unsigned int dpu = __ffs64(dpus);
		u64 sharers = take_sharers(transfer, &dpus);
		/* Of the DPUs that read into the same memory, one is as good as all. */
		struct dpu_pci_descriptor first = {
			.dpus = transfer->to_mram ? sharers : BIT_ULL(dpu),
			.mram_address = part->address,
			.flags = transfer->to_mram ? DPU_PCI_DESC_TO_MRAM : 0,
		};
		int err = queue_list(job, &transfer->cursors[dpu], first, end);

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

static int run_or_abort(struct job *job, const struct dpu_part *part)
{
	int err = run(job, part);

	return err ? abort_transfer(job->pci, err) : 0;
}

int dpu_pci_dma_transfer(struct dpu_region *region, struct dpu_part *part)
{
	struct job job = {
		.pci = to_dpu_pci(region),
		.direction = part->transfer.to_mram ? DMA_TO_DEVICE : DMA_FROM_DEVICE,
	};
	int err;

	/* Lists that have ended leave only zeros to write. */
	if (!part->nr_pieces)
		return run_or_abort(&job, part);

	err = list_pages(&job, part) ?: map_pages(&job);
	if (!err) {
		err = run_or_abort(&job, part);
		unmap_pages(&job);
	}
	kvfree(job.addresses);
	kvfree(job.pages);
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
	dma_set_max_seg_size(dev, UINT_MAX);
	pci->ring =
		dpu_try_alloc(dmam_alloc_coherent(dev, RING_BYTES, &pci->ring_address, GFP_KERNEL));
	return pci->ring ? 0 : -ENOMEM;
}
