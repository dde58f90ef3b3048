/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The part of the kernel's vocabulary that common/ uses, for hosts that lack it. */
#ifndef DPU_COMMON_TYPES_H
#define DPU_COMMON_TYPES_H

#ifdef __KERNEL__

#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>

#else

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;

/* QEMU has its own copy of the guarded ones. */
#ifndef BIT
#define BIT(n) (1UL << (n))
#endif
#ifndef BIT_ULL
#define BIT_ULL(n) (1ULL << (n))
#endif
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif
/* clang-format off */
#ifndef DIV_ROUND_UP
#define DIV_ROUND_UP(n, d) (((n) + ((d) - 1)) / (d))
#endif
#ifndef container_of
#define container_of(ptr, type, member) ((type *)((char *)(ptr) - offsetof(type, member)))
#endif
/* clang-format on */

#define U32_MAX UINT32_MAX
#define U64_MAX UINT64_MAX
#define hweight8(x) ((unsigned int)__builtin_popcount((u8)(x)))
#define hweight64(x) ((unsigned int)__builtin_popcountll(x))
#define __ffs64(x) ((unsigned int)__builtin_ctzll(x))

#define min_t(type, a, b)                          \
	({                                         \
		type min_a_ = (a), min_b_ = (b);   \
		min_a_ < min_b_ ? min_a_ : min_b_; \
	})
#define max_t(type, a, b)                          \
	({                                         \
		type max_a_ = (a), max_b_ = (b);   \
		max_a_ > max_b_ ? max_a_ : max_b_; \
	})

#endif /* __KERNEL__ */

/* Visits the set bits of a 64-bit mask, lowest first. The mask is read once. */
#define dpu_for_each_bit(bit, mask)                                                      \
	for (u64 bit##_left = (mask); bit##_left && ((bit) = __ffs64(bit##_left), true); \
	     bit##_left &= bit##_left - 1)

#endif
