/* SPDX-License-Identifier: MIT */
/* Where a variable lives, and short names for other attributes. */
/* checkpatch-ignore: INLINE, since -std=c89 has no plain inline */
#ifndef __DPU_ATTRIBUTES_H
#define __DPU_ATTRIBUTES_H

#define __aligned(bytes) __attribute__((aligned(bytes)))
#define __noinline __attribute__((noinline))
#define __section(name) __attribute__((section(name)))
#define __used __attribute__((used))
#define __weak __attribute__((weak))
#define __NO_RETURN __attribute__((__noreturn__))
#define DEPRECATED __attribute__((__deprecated__))

/* For the runtime's own headers: a function that costs no call and no stack, even at -O0. */
#define __dpu_inline static __inline__ __attribute__((__always_inline__, __unused__))

/* A buffer for mram_read() or mram_write(). */
#define __dma_aligned __aligned(8)

/* A variable in WRAM that the host reads and writes by name. */
#define __host __section(".dpu_host") __used __dma_aligned

/* A variable in WRAM that is linked even if nothing uses it. */
#define __keep __used
#define __lower_data(group) __used

/* Qualifies what a pointer points to: `__mram_ptr int *p` holds an address in MRAM. */
#define __mram_ptr __attribute__((address_space(255)))

/* A variable in MRAM, which the host can name too. Loading a program leaves a noinit one alone. */
#define __mram __section(".mram") __used __dma_aligned __mram_ptr
#define __mram_noinit __section(".mram.noinit") __used __dma_aligned __mram_ptr
#define __mram_keep __mram
#define __mram_noinit_keep __mram_noinit

/* Each byte of such a variable stands for one atomic bit. Only its address has a meaning. */
#define __atomic_bit __section(".atomic")

#endif
