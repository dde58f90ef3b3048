/* SPDX-License-Identifier: MIT */
/* Products made from the chip's only multiplier, which takes one byte of each source. */
#ifndef RUNTIME_MULTIPLY_H
#define RUNTIME_MULTIPLY_H

#include <built_ins.h>

#include "types.h"

/* Bits 7-0 of @a times bits 15-0 of @b. */
__dpu_inline u32 multiply_8_16(u32 a, u32 b)
{
	u32 low, high;

	__builtin_mul_ul_ul_rrr(low, a, b);
	__builtin_mul_ul_uh_rrr(high, a, b);
	return low + (high << 8);
}

/* Bits 15-0 of each. */
__dpu_inline u32 multiply_16_16(u32 a, u32 b)
{
	u32 product, part;

	__asm__("mul_ul_ul %0, %2, %3\n"
		"mul_ul_uh %1, %2, %3\n"
		"lsl_add %0, %0, %1, 8\n"
		"mul_uh_ul %1, %2, %3\n"
		"lsl_add %0, %0, %1, 8\n"
		"mul_uh_uh %1, %2, %3\n"
		"lsl_add %0, %0, %1, 16"
		: "=&r"(product), "=&r"(part)
		: "r"(a), "r"(b));
	return product;
}

u64 __umulsidi3(u32 a, u32 b);

#endif
