/* SPDX-License-Identifier: MIT */
/* DMA between MRAM and WRAM. */
#ifndef __DPU_MRAM_H
#define __DPU_MRAM_H

#include <attributes.h>
#include <dpu_characteristics.h>
#include <stdint.h>

/* The first byte of MRAM that no variable uses. The host calls it DPU_MRAM_HEAP_POINTER_NAME. */
extern __mram_ptr uint8_t __sys_used_mram_end[] __dma_aligned;
#define DPU_MRAM_HEAP_POINTER ((__mram_ptr void *)__sys_used_mram_end)

#define __DMA_SIZE_CHECK(size)                                                \
	__attribute__((diagnose_if((size) < 8 || (size) > 2048 || (size) % 8, \
				   "a DMA moves 8 to 2048 bytes, in multiples of 8", "error")))

/*
 * The size must be a multiple of 8, from 8 to 2048. The chip silently rounds both addresses down
 * to a multiple of 8.
 */
__dpu_inline void mram_read(const __mram_ptr void *__from, void *__to, unsigned int __size)
	__DMA_SIZE_CHECK(__size)
{
	__builtin_dpu_ldma(__to, __from, __size);
}

__dpu_inline void mram_write(const void *__from, __mram_ptr void *__to, unsigned int __size)
	__DMA_SIZE_CHECK(__size)
{
	__builtin_dpu_sdma(__from, __to, __size);
}

#endif
