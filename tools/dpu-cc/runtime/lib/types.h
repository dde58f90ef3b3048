/* SPDX-License-Identifier: MIT */
/* What the runtime's sources share. */
#ifndef RUNTIME_TYPES_H
#define RUNTIME_TYPES_H

#include <attributes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#define DMA_WORD 8
#define DMA_MAX 2048

#define rarely(condition) __builtin_expect(!!(condition), 0)
#define alias_of(function) __attribute__((alias(#function)))

static inline u32 min(u32 a, u32 b)
{
	return a < b ? a : b;
}

static inline u32 round_down(u32 value, u32 power_of_two)
{
	return value & -power_of_two;
}

static inline u32 round_up(u32 value, u32 power_of_two)
{
	return round_down(value + power_of_two - 1, power_of_two);
}

#endif
