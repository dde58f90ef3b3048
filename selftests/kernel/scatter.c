// SPDX-License-Identifier: GPL-2.0
/* Scatter-gather by ioctl, against a reference that moves one block after another. */
#include "selftests/kernel/fixture.h"

#define MAX_BLOCKS 80000
#define ARENA_SIZE (4 * MIB)

/* A transfer whose blocks are cut from @arena, in order, and never overlap. */
struct layout {
	struct dpu_rank_transfer request;
	struct dpu_rank_block blocks[MAX_BLOCKS];
	u8 *arena;
	size_t used;
};

static struct layout *new_layout(u64 dpus, u32 address, u32 length)
{
	struct layout *layout = allocate(sizeof(*layout));

	layout->request = (struct dpu_rank_transfer){
		.size = sizeof(layout->request),
		.mram_address = address,
		.length = length,
		.dpus = dpus,
		.blocks = to_u64(layout->blocks),
	};
	layout->arena = allocate(ARENA_SIZE);
	return layout;
}

/* All the blocks of one DPU are added before those of the next. */
static void add_block(struct layout *layout, unsigned int dpu, u32 gap, u32 length)
{
	struct dpu_rank_block_list *list = &layout->request.lists[dpu];

	if (layout->used + gap + length > ARENA_SIZE || layout->request.nr_blocks == MAX_BLOCKS)
		die("the layout is too large");
	if (!list->count++)
		list->first = layout->request.nr_blocks;
	layout->blocks[layout->request.nr_blocks++] = (struct dpu_rank_block){
		.address = to_u64(layout->arena + layout->used + gap),
		.length = length,
	};
	layout->used += gap + length;
}

/* @arena is an image of the layout's, and @mram has each DPU's range in turn. */
static void reference(const struct layout *layout, enum direction direction, u8 *arena, u8 *mram)
{
	const struct dpu_rank_transfer *request = &layout->request;
	size_t dpu;

	dpu_for_each_bit(dpu, request->dpus) {
		const struct dpu_rank_block *block = &layout->blocks[request->lists[dpu].first];
		u8 *at = mram + dpu * request->length, *end = at + request->length;

		for (u32 i = 0; i < request->lists[dpu].count; i++, block++) {
			u8 *host = arena + (block->address - to_u64(layout->arena));
			size_t size = min_t(size_t, block->length, end - at);

			if (direction == TO_MRAM)
				memcpy(at, host, size);
			else
				memcpy(host, at, size);
			at += size;
		}
		if (direction == TO_MRAM)
			memset(at, 0, end - at);
	}
}

/* The mode's own path sets up and inspects MRAM, for the DPUs that take no part as well. */
static void check(struct __test_metadata *_metadata, struct rank *rank, struct layout *layout,
		  enum direction direction)
{
	struct dpu_rank_transfer *request = &layout->request;
	u32 address = request->mram_address, length = request->length;
	size_t arena_size = layout->used + 64;
	u8 *mram = allocate_pattern(DPU_NR_DPUS * length, address + direction);
	u8 *arena = allocate_pattern(arena_size, ~address), *found = allocate(DPU_NR_DPUS * length);

	memcpy(layout->arena, arena, arena_size);
	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, address, mram, length));
	request->flags = direction;
	ASSERT_EQ(0, call(rank->fd, DPU_RANK_TRANSFER, request));
	reference(layout, direction, arena, mram);

	ASSERT_EQ(0, rank_copy(rank, FROM_MRAM, rank->dpus, address, found, length));
	ASSERT_EQ_LOG(0U, differing_dpus(rank->dpus, mram, found, length),
		      "direction %d, %#x bytes at %#x", direction, length, address);
	ASSERT_EQ_LOG(0, memcmp(arena, layout->arena, arena_size), "direction %d, %#x bytes at %#x",
		      direction, length, address);
}

static void check_both_ways(struct __test_metadata *_metadata, struct rank *rank,
			    struct layout *layout)
{
	check(_metadata, rank, layout, TO_MRAM);
	check(_metadata, rank, layout, FROM_MRAM);
}

TEST_F(in_mode, a_header_of_32_bytes_precedes_a_body_of_2304)
{
	struct layout *layout = new_layout(self->rank.dpus, 0x1800, 32 + 2304);
	unsigned int dpu;

	dpu_for_each_bit(dpu, self->rank.dpus) {
		add_block(layout, dpu, 8, 32);
		add_block(layout, dpu, 24, 2304);
	}
	check_both_ways(_metadata, &self->rank, layout);
}

TEST_F(opened, blocks_of_one_byte_outnumber_any_ring)
{
	struct layout *layout = new_layout(self->rank.dpus, 0x1e00, 1104);
	unsigned int dpu;

	dpu_for_each_bit(dpu, self->rank.dpus)
		for (u32 i = 0; i < layout->request.length; i++)
			add_block(layout, dpu, 1, 1);
	ASSERT_LT(65536U, layout->request.nr_blocks);
	check_both_ways(_metadata, &self->rank, layout);
}

TEST_F(opened, blocks_cross_pages_at_any_alignment)
{
	struct layout *layout = new_layout(self->rank.dpus, 0x3000, 2 * PAGE + 16);
	unsigned int dpu;

	dpu_for_each_bit(dpu, self->rank.dpus) {
		add_block(layout, dpu, (PAGE - 1 - dpu % 9 - layout->used) % PAGE, 11);
		add_block(layout, dpu, dpu, 2 * PAGE + 5);
	}
	check_both_ways(_metadata, &self->rank, layout);
}

TEST_F(opened, empty_blocks_are_passed_over_wherever_they_point)
{
	struct layout *layout = new_layout(self->rank.dpus, 8, 24);
	unsigned int dpu;

	dpu_for_each_bit(dpu, self->rank.dpus) {
		for (u32 i = 0; i < 7; i++) {
			add_block(layout, dpu, 3, i % 3 == 2 ? 12 : 0);
			if (i % 3 == 1)
				layout->blocks[layout->request.nr_blocks - 1].address = dpu;
		}
	}
	check_both_ways(_metadata, &self->rank, layout);
}

TEST_F(opened, short_totals_end_in_zeros_and_long_ones_are_cut)
{
	struct layout *layout = new_layout(self->rank.dpus, 0x7ff0, 96);
	unsigned int dpu;

	dpu_for_each_bit(dpu, self->rank.dpus) {
		add_block(layout, dpu, 1, 60);
		add_block(layout, dpu, 1, dpu);
		add_block(layout, dpu, 1, dpu % 2 * 9);
	}
	check_both_ways(_metadata, &self->rank, layout);
}

TEST_F(opened, what_lies_beyond_the_length_is_not_even_pinned)
{
	struct layout *layout = new_layout(BIT_ULL(63), 0, 8);

	add_block(layout, 63, 0, 8);
	add_block(layout, 63, 0, 8);
	layout->blocks[0].length = U32_MAX;
	layout->blocks[1].address = to_u64(BAD_POINTER);
	check_both_ways(_metadata, &self->rank, layout);
}

TEST_F(opened, dpus_with_no_block_get_zeros)
{
	struct layout *layout = new_layout(self->rank.dpus, 0x40, 136);
	unsigned int dpu;

	check_both_ways(_metadata, &self->rank, layout);
	dpu_for_each_bit(dpu, self->rank.dpus & 0x8040201008040201)
		add_block(layout, dpu, 5, 136);
	check_both_ways(_metadata, &self->rank, layout);
}

TEST_F(opened, a_list_that_dpus_share_is_pinned_once)
{
	struct layout *layout = new_layout(self->rank.dpus, 0x2000, 2 * PAGE);
	s64 pinned;

	add_block(layout, 0, 0, PAGE);
	add_block(layout, 0, PAGE, PAGE - 3);
	for (int dpu = 1; dpu < DPU_NR_DPUS; dpu++)
		layout->request.lists[dpu] = layout->request.lists[0];
	check(_metadata, &self->rank, layout, TO_MRAM);

	pinned = pages_ever_pinned();
	ASSERT_EQ(0, call(self->rank.fd, DPU_RANK_TRANSFER, &layout->request));
	EXPECT_EQ(pinned + 2, pages_ever_pinned());
}

TEST_F(opened, neighbouring_blocks_in_a_page_share_a_pin)
{
	struct layout *layout = new_layout(BIT_ULL(63), 0, 1024);
	s64 pinned = pages_ever_pinned();

	for (int i = 0; i < 1024; i++)
		add_block(layout, 63, 7, 1);
	ASSERT_EQ(0, call(self->rank.fd, DPU_RANK_TRANSFER, &layout->request));
	EXPECT_EQ(pinned + 2, pages_ever_pinned());
}

TEST_F(opened, lists_may_overlap_in_part)
{
	struct layout *layout = new_layout(self->rank.dpus, 0x100, 104);

	for (int i = 0; i < 16; i++)
		add_block(layout, 0, i, 7 + 5 * i);
	for (u32 dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		layout->request.lists[dpu] = (struct dpu_rank_block_list){ dpu % 8, dpu / 8 };
	check(_metadata, &self->rank, layout, TO_MRAM);
}

static void add_random_blocks(struct layout *layout, unsigned int dpu, unsigned short random[3])
{
	static const u32 scales[] = { 2, 9, 70, 700, 5000 };
	u32 length = layout->request.length, scale = scales[random_below(random, 5)];
	/* Half of the totals are exact; the others fall short or run over. */
	u32 left = random_below(random, 2) ? length : random_below(random, length * 3 / 2);

	for (int blocks = 0; left; blocks++) {
		u32 size = blocks < 24 ? min_t(u32, random_below(random, scale), left) : left;

		add_block(layout, dpu, random_below(random, 3) * random_below(random, 40), size);
		left -= size;
	}
}

TEST_F(in_mode, random_lists_agree_with_the_reference)
{
	unsigned short random[3] = { variant->mode };

	for (int round = 0; round < 12; round++) {
		u32 length = 8 + 8 * random_below(random, round % 4 ? 80 : 1200);
		u32 address = 8 * random_below(random, (DPU_MRAM_SIZE - length) / 8);
		u64 dpus = self->rank.dpus & (round % 3 ? random_below(random, U64_MAX) : U64_MAX);
		struct layout *layout = new_layout(dpus, address, length);
		unsigned int dpu;

		dpu_for_each_bit(dpu, dpus)
			add_random_blocks(layout, dpu, random);
		check_both_ways(_metadata, &self->rank, layout);
	}
}

/* With 64 lists and 1 MiB, a part has four pages of each. */
TEST_F(opened, uneven_lists_go_in_parts_that_agree_with_the_reference)
{
	struct layout *layout = new_layout(self->rank.dpus, 0x1f08, 6 * PAGE + 24);
	unsigned short random[3] = { promised("SEED") };
	unsigned int dpu;

	change_setting(PARAMETERS "max_pinned_mib", "1");
	/* Each of these bytes has a page of its own, so the first parts are as short as can be. */
	for (int i = 0; i < 43; i++)
		add_block(layout, 0, PAGE, 1);
	dpu_for_each_bit(dpu, self->rank.dpus)
		add_random_blocks(layout, dpu, random);
	check_both_ways(_metadata, &self->rank, layout);
}

TEST_HARNESS_MAIN
