/* SPDX-License-Identifier: MIT */
/*
 * MRAM at any address and size. Writing part of an 8-byte word means reading the word first, so
 * these calls lock it: tasklets can use them on neighbouring bytes at the same time.
 */
#ifndef __DPU_MRAM_UNALIGNED_H
#define __DPU_MRAM_UNALIGNED_H

#include <defs.h>
#include <mram.h>
#include <vmutex.h>

/*
 * Reads the words that hold @__size bytes, and returns where the first byte is. @__buffer must be
 * aligned for DMA, and have room for 16 bytes more.
 */
void *mram_read_unaligned(const __mram_ptr void *__from, void *__buffer, unsigned int __size);

/* The two addresses must be equal modulo 8, or the DPU faults. */
void mram_write_unaligned(const void *__from, __mram_ptr void *__to, unsigned int __size);

#define mram_write_byte_atomic(address, value) __MRAM_WRITE(uint8_t, address, value)
#define mram_write_int_atomic(address, value) __MRAM_WRITE(int, address, value)

/* Calls @update(pointer to a copy in WRAM, @context) under the lock, and writes the copy back. */
#define mram_update_byte_atomic(address, update, context) \
	__MRAM_UPDATE(uint8_t, address, update, context)
#define mram_update_int_atomic(address, update, context) \
	__MRAM_UPDATE(int, address, update, context)

/* Word n of MRAM has lock n modulo their number. Each tasklet has 8 bytes of the buffer. */
#define __MRAM_UNALIGNED_ACCESS_LOG_NB_VLOCK 11
extern struct vmutex __mram_unaligned_access_virtual_locks;
extern uint8_t __mram_unaligned_access_buffer[8 * DPU_NR_THREADS] __dma_aligned;

/* Locks and reads the word of @__address, and returns where that byte is; writes and unlocks. */
void *__mram_open_word(uintptr_t __address);
void __mram_close_word(uintptr_t __address);

#define __MRAM_WRITE(type, address, value)                        \
	do {                                                      \
		const uintptr_t __written = (uintptr_t)(address); \
		const type __value = (type)(value);               \
		*(type *)__mram_open_word(__written) = __value;   \
		__mram_close_word(__written);                     \
	} while (0)

#define __MRAM_UPDATE(type, address, update, context)                   \
	do {                                                            \
		const uintptr_t __updated = (uintptr_t)(address);       \
		(update)((type *)__mram_open_word(__updated), context); \
		__mram_close_word(__updated);                           \
	} while (0)

#endif
