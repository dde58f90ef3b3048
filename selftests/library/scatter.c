// SPDX-License-Identifier: MIT
/* Scatter-gather. */
#include "selftests/library/blocks.h"

#define UNCHECKED DPU_SG_XFER_DISABLE_LENGTH_CHECK
#define OLD_WORD 0xeeeeeeeeeeeeeeeeULL

/* DPU number i has @counts[i] blocks of @length bytes, all at @data + 8 * i. */
struct even_blocks {
	u8 *data;
	u32 length;
	u32 counts[4];
};

static bool get_even_block(struct sg_block_info *out, u32 dpu, u32 index, void *args)
{
	const struct even_blocks *blocks = args;

	*out = (struct sg_block_info){ blocks->data + 8 * dpu, blocks->length };
	return index < blocks->counts[dpu];
}

static dpu_error_t push(struct dpu_set_t set, const char *name, u32 offset, size_t length,
			struct even_blocks *blocks, dpu_sg_xfer_flags_t flags)
{
	get_block_t source = { get_even_block, blocks, sizeof(*blocks) };

	return dpu_push_sg_xfer(set, DPU_XFER_TO_DPU, name, offset, length, &source, flags);
}

static struct dpu_set_t take_filled(u32 count, const char *profile)
{
	struct dpu_set_t set = take_loaded(count, profile);
	const u64 words[] = { OLD_WORD, OLD_WORD };

	assert_ok(dpu_copy_to(set, "buffer", 0, words, sizeof(words)));
	return set;
}

static u64 word_at(struct dpu_set_t set, u32 dpu, u32 offset)
{
	u64 word;

	assert_ok(dpu_copy_from_symbol(nth_dpu(set, dpu), ALL_MRAM, offset, &word, 8));
	return word;
}

LIBRARY_TEST(scatter_gather_needs_ranks_mram_and_its_profile_key)
{
	struct even_blocks blocks = { take_memory(8), 8, { 1 } };
	struct dpu_set_t set = take_loaded(1, NULL);

	assert_error(push(nth_dpu(set, 0), "buffer", 0, 8, &blocks, 0), DPU_ERR_INTERNAL);
	assert_error(push(set, "words", 0, 8, &blocks, DPU_SG_XFER_ASYNC),
		     DPU_ERR_SG_NOT_MRAM_SYMBOL);
	assert_error(push(set, "buffer", 0, 8, &blocks, 0), DPU_ERR_SG_NOT_ACTIVATED);
	assert_detail("sgXferEnable=true");
	assert_ok(push(set, "buffer", 0, 8, &blocks, DPU_SG_XFER_ASYNC));
	assert_int_equal(kept_error(set), TAGGED(18, DPU_ERR_SG_NOT_ACTIVATED));
}

LIBRARY_TEST(too_many_blocks_or_a_wrong_total_move_nothing)
{
	/* The limit defaults to the number of DPUs allocated. */
	struct dpu_set_t set = take_filled(2, "sgXferEnable=true");
	struct even_blocks blocks = { take_memory(16), 4, { 2, 3 } };

	assert_error(push(set, "buffer", 0, 8, &blocks, UNCHECKED), DPU_ERR_SG_TOO_MANY_BLOCKS);
	assert_detail("more than 2 blocks");
	blocks.counts[1] = 1;
	assert_error(push(set, "buffer", 0, 8, &blocks, 0), DPU_ERR_SG_LENGTH_MISMATCH);
	assert_detail("hold 4 bytes");
	blocks = (struct even_blocks){ blocks.data, 8, { 1, 2 } };
	assert_error(push(set, "buffer", 0, 8, &blocks, 0), DPU_ERR_SG_LENGTH_MISMATCH);
	blocks = (struct even_blocks){ NULL, 0, { 3, 0 } };
	assert_error(push(set, "buffer", 0, 8, &blocks, UNCHECKED), DPU_ERR_SG_TOO_MANY_BLOCKS);
	blocks = (struct even_blocks){ NULL, 8, { 1, 0 } };
	assert_error(push(set, "buffer", 0, 8, &blocks, UNCHECKED),
		     DPU_ERR_INVALID_MEMORY_TRANSFER);
	assert_int_equal(word_at(set, 0, 0), OLD_WORD);
}

LIBRARY_TEST(unchecked_lists_are_padded_cut_or_skipped)
{
	struct dpu_set_t set = take_filled(3, SG_PROFILE);
	struct even_blocks blocks = { (u8 *)"abc.....def.....ghi", 3, { 1, 4, 0 } };

	assert_ok(push(set, "buffer", 0, 8, &blocks, UNCHECKED));
	assert_int_equal(word_at(set, 0, 0), 0x636261);
	assert_int_equal(word_at(set, 1, 0), 0x6564666564666564);
	assert_int_equal(word_at(set, 1, 8), OLD_WORD);
	assert_int_equal(word_at(set, 2, 0), OLD_WORD);

	blocks.length = 0;
	assert_ok(push(set, "buffer", 0, 8, &blocks, UNCHECKED));
	assert_int_equal(word_at(set, 0, 0), 0x636261);
}

LIBRARY_TEST(scatter_gather_checks_alignment_and_size)
{
	struct dpu_set_t set = take_loaded(1, SG_PROFILE);
	u64 word = 77;
	struct even_blocks blocks = { (u8 *)&word, 8, { 1 } };

	assert_error(push(set, "buffer", 4, 8, &blocks, 0), DPU_ERR_INVALID_MRAM_ACCESS);
	assert_error(push(set, "buffer", 0, 12, &blocks, UNCHECKED), DPU_ERR_INVALID_MRAM_ACCESS);
	assert_error(push(set, "buffer", DPU_MRAM_SIZE, 8, &blocks, 0),
		     DPU_ERR_INVALID_SYMBOL_ACCESS);
	assert_error(push(set, "buffer", 0, 1ULL << 32, &blocks, UNCHECKED),
		     DPU_ERR_INVALID_SYMBOL_ACCESS);
	assert_ok(push(set, "buffer", BUFFER_SIZE - 8, 8, &blocks, 0));
	assert_int_equal(word_at(set, 0, BUFFER_SIZE - 8), 77);
}

LIBRARY_TEST(dpus_are_numbered_in_their_allocation_and_arguments_are_copied)
{
	struct dpu_set_t set = take_filled(2, SG_PROFILE ",dispatchOnAllRanks=true");
	struct blocker *held = block_queue(nth_rank(set, 1), DPU_OK);
	u64 words[] = { 10, 11 };
	struct even_blocks blocks = { (u8 *)words, 8, { 1, 1 } };

	assert_ok(push(nth_rank(set, 1), "buffer", 0, 8, &blocks, DPU_SG_XFER_ASYNC));
	assert_ok(push(set, "buffer", 8, 8, &blocks, DPU_SG_XFER_ASYNC));
	memset(&blocks, 0, sizeof(blocks));
	sem_post(&held->release);
	assert_int_equal(word_at(set, 0, 0), OLD_WORD);
	assert_int_equal(word_at(set, 1, 0), 11);
	assert_int_equal(word_at(set, 0, 8), 10);
	assert_int_equal(word_at(set, 1, 8), 11);
}

LIBRARY_TEST(random_blocks_agree_with_a_plain_reference)
{
	static const u32 lengths[] = { 8, 40, 32 + 2304, 9000 };
	struct dpu_set_t set = take_dpus(70, SG_PROFILE);
	u64 generator = test_seed();

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		check_random_blocks(set, lengths[i], true, &generator);
		check_random_blocks(set, lengths[i], false, &generator);
	}
}

LIBRARY_TEST(long_lists_agree_with_a_plain_reference)
{
	u64 generator = test_seed();

	check_random_blocks(take_dpus(18, SG_PROFILE), 140000, false, &generator);
}
