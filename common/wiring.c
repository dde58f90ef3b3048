// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "common/ci.h"
#include "common/wiring.h"

#define LOW_BIT_OF_EACH_BYTE 0x0101010101010101ULL

/* Where @map sends bit @bit of a byte, before any swap. */
static unsigned int destination(u16 map, unsigned int bit)
{
	return (bit & 4) | (map >> (2 * bit) & 3);
}

static u64 permute(u16 map, bool swap, u64 word)
{
	u64 result = 0;

	for (unsigned int bit = 0; bit < 8; bit++)
		result |= (word >> bit & LOW_BIT_OF_EACH_BYTE)
			  << (destination(map, bit) ^ (swap ? 4 : 0));
	return result;
}

u64 dpu_wiring_to_dpu(const struct dpu_wiring *wiring, u64 word)
{
	return permute(wiring->to_dpu, wiring->swap, word);
}

u64 dpu_wiring_to_cpu(const struct dpu_wiring *wiring, u64 word)
{
	return permute(wiring->to_cpu, wiring->swap, word);
}

bool dpu_wiring_init(struct dpu_wiring *wiring, u16 to_dpu, bool swap)
{
	*wiring = (struct dpu_wiring){ .to_dpu = to_dpu, .swap = swap };
	for (unsigned int bit = 0; bit < 8; bit++)
		wiring->to_cpu |= (bit & 3) << (2 * (destination(to_dpu, bit) ^ (swap ? 4 : 0)));
	return dpu_wiring_to_dpu(wiring, 0xff) == 0xff;
}

bool dpu_wiring_discover(struct dpu_wiring *wiring, u32 answer)
{
	u16 to_dpu = 0;

	/* Byte k - 1 left the chip with bit k of each nibble set, and byte 3 as a low nibble. */
	for (unsigned int bit = 0; bit < 8; bit++)
		for (unsigned int k = 1; k < 4; k++)
			if (dpu_ci_byte(answer, k - 1) & BIT(bit))
				to_dpu |= k << (2 * bit);

	return dpu_wiring_init(wiring, to_dpu, dpu_ci_byte(answer, 3) & 0xf0) &&
	       dpu_wiring_to_dpu(wiring, answer) == DPU_CI_BIT_ORDER_ANSWER;
}

u64 dpu_wiring_command(const struct dpu_wiring *wiring)
{
	u64 maps = (u64)wiring->to_cpu << 32 | (u64)wiring->to_dpu << 16;

	/* The maps themselves cross the board before the chip can undo it. */
	return DPU_CI_BIT_ORDER | dpu_wiring_to_cpu(wiring, maps) | (wiring->swap ? 0xff : 0);
}
