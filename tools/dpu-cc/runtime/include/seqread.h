/* SPDX-License-Identifier: MIT */
/*
 * Reading MRAM in order, through a cache of two pages in WRAM. The reader's pointer is always in
 * the first page, so an item of up to a page can be read whole from there.
 */
#ifndef __DPU_SEQREAD_H
#define __DPU_SEQREAD_H

#include <macro_utils.h>
#include <mram.h>

/* The size of a page. Define it before including this file to change it. */
#ifndef SEQREAD_CACHE_SIZE
#define SEQREAD_CACHE_SIZE 256
#endif

enum {
	__SEQREAD_PAGE = (SEQREAD_CACHE_SIZE)
};

_Static_assert(__SEQREAD_PAGE >= 32 && __SEQREAD_PAGE <= 1024 &&
		       !(__SEQREAD_PAGE & (__SEQREAD_PAGE - 1)),
	       "SEQREAD_CACHE_SIZE must be a power of two, from 32 to 1024");

typedef uintptr_t seqreader_buffer_t;

/* Where the first page is in each memory. Both addresses are multiples of its size. */
typedef struct {
	uintptr_t wram_cache, mram_addr;
} seqreader_t;

void *__mem_alloc_aligned(unsigned int __size, unsigned int __alignment);

__dpu_inline void __seqread_load(seqreader_t *__reader, uintptr_t __page)
{
	__reader->mram_addr = __page;
	mram_read((__mram_ptr void *)__page, (void *)__reader->wram_cache, 2 * __SEQREAD_PAGE);
}

/* Takes a cache from the heap. */
__dpu_inline seqreader_buffer_t seqread_alloc(void)
{
	return (uintptr_t)__mem_alloc_aligned(2 * __SEQREAD_PAGE, __SEQREAD_PAGE);
}

/* Starts reading at @__address, which can be any byte, and returns a pointer to its copy. */
__dpu_inline void *seqread_init(seqreader_buffer_t __cache, const __mram_ptr void *__address,
				seqreader_t *__reader)
{
	uintptr_t __offset = (uintptr_t)__address % __SEQREAD_PAGE;

	__reader->wram_cache = __cache;
	__seqread_load(__reader, (uintptr_t)__address - __offset);
	return (void *)(__cache + __offset);
}

/* Returns the pointer that is @__step bytes after @__pointer. A step is at most a page. */
__dpu_inline void *seqread_get(const void *__pointer, uint32_t __step, seqreader_t *__reader)
{
	uintptr_t __next = (uintptr_t)__pointer + __step;

	if (__builtin_expect((__next ^ (uintptr_t)__pointer) & __SEQREAD_PAGE, 0)) {
		__seqread_load(__reader, __reader->mram_addr + __SEQREAD_PAGE);
		__next -= __SEQREAD_PAGE;
	}
	return (void *)__next;
}

/* Moves to @__address. MRAM is read again only if that is in another page. */
__dpu_inline void *seqread_seek(const __mram_ptr void *__address, seqreader_t *__reader)
{
	uintptr_t __offset = (uintptr_t)__address % __SEQREAD_PAGE;

	if ((uintptr_t)__address - __offset != __reader->mram_addr)
		__seqread_load(__reader, (uintptr_t)__address - __offset);
	return (void *)(__reader->wram_cache + __offset);
}

/* The address in MRAM of the byte that @__pointer shows. */
__dpu_inline __mram_ptr void *seqread_tell(const void *__pointer, const seqreader_t *__reader)
{
	uintptr_t __offset = (uintptr_t)__pointer - __reader->wram_cache;

	return (__mram_ptr void *)(__reader->mram_addr + __offset);
}

#endif
