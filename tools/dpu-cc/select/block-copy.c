// SPDX-License-Identifier: MIT
/* memcpy(), memmove() and memset(), within and between WRAM and MRAM. */
#include "common/geometry.h"
#include "tools/dpu-cc/select/select.h"

#define MAX_DMA_SIZE 2048

static u32 step_for(u32 alignment)
{
	return MIN(alignment, 8);
}

/* Whether a few loads and stores do it. */
static bool is_short(const struct selector *s, struct operand size, u32 alignment)
{
	return is_number(size) &&
	       (u32)size.number <= step_for(alignment) * (s->wants_small ? 2 : 8);
}

static bool is_one_dma(struct operand size, u32 alignment)
{
	return is_number(size) && alignment >= DPU_MRAM_ALIGN && size.number > 0 &&
	       size.number <= MAX_DMA_SIZE && !(size.number % DPU_MRAM_ALIGN);
}

static void call_copier(struct selector *s, const char *name, struct operand to,
			struct operand source, struct operand size)
{
	call_runtime(s, name, 0,
		     (struct value[]){ word_value(to), word_value(source), word_value(size) }, 3);
}

void copy_memory(struct selector *s, struct address to, struct address from, struct operand size,
		 bool may_overlap)
{
	static const char *const copiers[2][2] = { { "memcpy", "__memcpy_wm" },
						   { "__memcpy_mw", "__memmove_mm" } };
	u32 alignment = MIN(to.alignment, from.alignment), bytes = size.number;
	bool is_in_wram = !to.is_in_mram && !from.is_in_mram;

	if (is_in_wram && is_short(s, size, alignment)) {
		u32 step = may_overlap ? bytes : step_for(alignment);

		for (u32 done = 0; done < bytes; done += step)
			store_scalar(s, address_plus(s, to, done),
				     load_scalar(s, address_plus(s, from, done),
						 8 * MIN(step, bytes - done), false));
	} else if (to.is_in_mram && !from.is_in_mram && is_one_dma(size, alignment)) {
		emit_dma(s, DPU_OP_SDMA, from.pointer, to.pointer, size);
	} else if (from.is_in_mram && !to.is_in_mram && is_one_dma(size, alignment)) {
		emit_dma(s, DPU_OP_LDMA, to.pointer, from.pointer, size);
	} else {
		call_copier(s,
			    is_in_wram && may_overlap ? "memmove" :
							copiers[to.is_in_mram][from.is_in_mram],
			    to.pointer, from.pointer, size);
	}
}

void fill_memory(struct selector *s, struct address to, struct operand byte, struct operand size)
{
	struct value pattern;

	if (to.is_in_mram || !is_number(byte) || !is_short(s, size, to.alignment)) {
		call_copier(s, to.is_in_mram ? "__memset_m" : "memset", to.pointer, byte, size);
		return;
	}
	pattern = value_new(8 * size.number);
	for (unsigned int i = 0; i < pattern.nr_words; i++)
		pattern.words[i] = number((u8)byte.number * 0x01010101U);
	store_scalar(s, to, pattern);
}
