// SPDX-License-Identifier: GPL-2.0 OR MIT
/* One DPU's view of a window: its bytes are DPU_NR_CIS apart in each line of its member. */
#include "common/copy.h"

static u64 byte_offset(unsigned int dpu, u32 address)
{
	u32 byte = address % DPU_MRAM_ALIGN;

	return dpu_window_offset(dpu_member_of(dpu), address - byte) + byte * DPU_NR_CIS +
	       dpu_ci_of(dpu);
}

/* The bytes that can go at once: whole words to the end of the run, or else a single one. */
static u32 piece_size(u32 address, u32 size)
{
	if (address % DPU_MRAM_ALIGN || size < DPU_MRAM_ALIGN)
		return 1;
	return dpu_run_part(address, size - size % DPU_MRAM_ALIGN);
}

/* Zeros are not stored over zeros, so that a DPU that scrubs its MRAM leaves the window sparse. */
static bool stays_zero(const u8 *to, const u8 *from)
{
	u8 old = 0;
	u64 word;

	memcpy(&word, from, sizeof(word));
	if (word)
		return false;
#pragma GCC unroll 8
	for (unsigned int i = 0; i < DPU_MRAM_ALIGN; i++)
		old |= to[i * DPU_NR_CIS];
	return !old;
}

void dpu_lane_write(u8 *window, unsigned int dpu, u32 address, const void *data, u32 size)
{
	for (u32 done = 0, piece; done < size; done += piece) {
		u8 *to = window + byte_offset(dpu, address + done);
		const u8 *from = (const u8 *)data + done;

		piece = piece_size(address + done, size - done);
		if (piece == 1)
			*to = *from;
		for (u32 words = piece / DPU_MRAM_ALIGN; words; words--, to += DPU_RUN_STRIDE) {
			if (stays_zero(to, from)) {
				from += DPU_MRAM_ALIGN;
				continue;
			}
#pragma GCC unroll 8
			for (unsigned int i = 0; i < DPU_MRAM_ALIGN; i++)
				to[i * DPU_NR_CIS] = *from++;
		}
	}
}

void dpu_lane_read(const u8 *window, unsigned int dpu, u32 address, void *data, u32 size)
{
	for (u32 done = 0, piece; done < size; done += piece) {
		const u8 *from = window + byte_offset(dpu, address + done);
		u8 *to = (u8 *)data + done;

		piece = piece_size(address + done, size - done);
		if (piece == 1)
			*to = *from;
		for (u32 words = piece / DPU_MRAM_ALIGN; words; words--, from += DPU_RUN_STRIDE) {
#pragma GCC unroll 8
			for (unsigned int i = 0; i < DPU_MRAM_ALIGN; i++)
				*to++ = from[i * DPU_NR_CIS];
		}
	}
}
