// SPDX-License-Identifier: MIT
/*
 * Which thread may touch which word of WRAM while it is ahead. The one rule is that a thread that
 * is ahead keeps its claims. What a word becomes after that is a guess, and affects only speed.
 */
#include "model/core/ahead.h"

#define EACH_BYTE 0x0101010101010101ULL
/* Threads that read a contended word this often with no write between are waiting for it. */
#define POLLS_OF_A_WAIT 32

static u8 holder_of(u8 claim)
{
	return (claim - DPU_CLAIM_OF_THREAD) / 2;
}

bool dpu_try_claim(struct dpu_ahead *ahead, u8 thread, u32 word, bool writes)
{
	u8 *claim = &ahead->claims[word];

	if (*claim == DPU_CLAIM_CONTENDED)
		return false;
	if (*claim == DPU_CLAIM_SHARED)
		return !writes;
	if (*claim == dpu_write_claim(thread))
		return true;
	if (*claim != DPU_CLAIM_NONE && holder_of(*claim) != thread) {
		if (!writes && *claim == dpu_read_claim(holder_of(*claim))) {
			*claim = DPU_CLAIM_SHARED;
			return true;
		}
		if (dpu_is_ahead(ahead, holder_of(*claim)))
			return false;
	}
	*claim = writes ? dpu_write_claim(thread) : dpu_read_claim(thread);
	return true;
}

/* If that takes a rewind, the word gets the claim @after_rewind. */
static void prepare_word(struct dpu_ahead *ahead, u8 thread, u32 word, bool writes, u8 after_rewind)
{
	u8 *claim = &ahead->claims[word];
	bool rewound;

	if (*claim == DPU_CLAIM_CONTENDED) {
		u8 *polls = &ahead->polls[word % ARRAY_SIZE(ahead->polls)];

		*polls = writes ? 0 : *polls + 1;
		if (*polls == POLLS_OF_A_WAIT) {
			*claim = DPU_CLAIM_SHARED;
			*polls = 0;
		}
		return;
	}
	if (dpu_try_claim(ahead, thread, word, writes))
		return;
	if (*claim == DPU_CLAIM_SHARED)
		rewound = dpu_rewind_all(ahead);
	else
		rewound = dpu_rewind(ahead, holder_of(*claim));
	*claim = rewound ? after_rewind : dpu_write_claim(thread);
}

void dpu_prepare_access(struct dpu_ahead *ahead, u8 thread, u32 address, u32 size, bool writes)
{
	u32 word = address / DPU_WORD_SIZE;
	u32 end = min_t(u32, word + DIV_ROUND_UP(size, DPU_WORD_SIZE), ahead->nr_words);

	for (; word < end; word++)
		prepare_word(ahead, thread, word, writes,
			     writes ? DPU_CLAIM_CONTENDED : DPU_CLAIM_SHARED);
}

/* Whether a thread can use the eight words from @word with no change to their claims. */
static bool holds_eight(const struct dpu_ahead *ahead, u8 thread, u32 word, bool writes)
{
	u64 claims;

	memcpy(&claims, &ahead->claims[word], sizeof(claims));
	return (claims | EACH_BYTE) == dpu_write_claim(thread) * EACH_BYTE ||
	       (!writes && claims == DPU_CLAIM_SHARED * EACH_BYTE);
}

/* One thread often fetches a block for all to read, so a DMA leaves no more than a read claim. */
void dpu_prepare_dma(struct dpu_ahead *ahead, u8 thread, u32 address, u32 size, bool writes)
{
	u32 word = address / DPU_WORD_SIZE;
	u32 end = min_t(u32, word + size / DPU_WORD_SIZE, ahead->nr_words);

	while (word + 8 <= end && holds_eight(ahead, thread, word, writes))
		word += 8;
	for (; word < end; word++) {
		u8 *claim = &ahead->claims[word];

		if ((*claim | 1) == dpu_write_claim(thread))
			continue;
		prepare_word(ahead, thread, word, writes, dpu_write_claim(thread));
		if (*claim == dpu_write_claim(thread))
			*claim = dpu_read_claim(thread);
	}
}
