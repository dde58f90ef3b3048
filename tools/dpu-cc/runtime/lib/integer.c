// SPDX-License-Identifier: MIT
/*
 * Multiplication and division, which the code generator calls. The routines in assembly use only
 * r0 to r6 and no stack, so that their callers can keep the other registers.
 */
#include <dpufault.h>

#include "multiply.h"

#define naked __attribute__((naked))

/* Adds up the ten byte products that reach the low word, but skips those of halves that are 0. */
naked u32 __mulsi3(u32 a, u32 b)
{
	__asm__("	mul_ul_ul r2, r0, r1, small, 1f\n"
		"	mul_ul_uh r3, r0, r1\n"
		"	lsl_add r2, r2, r3, 8\n"
		"	mul_uh_ul r3, r0, r1\n"
		"	lsl_add r2, r2, r3, 8\n"
		"	mul_uh_uh r3, r0, r1\n"
		"	lsl_add r2, r2, r3, 16\n"
		"1:	lsr r4, r0, 16, z, 2f\n"
		"	mul_ul_ul r3, r4, r1\n"
		"	lsl_add r2, r2, r3, 16\n"
		"	mul_ul_uh r3, r4, r1\n"
		"	lsl_add r2, r2, r3, 24\n"
		"	mul_uh_ul r3, r4, r1\n"
		"	lsl_add r2, r2, r3, 24\n"
		"2:	lsr r4, r1, 16, z, 3f\n"
		"	mul_ul_ul r3, r4, r0\n"
		"	lsl_add r2, r2, r3, 16\n"
		"	mul_ul_uh r3, r4, r0\n"
		"	lsl_add r2, r2, r3, 24\n"
		"	mul_uh_ul r3, r4, r0\n"
		"	lsl_add r2, r2, r3, 24\n"
		"3:	move r0, r2\n"
		"	jump r23");
}

/* Sets @sum to the product of the low halves of @a and @b, by way of r6. */
#define PRODUCT_OF_HALVES(sum, a, b)                             \
	"	mul_ul_ul " sum ", " a ", " b ", small, . + 7\n" \
	"	mul_ul_uh r6, " a ", " b "\n"                    \
	"	lsl_add " sum ", " sum ", r6, 8\n"               \
	"	mul_uh_ul r6, " a ", " b "\n"                    \
	"	lsl_add " sum ", " sum ", r6, 8\n"               \
	"	mul_uh_uh r6, " a ", " b "\n"                    \
	"	lsl_add " sum ", " sum ", r6, 16\n"

/* Adds r4 << 16 to the pair d2. */
#define ADD_MIDDLE          \
	"	lsl r6, r4, 16\n" \
	"	lsr r4, r4, 16\n" \
	"	add r3, r3, r6\n" \
	"	addc r2, r2, r4\n"

/* clang-format off */
naked u64 __umulsidi3(u32 a, u32 b)
{
	__asm__("	move r2, 0\n"
		PRODUCT_OF_HALVES("r3", "r0", "r1")
		"	lsr r5, r1, 16, z, 1f\n"
		PRODUCT_OF_HALVES("r4", "r0", "r5")
		ADD_MIDDLE
		"1:	lsr r0, r0, 16, z, 2f\n"
		PRODUCT_OF_HALVES("r4", "r0", "r1")
		ADD_MIDDLE
		PRODUCT_OF_HALVES("r4", "r0", "r5")
		"	add r2, r2, r4\n"
		"2:	movd d0, d2\n"
		"	jump r23");
}

/* clang-format on */

u64 __muldi3(u64 a, u64 b)
{
	u32 high = 0;

	if (a >> 32)
		high = __mulsi3(a >> 32, b);
	if (b >> 32)
		high += __mulsi3(a, b >> 32);
	return __umulsidi3(a, b) + ((u64)high << 32);
}

/*
 * Also leaves the remainder in r1. It takes one step for each bit that the quotient can have.
 * The others enter at its second instruction, so that a fault names their own caller.
 */
naked u32 __udivsi3(u32 dividend, u32 divisor)
{
	__asm__("	clz r3, r1, max, 2f\n"
		"	clz r4, r0\n"
		"	move r2, r1\n"
		"	move.u d0, r0\n"
		"	sub r3, r4, r3, gtu, 1f\n"
		"	jump r3, 1f - 1\n"
		"	.rept 32\n"
		"	div_step d0, r2, d0, 1f - 1 - .\n"
		"	.endr\n"
		"1:	jump r23\n"
		"2:	fault %0"
		:
		: "i"(__FAULT_DIVISION_BY_ZERO__));
}

naked u32 __umodsi3(u32 dividend, u32 divisor)
{
	__asm__("	clz r3, r1, max, 1f\n"
		"	move r5, r23\n"
		"	call r23, %0 + 1\n"
		"	move r0, r1\n"
		"	jump r5\n"
		"1:	fault %1"
		:
		: "i"(__udivsi3), "i"(__FAULT_DIVISION_BY_ZERO__));
}

naked s32 __divsi3(s32 dividend, s32 divisor)
{
	__asm__("	xor r6, r0, r1\n"
		"	jges r0, 0, . + 2\n"
		"	neg r0, r0\n"
		"	jges r1, 0, . + 2\n"
		"	neg r1, r1\n"
		"	clz r3, r1, max, 1f\n"
		"	jges r6, 0, %0 + 1\n"
		"	move r5, r23\n"
		"	call r23, %0 + 1\n"
		"	neg r0, r0\n"
		"	jump r5\n"
		"1:	fault %1"
		:
		: "i"(__udivsi3), "i"(__FAULT_DIVISION_BY_ZERO__));
}

naked s32 __modsi3(s32 dividend, s32 divisor)
{
	__asm__("	move r6, r0, pl, . + 2\n"
		"	neg r0, r0\n"
		"	jges r1, 0, . + 2\n"
		"	neg r1, r1\n"
		"	clz r3, r1, max, 1f\n"
		"	move r5, r23\n"
		"	call r23, %0 + 1\n"
		"	move r0, r1\n"
		"	jges r6, 0, . + 2\n"
		"	neg r0, r0\n"
		"	jump r5\n"
		"1:	fault %1"
		:
		: "i"(__udivsi3), "i"(__FAULT_DIVISION_BY_ZERO__));
}

static __noinline u64 divide(u64 dividend, u64 divisor, bool wants_remainder)
{
	u64 quotient = 0;

	if (!((dividend | divisor) >> 32))
		return wants_remainder ? __umodsi3(dividend, divisor) :
					 __udivsi3(dividend, divisor);

	if (dividend >= divisor) {
		int shift = __builtin_clzl(divisor) - __builtin_clzl(dividend);

		divisor <<= shift;
		do {
			quotient += quotient;
			if (dividend >= divisor) {
				dividend -= divisor;
				quotient |= 1;
			}
			divisor >>= 1;
		} while (--shift >= 0);
	}
	return wants_remainder ? dividend : quotient;
}

/* Each entry checks before it calls anything, so that the fault names the program's own line. */
__dpu_inline u64 not_zero(u64 divisor)
{
	if (rarely(!divisor))
		__dpu_fault(__FAULT_DIVISION_BY_ZERO__);
	return divisor;
}

u64 __udivdi3(u64 dividend, u64 divisor)
{
	return divide(dividend, not_zero(divisor), false);
}

u64 __umoddi3(u64 dividend, u64 divisor)
{
	return divide(dividend, not_zero(divisor), true);
}

static u64 negate_if(bool negative, u64 value)
{
	return negative ? -value : value;
}

static u64 magnitude(s64 value)
{
	return negate_if(value < 0, value);
}

s64 __divdi3(s64 dividend, s64 divisor)
{
	u64 quotient = divide(magnitude(dividend), magnitude(not_zero(divisor)), false);

	return negate_if((dividend ^ divisor) < 0, quotient);
}

s64 __moddi3(s64 dividend, s64 divisor)
{
	u64 rest = divide(magnitude(dividend), magnitude(not_zero(divisor)), true);

	return negate_if(dividend < 0, rest);
}
