// SPDX-License-Identifier: GPL-2.0
/* From the caller's lists of blocks to pinned pages: one pass to count them, and one to pin. */
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/rank/pin.h"

#define PAGES_PER_BATCH 32
/* A pin counts as 1024 references, so lists that name a page over and over could overflow it. */
#define MAX_PAGE_REFERENCES (INT_MAX / 2)

struct span {
	unsigned long address;
	u32 length;
};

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
static bool next_span(struct walk *walk, struct span *span)
{
	span->length = 0;
	while (!span->length && walk->blocks_left && walk->bytes_left) {
		span->address = walk->block->address;
		span->length = min(walk->block->length, walk->bytes_left);
		walk->bytes_left -= span->length;
		walk->blocks_left--;
		walk->block++;
	}
	return span->length;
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

static u32 pages_spanned(const struct span *span)
{
	return DIV_ROUND_UP(offset_in_page(span->address) + span->length, PAGE_SIZE);
}

static size_t count_pieces(const struct dpu_rank_transfer *request,
			   const struct dpu_rank_block *blocks)
{
	unsigned int dpu;
	size_t count = 0;

	dpu_for_each_bit(dpu, request->dpus) {
		struct walk walk = start_walk(request, blocks, dpu);
		struct span span;

		if (first_sharer(request, dpu) != dpu)
			continue;
		while (next_span(&walk, &span))
			count += pages_spanned(&span);
		cond_resched();
	}
	return count;
}

static struct page *page_of_piece(const struct dpu_pinned *pinned, size_t index)
{
	return virt_to_page(pinned->pieces[index].data);
}

static struct page *last_page(const struct dpu_pinned *pinned)
{
	return pinned->nr_pieces ? page_of_piece(pinned, pinned->nr_pieces - 1) : NULL;
}

/* Takes from the start of @span what lies in @page. */
static void add_piece(struct dpu_pinned *pinned, struct page *page, struct span *span)
{
	struct dpu_block *piece = &pinned->pieces[pinned->nr_pieces++];
	u32 offset = offset_in_page(span->address);

	piece->data = page_address(page) + offset;
	piece->length = min_t(u32, span->length, PAGE_SIZE - offset);
	pinned->last_user_page = span->address & PAGE_MASK;
	span->address += piece->length;
	span->length -= piece->length;
}

static int pin_batch(struct dpu_pinned *pinned, struct span *span)
{
	unsigned int flags = pinned->transfer.to_mram ? 0 : FOLL_WRITE;
	int count = min_t(u32, pages_spanned(span), PAGES_PER_BATCH);
	struct page *pages[PAGES_PER_BATCH];
	int err = 0;

	count = dpu_try(pin_user_pages_fast(span->address & PAGE_MASK, count, flags, pages));
	if (count == -ENOMEM || count == -EINTR)
		return count;
	if (count <= 0)
		return -EFAULT;

	for (int i = 0; i < count; i++) {
		if (page_count(pages[i]) > MAX_PAGE_REFERENCES)
			err = -ENOMEM;
		if (pages[i] == last_page(pinned))
			unpin_user_page(pages[i]);
		add_piece(pinned, pages[i], span);
	}
	return err;
}

static int pin_span(struct dpu_pinned *pinned, struct span span)
{
	int err = 0;

	if (!access_ok((void __user *)span.address, span.length))
		return -EFAULT;
	if (pinned->nr_pieces && (span.address & PAGE_MASK) == pinned->last_user_page)
		add_piece(pinned, last_page(pinned), &span);
	while (span.length && !err) {
		cond_resched();
		err = fatal_signal_pending(current) ? -EINTR : pin_batch(pinned, &span);
	}
	return err;
}

static int pin_list(struct dpu_pinned *pinned, struct walk walk, struct dpu_cursor *cursor)
{
	struct span span;
	int err = 0;

	cursor->block = &pinned->pieces[pinned->nr_pieces];
	while (!err && next_span(&walk, &span))
		err = pin_span(pinned, span);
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
		struct page *page = page_of_piece(pinned, i);

		if (i == 0 || page != page_of_piece(pinned, i - 1))
			unpin_user_pages_dirty_lock(&page, 1, !pinned->transfer.to_mram);
		if (i % PAGES_PER_BATCH == 0)
			cond_resched();
	}
	kvfree(pinned);
}
