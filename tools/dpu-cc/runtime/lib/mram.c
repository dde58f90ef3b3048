// SPDX-License-Identifier: MIT
/*
 * MRAM at any address and size: the copies that the code generator calls for memcpy() and its kin,
 * which take no lock, and the calls of mram_unaligned.h, which do.
 */
#include <mram_unaligned.h>
#include <string.h>

#include "types.h"

typedef __mram_ptr u8 mram_byte;

/* Of the buffers that data passes through. They are on the stack, which may be small. */
#define BUFFER_SIZE 32

#define remainder_of(pointer) ((uintptr_t)(pointer) % DMA_WORD)

static inline void copy_bytes(u8 *to, const u8 *from, u32 size)
{
	while (size--)
		to[size] = from[size];
}

__noinline void __memcpy_wm(u8 *to, const mram_byte *from, size_t size)
{
	u8 buffer[BUFFER_SIZE] __dma_aligned;

	for (u32 piece; size; to += piece, from += piece, size -= piece) {
		u32 skip = remainder_of(from);
		bool in_step = skip == remainder_of(to);

		if (in_step && !skip && size >= DMA_WORD) {
			piece = min(round_down(size, DMA_WORD), DMA_MAX);
			mram_read(from, to, piece);
		} else {
			piece = min(size, (in_step ? DMA_WORD : BUFFER_SIZE) - skip);
			mram_read(from - skip, buffer, round_up(skip + piece, DMA_WORD));
			copy_bytes(to, buffer + skip, piece);
		}
	}
}

__noinline void __memcpy_mw(mram_byte *to, const u8 *from, size_t size)
{
	u8 buffer[BUFFER_SIZE] __dma_aligned;

	for (u32 piece; size; to += piece, from += piece, size -= piece) {
		u32 skip = remainder_of(to);
		const u8 *words = buffer;

		piece = round_down(size, DMA_WORD);
		if (skip || !piece) {
			piece = min(size, DMA_WORD - skip);
			mram_read(to - skip, buffer, DMA_WORD);
		} else if (remainder_of(from)) {
			piece = min(piece, BUFFER_SIZE);
		} else {
			piece = min(piece, DMA_MAX);
			words = from;
		}
		if (words == buffer)
			copy_bytes(buffer + skip, from, piece);
		mram_write(words, to - skip, round_up(piece, DMA_WORD));
	}
}

/* Pieces end where words of the destination do, so that only the first and the last are partial. */
void __memmove_mm(mram_byte *to, const mram_byte *from, size_t size)
{
	bool backwards = (uintptr_t)to - (uintptr_t)from < size;
	u8 buffer[2 * BUFFER_SIZE] __dma_aligned;

	for (u32 done = 0, piece; done < size; done += piece) {
		u32 left = size - done, start = done;

		if (backwards) {
			piece = min(left, sizeof(buffer) - remainder_of(-(uintptr_t)(to + left)));
			start = left - piece;
		} else {
			piece = min(left, sizeof(buffer) - remainder_of(to + done));
		}
		__memcpy_wm(buffer, from + start, piece);
		__memcpy_mw(to + start, buffer, piece);
	}
}

void __memset_m(mram_byte *to, int byte, size_t size)
{
	u8 buffer[2 * BUFFER_SIZE] __dma_aligned;

	memset(buffer, byte, sizeof(buffer));
	for (u32 piece; size; to += piece, size -= piece) {
		piece = min(size, sizeof(buffer) - remainder_of(to));
		__memcpy_mw(to, buffer, piece);
	}
}

#define NR_WORD_LOCKS (1 << __MRAM_UNALIGNED_ACCESS_LOG_NB_VLOCK)

VMUTEX_INIT(__mram_unaligned_access_virtual_locks, NR_WORD_LOCKS, 1)
__dma_aligned u8 __mram_unaligned_access_buffer[DMA_WORD * DPU_NR_THREADS];

#define my_word (__mram_unaligned_access_buffer + DMA_WORD * me())

__noinline void *__mram_open_word(uintptr_t address)
{
	vmutex_lock(&__mram_unaligned_access_virtual_locks, address / DMA_WORD % NR_WORD_LOCKS);
	mram_read((mram_byte *)round_down(address, DMA_WORD), my_word, DMA_WORD);
	return my_word + remainder_of(address);
}

__noinline void __mram_close_word(uintptr_t address)
{
	mram_write(my_word, (mram_byte *)round_down(address, DMA_WORD), DMA_WORD);
	vmutex_unlock(&__mram_unaligned_access_virtual_locks, address / DMA_WORD % NR_WORD_LOCKS);
}

void *mram_read_unaligned(const __mram_ptr void *from, void *buffer, unsigned int size)
{
	u32 skip = remainder_of(from), total = round_up(skip + size, DMA_WORD);

	for (u32 done = 0; done < total; done += DMA_MAX)
		mram_read((const mram_byte *)from - skip + done, (u8 *)buffer + done,
			  min(total - done, DMA_MAX));
	return (u8 *)buffer + skip;
}

void mram_write_unaligned(const void *from, __mram_ptr void *to, unsigned int size)
{
	if (remainder_of(from) != remainder_of(to))
		__dpu_fault(__FAULT_MRAM_UNALIGNED__);

	for (u32 piece; size; to += piece, from += piece, size -= piece) {
		piece = min(round_down(size, DMA_WORD), DMA_MAX);
		if (piece && !remainder_of(to)) {
			mram_write(from, to, piece);
		} else {
			piece = min(size, DMA_WORD - remainder_of(to));
			copy_bytes(__mram_open_word((uintptr_t)to), from, piece);
			__mram_close_word((uintptr_t)to);
		}
	}
}
