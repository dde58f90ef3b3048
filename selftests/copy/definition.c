// SPDX-License-Identifier: MIT
#include <sys/mman.h>

#include "selftests/copy/rig.h"

u8 *map_window(int protection)
{
	void *window = mmap(NULL, DPU_WINDOW_SIZE, protection,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	assert_ptr_not_equal(window, MAP_FAILED);
	madvise(window, DPU_WINDOW_SIZE, MADV_NOHUGEPAGE);
	return window;
}

u64 defined_offset(unsigned int dpu, u32 address)
{
	/* The bit of the offset that each bit of an address, and of a DPU's number, becomes. */
	static const u8 address_bits[] = { 3,  4,  5,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
					   20, 28, 21, 22, 23, 24, 25, 26, 27, 29, 30, 31, 32 };
	static const u8 dpu_bits[] = { 18, 19, 6, 0, 1, 2 };
	unsigned int bit;
	u64 offset = 0;

	dpu_for_each_bit(bit, address)
		offset |= BIT_ULL(address_bits[bit]);
	dpu_for_each_bit(bit, dpu)
		offset |= BIT_ULL(dpu_bits[bit]);
	return offset;
}
