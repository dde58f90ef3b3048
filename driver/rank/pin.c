// SPDX-License-Identifier: GPL-2.0
/*
 * From the caller's lists of blocks to pinned pages. The pins are charged to nobody, so a transfer
 * holds few at a time: it goes in parts, each of which is one range of MRAM for all its DPUs.
 */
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

/* What is still to come of a list: all from @offset bytes into @block, up to @end. */
struct walk {
	const struct dpu_rank_block *block;
	const struct dpu_rank_block *end;
	u32 offset;
};

/**
 * struct job - one transfer
 * @request: the caller's
 * @blocks: the caller's
 * @leader: by DPU, the lowest DPU that has the same list
 * @leaders: the DPUs that are their own leaders. Only their lists are walked.
 * @pins_per_list: how many pages each of those may pin for one part
 * @walks: by DPU
 * @last_user_page: the caller's address of the page of the last piece
 * @part: the present one. Each run of its pieces that lie in the same page holds one pin of it.
 */
struct job {
	const struct dpu_rank_transfer *request;
	const struct dpu_rank_block *blocks;
	u8 leader[DPU_NR_DPUS];
	u64 leaders;
	u32 pins_per_list;
	struct walk walks[DPU_NR_DPUS];
	unsigned long last_user_page;
	struct dpu_part part;
};

/* Skips empty blocks, and takes no more than *@bytes_left. */
static bool next_span(struct walk *walk, u32 *bytes_left, struct span *span)
{
	span->length = 0;
	while (!span->length && walk->block < walk->end && *bytes_left) {
		span->address = walk->block->address + walk->offset;
		span->length = min(walk->block->length - walk->offset, *bytes_left);
		*bytes_left -= span->length;
		walk->offset += span->length;
		if (walk->offset == walk->block->length) {
			walk->block++;
			walk->offset = 0;
		}
	}
	return span->length;
}

static u32 pages_spanned(const struct span *span)
{
	return DIV_ROUND_UP(offset_in_page(span->address) + span->length, PAGE_SIZE);
}

/* How many of its next @length bytes a list has within @pins pages. */
static u32 bytes_within(struct walk walk, u32 length, u32 pins)
{
	unsigned long last_page = ULONG_MAX;
	struct span span;
	u32 left = length;

	while (next_span(&walk, &left, &span)) {
		u32 before = length - left - span.length;

		if ((span.address & PAGE_MASK) == last_page)
			pins++;
		if (!pins)
			return before;
		if (pages_spanned(&span) > pins)
			return before + pins * PAGE_SIZE - offset_in_page(span.address);
		pins -= pages_spanned(&span);
		last_page = (span.address + span.length - 1) & PAGE_MASK;
	}
	return length;
}

/* Of the next part, which is to have at most @limit bytes. */
static u32 part_length(const struct job *job, u32 limit)
{
	u32 length = limit;
	unsigned int dpu;

	dpu_for_each_bit(dpu, job->leaders) {
		length = bytes_within(job->walks[dpu], length, job->pins_per_list);
		cond_resched();
	}
	if (length == limit)
		return length;
	return round_down(length, length > DPU_RUN_SIZE ? DPU_RUN_SIZE : DPU_MRAM_ALIGN);
}

static size_t count_pieces(const struct job *job)
{
	unsigned int dpu;
	size_t count = 0;

	dpu_for_each_bit(dpu, job->leaders) {
		struct walk walk = job->walks[dpu];
		u32 left = job->part.length;
		struct span span;

		while (next_span(&walk, &left, &span))
			count += pages_spanned(&span);
		cond_resched();
	}
	return count;
}

static struct page *last_page(const struct dpu_part *part)
{
	return part->nr_pieces ? dpu_piece_page(&part->pieces[part->nr_pieces - 1]) : NULL;
}

/* Takes from the start of @span what lies in @page. */
static void add_piece(struct job *job, struct page *page, struct span *span)
{
	struct dpu_block *piece = &job->part.pieces[job->part.nr_pieces++];
	u32 offset = offset_in_page(span->address);

	piece->data = page_address(page) + offset;
	piece->length = min_t(u32, span->length, PAGE_SIZE - offset);
	job->last_user_page = span->address & PAGE_MASK;
	span->address += piece->length;
	span->length -= piece->length;
}

static int pin_batch(struct job *job, struct span *span)
{
	unsigned int flags = job->part.transfer.to_mram ? 0 : FOLL_WRITE;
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
		if (pages[i] == last_page(&job->part))
			unpin_user_page(pages[i]);
		add_piece(job, pages[i], span);
	}
	return err;
}

static int pin_span(struct job *job, struct span span)
{
	int err = 0;

	if (!access_ok((void __user *)span.address, span.length))
		return -EFAULT;
	if (job->part.nr_pieces && (span.address & PAGE_MASK) == job->last_user_page)
		add_piece(job, last_page(&job->part), &span);
	while (span.length && !err) {
		cond_resched();
		err = fatal_signal_pending(current) ? -EINTR : pin_batch(job, &span);
	}
	return err;
}

static int pin_part(struct job *job)
{
	struct dpu_part *part = &job->part;
	struct dpu_cursor *cursors = part->transfer.cursors;
	unsigned int dpu;
	int err = 0;

	dpu_for_each_bit(dpu, job->leaders) {
		u32 left = part->length;
		struct span span;

		cursors[dpu] = (struct dpu_cursor){ .block = &part->pieces[part->nr_pieces] };
		while (!err && next_span(&job->walks[dpu], &left, &span))
			err = pin_span(job, span);
		cursors[dpu].end = &part->pieces[part->nr_pieces];
	}
	dpu_for_each_bit(dpu, job->request->dpus & ~job->leaders)
		cursors[dpu] = cursors[job->leader[dpu]];
	return err;
}

static void unpin_part(struct dpu_part *part, bool dirty)
{
	struct page *pages[PAGES_PER_BATCH], *previous = NULL;
	unsigned int count = 0;

	for (size_t i = 0; i < part->nr_pieces; i++) {
		struct page *page = dpu_piece_page(&part->pieces[i]);

		if (page != previous)
			pages[count++] = page;
		previous = page;
		if (count == PAGES_PER_BATCH || i + 1 == part->nr_pieces) {
			unpin_user_pages_dirty_lock(pages, count, dirty);
			count = 0;
			cond_resched();
		}
	}
	part->nr_pieces = 0;
}

static int run_part(struct job *job, dpu_move_fn *move, void *context)
{
	struct dpu_part *part = &job->part;
	int err;

	part->pieces = dpu_try_alloc(
		kvmalloc_array(count_pieces(job), sizeof(*part->pieces), GFP_KERNEL_ACCOUNT));
	if (!part->pieces)
		return -ENOMEM;
	err = pin_part(job);
	if (!err && move)
		err = move(context, part);
	/* A read that failed may have written to any of the pages too. */
	unpin_part(part, move && !part->transfer.to_mram);
	kvfree(part->pieces);
	return err;
}

static void start_walks(struct job *job)
{
	unsigned int dpu;

	dpu_for_each_bit(dpu, job->leaders) {
		const struct dpu_rank_block_list *list = &job->request->lists[dpu];
		const struct dpu_rank_block *first = job->blocks + list->first;

		job->walks[dpu] = (struct walk){ .block = first, .end = first + list->count };
	}
}

/* With no @move, it only finds out whether every page can be pinned. */
static int run_parts(struct job *job, dpu_move_fn *move, void *context)
{
	u32 end = job->request->mram_address + job->request->length, limit = DPU_MRAM_SIZE;
	struct dpu_part *part = &job->part;
	int err = 0;

	start_walks(job);
	for (part->address = job->request->mram_address; part->address < end && !err;
	     part->address += part->length) {
		part->length = part_length(job, min(limit, end - part->address));
		err = run_part(job, move, context);
		/* Looking further ahead each time would take quadratic time on uneven lists. */
		limit = 2 * part->length;
	}
	return err;
}

static void find_leaders(struct job *job)
{
	const struct dpu_rank_block_list *lists = job->request->lists;
	unsigned int dpu, other;

	dpu_for_each_bit(dpu, job->request->dpus) {
		job->leader[dpu] = dpu;
		dpu_for_each_bit(other, job->leaders) {
			if (!memcmp(&lists[other], &lists[dpu], sizeof(*lists)))
				job->leader[dpu] = other;
		}
		job->leaders |= BIT_ULL(job->leader[dpu]);
	}
}

int dpu_move_in_parts(const struct dpu_rank_transfer *request, const struct dpu_rank_block *blocks,
		      dpu_move_fn *move, void *context)
{
	struct job *job __free(kfree) = dpu_try_alloc(kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT));
	u32 pins = dpu_max_pinned_bytes() / PAGE_SIZE;
	int err = 0;

	if (!job)
		return -ENOMEM;
	job->request = request;
	job->blocks = blocks;
	job->part.transfer.to_mram = request->flags & DPU_RANK_TRANSFER_TO_MRAM;
	job->part.transfer.dpus = request->dpus;
	find_leaders(job);
	/* A part is at least a word, each byte of which may be in another page. */
	job->pins_per_list = max_t(u32, pins / hweight64(job->leaders), DPU_MRAM_ALIGN);

	start_walks(job);
	if (part_length(job, request->length) < request->length)
		err = run_parts(job, NULL, NULL);
	return err ?: run_parts(job, move, context);
}
