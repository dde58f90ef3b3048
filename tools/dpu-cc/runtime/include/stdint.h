/* SPDX-License-Identifier: MIT */
/*
 * Integers of known sizes. As with the vendor's compiler, uint64_t is unsigned long but int64_t is
 * long long, so that the same printf() formats pass without a warning.
 */
#ifndef __DPU_STDINT_H
#define __DPU_STDINT_H

/* DPU programs expect either of these two headers to bring the other. */
#include <limits.h>

typedef signed char int8_t, int_least8_t, int_fast8_t;
typedef short int16_t, int_least16_t;
typedef int int32_t, int_least32_t, int_fast16_t, int_fast32_t, intptr_t;
typedef long int_least64_t, int_fast64_t;
typedef long long int64_t, intmax_t;

typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t;
typedef unsigned short uint16_t, uint_least16_t;
typedef unsigned int uint32_t, uint_least32_t, uint_fast16_t, uint_fast32_t, uintptr_t;
typedef unsigned long uint64_t, uint_least64_t, uint_fast64_t;
typedef unsigned long long uintmax_t;

#define INT8_C(number) number
#define INT8_MAX 0x7f
#define INT8_MIN (-INT8_MAX - 1)
#define UINT8_C(number) number
#define UINT8_MAX 0xff
#define INT_LEAST8_MAX INT8_MAX
#define INT_LEAST8_MIN INT8_MIN
#define UINT_LEAST8_MAX UINT8_MAX
#define INT_FAST8_MAX INT8_MAX
#define INT_FAST8_MIN INT8_MIN
#define UINT_FAST8_MAX UINT8_MAX

#define INT16_C(number) number
#define INT16_MAX 0x7fff
#define INT16_MIN (-INT16_MAX - 1)
#define UINT16_C(number) number
#define UINT16_MAX 0xffff
#define INT_LEAST16_MAX INT16_MAX
#define INT_LEAST16_MIN INT16_MIN
#define UINT_LEAST16_MAX UINT16_MAX
#define INT_FAST16_MAX INT32_MAX
#define INT_FAST16_MIN INT32_MIN
#define UINT_FAST16_MAX UINT32_MAX

#define INT32_C(number) number
#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_C(number) number##U
#define UINT32_MAX 0xffffffffU
#define INT_LEAST32_MAX INT32_MAX
#define INT_LEAST32_MIN INT32_MIN
#define UINT_LEAST32_MAX UINT32_MAX
#define INT_FAST32_MAX INT32_MAX
#define INT_FAST32_MIN INT32_MIN
#define UINT_FAST32_MAX UINT32_MAX

#define INT64_C(number) number##LL
#define INT64_MAX 0x7fffffffffffffffLL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_C(number) number##UL
#define UINT64_MAX 0xffffffffffffffffUL
#define INT_LEAST64_MAX INT64_MAX
#define INT_LEAST64_MIN INT64_MIN
#define UINT_LEAST64_MAX UINT64_MAX
#define INT_FAST64_MAX INT64_MAX
#define INT_FAST64_MIN INT64_MIN
#define UINT_FAST64_MAX UINT64_MAX

#define INTMAX_C(number) number##LL
#define INTMAX_MAX INT64_MAX
#define INTMAX_MIN INT64_MIN
#define UINTMAX_C(number) number##ULL
#define UINTMAX_MAX 0xffffffffffffffffULL

#define SIZE_MAX UINT32_MAX
#define UINTPTR_MAX UINT32_MAX
#define INTPTR_MAX INT32_MAX
#define INTPTR_MIN INT32_MIN
#define PTRDIFF_MAX INT32_MAX
#define PTRDIFF_MIN INT32_MIN
#define WCHAR_MAX UINT32_MAX
#define WCHAR_MIN 0U
#define WINT_MAX UINT32_MAX
#define WINT_MIN 0U

#endif
