// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "common/mcu.h"

#define WORD_PAYLOAD 6
#define WORD_ACK 7
#define SIZE_SHIFT 52
#define ID_SHIFT 48
#define ACK_PAYLOAD 0xdead00

/* CI 0 carries the highest nibble of the id. */
static unsigned int id_position(unsigned int ci)
{
	return 4 * (DPU_NR_CIS - 1 - ci);
}

/* The size field of word @ci in a chunk of @size bytes. */
static unsigned int word_size(u8 size, unsigned int ci)
{
	if (size == DPU_MCU_ACK)
		return WORD_ACK;
	return size > ci * WORD_PAYLOAD ? min_t(u32, size - ci * WORD_PAYLOAD, WORD_PAYLOAD) : 0;
}

void dpu_mcu_pack(const struct dpu_mcu_chunk *chunk, u64 words[DPU_NR_CIS])
{
	/* The vendor's driver acknowledges with only the lowest nibble of the id, and so do we. */
	u32 id = chunk->size == DPU_MCU_ACK ? chunk->id << id_position(0) : chunk->id;

	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		u64 size = word_size(chunk->size, ci), payload = 0;

		if (size == WORD_ACK)
			payload = ACK_PAYLOAD | ci;
		else
			memcpy(&payload, chunk->data + ci * WORD_PAYLOAD, size);
		words[ci] = DPU_CI_NOP | (chunk->from_host ? DPU_MCU_FROM_HOST : 0) |
			    size << SIZE_SHIFT | (u64)(id >> id_position(ci) & 0xf) << ID_SHIFT |
			    payload;
	}
}

bool dpu_mcu_unpack(struct dpu_mcu_chunk *chunk, const u64 words[DPU_NR_CIS])
{
	u8 total = 0;

	*chunk = (struct dpu_mcu_chunk){ .from_host = words[0] & DPU_MCU_FROM_HOST };
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		total += words[ci] >> SIZE_SHIFT & 7;
		chunk->id |= (u32)(words[ci] >> ID_SHIFT & 0xf) << id_position(ci);
		memcpy(chunk->data + ci * WORD_PAYLOAD, &words[ci], WORD_PAYLOAD);
	}
	chunk->size = total > DPU_MCU_CHUNK_SIZE ? DPU_MCU_ACK : total;

	/* The MCU writes one CI after another, so a read may catch half a chunk. */
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		if (dpu_ci_kind(words[ci]) != DPU_CI_KIND_NOP ||
		    (words[ci] ^ words[0]) & DPU_MCU_FROM_HOST ||
		    (words[ci] >> SIZE_SHIFT & 7) != word_size(chunk->size, ci))
			return false;
	return true;
}
