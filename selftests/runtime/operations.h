/* SPDX-License-Identifier: MIT */
/* The operations that a DPU does in software. Both sides of the arithmetic test compile these. */
/* checkpatch-ignore: MACRO_WITH_FLOW_CONTROL,SPACING, for the list and its cases */
#ifndef RUNTIME_OPERATIONS_H
#define RUNTIME_OPERATIONS_H

#include <stdint.h>

/* An operand or a result. The bits above a narrow one are 0. */
union value {
	uint64_t u64;
	int64_t s64;
	uint32_t u32;
	int32_t s32;
	double f64;
	float f32;
};

#define COMPARISONS(a, b)                                                          \
	(((a) < (b)) | ((a) <= (b)) << 1 | ((a) == (b)) << 2 | ((a) != (b)) << 3 | \
	 ((a) >= (b)) << 4 | ((a) > (b)) << 5 | __builtin_isunordered(a, b) << 6 | \
	 __builtin_islessgreater(a, b) << 7)

/* X(name, type of the operands a and b, type of the result, expression) */
#define INTEGER_OPERATIONS(X, type)            \
	X(type##_quotient, type, type, a / b)  \
	X(type##_remainder, type, type, a % b) \
	X(type##_to_f32, type, f32, (float)a)  \
	X(type##_to_f64, type, f64, (double)a)

#define REAL_OPERATIONS(X, type)                            \
	X(type##_sum, type, type, a + b)                    \
	X(type##_difference, type, type, a - b)             \
	X(type##_product, type, type, (a) * (b))            \
	X(type##_quotient, type, type, a / b)               \
	X(type##_comparisons, type, u32, COMPARISONS(a, b)) \
	X(type##_to_u32, type, u32, (uint32_t)a)            \
	X(type##_to_s32, type, s32, (int32_t)a)             \
	X(type##_to_u64, type, u64, (uint64_t)a)            \
	X(type##_to_s64, type, s64, (int64_t)a)

#define OPERATIONS(X)                                      \
	X(u32_product, u32, u32, (a) * (b))                \
	X(u64_product, u64, u64, (a) * (b))                \
	X(u32_wide_product, u32, u64, (uint64_t)(a) * (b)) \
	X(s32_wide_product, s32, s64, (int64_t)(a) * (b))  \
	INTEGER_OPERATIONS(X, u32)                         \
	INTEGER_OPERATIONS(X, s32)                         \
	INTEGER_OPERATIONS(X, u64)                         \
	INTEGER_OPERATIONS(X, s64)                         \
	REAL_OPERATIONS(X, f32)                            \
	REAL_OPERATIONS(X, f64)                            \
	X(f32_to_f64, f32, f64, (double)a)                 \
	X(f64_to_f32, f64, f32, (float)a)

#define AS_ENUMERATOR(name, from, to, expression) name,

enum operation {
	OPERATIONS(AS_ENUMERATOR) NR_OPERATIONS
};

#define AS_CASE(name, from, to, expression)                \
	case name: {                                       \
		__typeof__(x.from) a = x.from, b = y.from; \
		(void)b;                                   \
		result.to = (expression);                  \
		break;                                     \
	}

static inline union value apply(uint32_t operation, union value x, union value y)
{
	union value result = { 0 };

	switch (operation) {
		OPERATIONS(AS_CASE)
	}
	return result;
}

struct trial {
	union value a, b, result;
};

#define MAX_TRIALS 32768

#endif
