// SPDX-License-Identifier: MIT
#include "selftests/library/blocks.h"

#define MAX_GAP 8
#define MAX_EXCESS 100

/* One DPU's blocks, which lie in @memory with gaps between them. */
struct list {
	u32 count;
	struct sg_block_info blocks[MAX_BLOCKS];
	u8 *memory;
};

static u32 memory_size(u32 length)
{
	return length + MAX_EXCESS + MAX_BLOCKS * MAX_GAP;
}

static u32 random_block_length(u32 shape, u32 index, u32 left, u64 *generator)
{
	switch (shape) {
	case 0:
		return index ? 2304 : 32;
	case 1:
		return 1;
	case 2:
		return random_below(generator, 3) ? random_below(generator, 70) : 0;
	default:
		return random_below(generator, left + 1);
	}
}

static void make_list(struct list *list, u32 shape, u32 total, u64 *generator)
{
	u8 *next = list->memory;

	for (list->count = 0; total; list->count++) {
		u32 length = random_block_length(shape, list->count, total, generator);

		if (length > total || list->count == MAX_BLOCKS - 1)
			length = total;
		next += random_below(generator, MAX_GAP);
		list->blocks[list->count] = (struct sg_block_info){ length ? next : NULL, length };
		next += length;
		total -= length;
	}
}

static struct list *make_lists(u32 nr_dpus, u32 length, bool exact, u64 *generator)
{
	struct list *lists = take_memory(nr_dpus * sizeof(*lists));

	for (u32 i = 0; i < nr_dpus; i++) {
		const u32 totals[] = { length, 0, random_below(generator, length),
				       length + random_below(generator, MAX_EXCESS) };

		lists[i].memory = random_bytes(generator, memory_size(length));
		make_list(&lists[i], i % 4, totals[exact ? 0 : random_below(generator, 4)],
			  generator);
	}
	return lists;
}

static bool get_block(struct sg_block_info *out, u32 dpu, u32 index, void *args)
{
	const struct list *list = *(struct list **)args + dpu;

	if (index < list->count)
		*out = list->blocks[index];
	return index < list->count;
}

/* The reference, a byte at a time. @host stands for @list->memory. */
static void copy_bytes(const struct list *list, u8 *host, u8 *mram, u32 length,
		       dpu_xfer_t direction)
{
	u32 done = 0;

	if (direction == DPU_XFER_TO_DPU && list->count)
		memset(mram, 0, length);
	for (u32 i = 0; i < list->count; i++) {
		for (u32 byte = 0; byte < list->blocks[i].length && done < length; byte++, done++) {
			u8 *place = host + (list->blocks[i].addr - list->memory) + byte;

			if (direction == DPU_XFER_TO_DPU)
				mram[done] = *place;
			else
				*place = mram[done];
		}
	}
}

static void push_lists(struct dpu_set_t set, dpu_xfer_t direction, u32 offset, u32 length,
		       struct list *lists, bool exact)
{
	get_block_t source = { get_block, &lists, sizeof(lists) };

	assert_ok(dpu_push_sg_xfer_symbol(set, direction, ALL_MRAM, offset, length, &source,
					  exact ? 0 : DPU_SG_XFER_DISABLE_LENGTH_CHECK));
}

void check_random_blocks(struct dpu_set_t set, u32 length, bool exact, u64 *generator)
{
	/* A word on either side shows a stray write. */
	u32 nr_dpus = count_dpus(set), span = length + 16, size = memory_size(length);
	u32 offset = 8 * random_below(generator, 4096);
	u8 *mram = random_bytes(generator, nr_dpus * span), *found = take_memory(nr_dpus * span);
	struct list *lists = make_lists(nr_dpus, length, exact, generator);
	u8 *host = take_memory(nr_dpus * size);

	assert_ok(push_all(set, DPU_XFER_TO_DPU, ALL_MRAM, offset, mram, span));
	push_lists(set, DPU_XFER_TO_DPU, offset + 8, length, lists, exact);
	for (u32 i = 0; i < nr_dpus; i++)
		copy_bytes(&lists[i], lists[i].memory, mram + i * span + 8, length,
			   DPU_XFER_TO_DPU);
	assert_ok(push_all(set, DPU_XFER_FROM_DPU, ALL_MRAM, offset, found, span));
	assert_int_equal(memcmp(found, mram, nr_dpus * span), 0);

	lists = make_lists(nr_dpus, length, exact, generator);
	for (u32 i = 0; i < nr_dpus; i++) {
		memcpy(host + i * size, lists[i].memory, size);
		copy_bytes(&lists[i], host + i * size, mram + i * span + 8, length,
			   DPU_XFER_FROM_DPU);
	}
	push_lists(set, DPU_XFER_FROM_DPU, offset + 8, length, lists, exact);
	for (u32 i = 0; i < nr_dpus; i++)
		assert_int_equal(memcmp(lists[i].memory, host + i * size, size), 0);
}
