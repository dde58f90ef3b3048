// SPDX-License-Identifier: GPL-2.0
/* From the caller's lists of blocks to pinned pages: one pass to count them, and one to pin. */
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/rank/pin.h"

#define PAGES_PER_BATCH 32

/* The part of a DPU's list that is still to come, cut off at the transfer's length. */
struct walk {
	const struct dpu_rank_block *block;
	u32 blocks_left;
	u32 bytes_left;
};

static struct walk start_walk(const struct dpu_rank_transfer *request,
			      const struct dpu_rank_block *blocks, unsigned int dpu)
{
	const struct dpu_rank_block_list *list = &request->lists[dpu];

	return (struct walk){ blocks + list->first, list->count, request->length };
}

/* Skips empty blocks. */
static bool next_block(struct walk *walk, unsigned long *address, u32 *length)
{
	for (*length = 0; !*length && walk->blocks_left && walk->bytes_left; walk->blocks_left--) {
		*address = walk->block->address;
		*length = min(walk->block->length, walk->bytes_left);
		walk->bytes_left -= *length;
		walk->block++;
	}
	return *length;
}

/* The lowest DPU of the transfer that has the same list as @dpu. */
static unsigned int first_sharer(const struct dpu_rank_transfer *request, unsigned int dpu)
{
	const struct dpu_rank_block_list *list = &request->lists[dpu];
	unsigned int other;

	dpu_for_each_bit(other, request->dpus & (BIT_ULL(dpu) - 1)) {
		if (!memcmp(&request->lists[other], list, sizeof(*list)))
			return other;
	}
	return dpu;
}

static u32 pages_spanned(unsigned long address, u32 length)
{
	return DIV_ROUND_UP(offset_in_page(address) + length, PAGE_SIZE);
}

static size_t count_pieces(const struct dpu_rank_transfer *request,
			   const struct dpu_rank_block *blocks)
{
	unsigned int dpu;
	size_t count = 0;

	dpu_for_each_bit(dpu, request->dpus) {
		struct walk walk = start_walk(request, blocks, dpu);
		unsigned long address;
		u32 length;

		if (first_sharer(request, dpu) != dpu)
			continue;
		while (next_block(&walk, &address, &length))
			count += pages_spanned(address, length);
		cond_resched();
	}
	return count;
}

static int pin_block(struct dpu_pinned *pinned, unsigned long address, u32 length)
{
	unsigned int flags = pinned->transfer.to_mram ? 0 : FOLL_WRITE;
	struct page *pages[PAGES_PER_BATCH];

	if (!access_ok((void __user *)address, length))
		return -EFAULT;
	while (length) {
		int count = min_t(u32, pages_spanned(address, length), PAGES_PER_BATCH);

		cond_resched();
		if (fatal_signal_pending(current))
			return -EINTR;
		count = dpu_try(pin_user_pages_fast(address & PAGE_MASK, count, flags, pages));
		if (count == -ENOMEM || count == -EINTR)
			return count;
		if (count <= 0)
			return -EFAULT;

		for (int i = 0; i < count; i++) {
			struct dpu_block *piece = &pinned->pieces[pinned->nr_pieces++];

			piece->data = page_address(pages[i]) + offset_in_page(address);
			piece->length = min_t(u32, length, PAGE_SIZE - offset_in_page(address));
			address += piece->length;
			length -= piece->length;
		}
	}
	return 0;
}

static int pin_list(struct dpu_pinned *pinned, struct walk walk, struct dpu_cursor *cursor)
{
	unsigned long address;
	int err = 0;
	u32 length;

	cursor->block = &pinned->pieces[pinned->nr_pieces];
	while (!err && next_block(&walk, &address, &length))
		err = pin_block(pinned, address, length);
	cursor->end = &pinned->pieces[pinned->nr_pieces];
	return err;
}

struct dpu_pinned *dpu_pin(const struct dpu_rank_transfer *request,
			   const struct dpu_rank_block *blocks)
{
	size_t count = count_pieces(request, blocks);
	struct dpu_pinned *pinned;
	unsigned int dpu;

	if (count > dpu_max_pinned_bytes() / PAGE_SIZE)
		return ERR_PTR(-EMSGSIZE);
	pinned = dpu_try_alloc(kvzalloc(struct_size(pinned, pieces, count), GFP_KERNEL_ACCOUNT));
	if (!pinned)
		return ERR_PTR(-ENOMEM);
	pinned->transfer.to_mram = request->flags & DPU_RANK_TRANSFER_TO_MRAM;
	pinned->transfer.dpus = request->dpus;

	dpu_for_each_bit(dpu, request->dpus) {
		struct dpu_cursor *cursors = pinned->transfer.cursors;
		unsigned int sharer = first_sharer(request, dpu);
		int err = 0;

		if (sharer == dpu)
			err = pin_list(pinned, start_walk(request, blocks, dpu), &cursors[dpu]);
		else
			cursors[dpu] = cursors[sharer];
		if (err) {
			dpu_unpin(pinned);
			return ERR_PTR(err);
		}
	}
	return pinned;
}

/* A read that failed may have written to any of the pages, so all are marked dirty. */
void dpu_unpin(struct dpu_pinned *pinned)
{
	for (size_t i = 0; i < pinned->nr_pieces; i++) {
		struct page *page = virt_to_page(pinned->pieces[i].data);

		unpin_user_pages_dirty_lock(&page, 1, !pinned->transfer.to_mram);
		if (i % PAGES_PER_BATCH == 0)
			cond_resched();
	}
	kvfree(pinned);
}
