/* SPDX-License-Identifier: MIT */
/*
 * Arithmetic and conditions. The executor passes the opcode and condition as variables; threaded
 * code passes constants, and the compiler keeps only what that form needs.
 */
#ifndef DPU_MODEL_CORE_ALU_H
#define DPU_MODEL_CORE_ALU_H

#include <sys/cdefs.h>

#include "model/core/state.h"

/**
 * struct dpu_alu - one computation
 * @a: the value of ra
 * @b: the second source
 * @shift: of the forms that have one beside @b
 * @x: the result
 * @p: the first addend of an addition or subtraction
 * @q: the second, complemented if it is subtracted
 * @before: the flags that it finds
 * @after: the flags that it leaves
 */
struct dpu_alu {
	u32 a;
	u32 b;
	u32 shift;
	u32 x;
	u32 p;
	u32 q;
	struct dpu_flags before;
	struct dpu_flags after;
};

static __always_inline struct dpu_alu alu_start(u32 a, u32 b, u32 shift, struct dpu_flags flags)
{
	return (struct dpu_alu){ .a = a, .b = b, .shift = shift, .before = flags, .after = flags };
}

static __always_inline void alu_result(struct dpu_alu *alu, u32 x)
{
	alu->x = x;
	alu->after.result = x;
}

static __always_inline void alu_add(struct dpu_alu *alu, u32 p, u32 q, u32 carry)
{
	u64 sum = (u64)p + q + carry;

	alu->p = p;
	alu->q = q;
	alu->after.carry = sum >> 32;
	alu_result(alu, sum);
}

/* ZF comes from the shifted operand, not from the sum. */
static __always_inline void alu_add_shifted(struct dpu_alu *alu, u32 shifted)
{
	alu->x = alu->b + shifted;
	alu->after.result = shifted;
}

static __always_inline u32 rotate_left(u32 a, u32 n)
{
	return a << (n & 31) | a >> (-n & 31);
}

/* The bits that a shift pushes out. */
static __always_inline u32 out_of_left(u32 a, u32 n)
{
	return (u64)a << n >> 32;
}

static __always_inline u32 out_of_right(u32 a, u32 n)
{
	return (u64)a << 32 >> n;
}

static __always_inline u32 leading_zeros(u32 a)
{
	return a ? __builtin_clz(a) : 32;
}

static inline u32 equal_bytes(u32 a, u32 b)
{
	u32 x = 0;

	for (unsigned int bit = 0; bit < 32; bit += 8)
		x |= !((a ^ b) >> bit & 0xff) << bit;
	return x;
}

static inline u32 fold(u32 a, u32 b)
{
	u32 width = 7 + (b >> 2 & 3);

	return (a ^ a >> width ^ (b & 1 ? a >> 2 * width : 0)) & ((1U << width) - 1);
}

/* The result of the opcodes that leave CF alone and take ZF from it. */
static __always_inline u32 alu_function(enum dpu_opcode opcode, u32 a, u32 b)
{
	u32 n = b & 31;

	switch (opcode) {
	case DPU_OP_AND:
		return a & b;
	case DPU_OP_NAND:
		return ~(a & b);
	case DPU_OP_ANDN:
		return ~a & b;
	case DPU_OP_OR:
		return a | b;
	case DPU_OP_NOR:
		return ~(a | b);
	case DPU_OP_ORN:
		return ~a | b;
	case DPU_OP_XOR:
		return a ^ b;
	case DPU_OP_NXOR:
		return ~(a ^ b);
	case DPU_OP_HASH:
		return fold(a, b);
	case DPU_OP_CMPB4:
		return equal_bytes(a, b);
	case DPU_OP_LSL:
		return a << n;
	case DPU_OP_LSL1:
		return ~(~a << n);
	case DPU_OP_LSLX:
		return out_of_left(a, n);
	case DPU_OP_LSL1X:
		return ~out_of_left(~a, n);
	case DPU_OP_LSR:
		return a >> n;
	case DPU_OP_LSR1:
		return ~(~a >> n);
	case DPU_OP_LSRX:
		return out_of_right(a, n);
	case DPU_OP_LSR1X:
		return ~out_of_right(~a, n);
	case DPU_OP_ASR:
		return (s32)a >> n;
	case DPU_OP_ROL:
		return rotate_left(a, n);
	case DPU_OP_ROR:
		return rotate_left(a, -n);
	case DPU_OP_CLZ:
		return leading_zeros(a);
	case DPU_OP_CLO:
		return leading_zeros(~a);
	case DPU_OP_CLS:
		return __builtin_clrsb(a);
	case DPU_OP_CAO:
		return __builtin_popcount(a);
	case DPU_OP_SATS:
		return (s32)a < 0 ? INT32_MAX : 1U << 31;
	case DPU_OP_EXTUB:
		return a & 0xff;
	case DPU_OP_EXTUH:
		return a & 0xffff;
	case DPU_OP_EXTSB:
		return (s8)a;
	case DPU_OP_EXTSH:
		return (s16)a;
	case DPU_OP_MUL_UL_UL:
		return (u8)a * (u8)b;
	case DPU_OP_MUL_UL_UH:
		return (u8)a * (u8)(b >> 8);
	case DPU_OP_MUL_UH_UL:
		return (u8)(a >> 8) * (u8)b;
	case DPU_OP_MUL_UH_UH:
		return (u8)(a >> 8) * (u8)(b >> 8);
	case DPU_OP_MUL_SL_UL:
		return (s8)a * (u8)b;
	case DPU_OP_MUL_SL_UH:
		return (s8)a * (u8)(b >> 8);
	case DPU_OP_MUL_SH_UL:
		return (s8)(a >> 8) * (u8)b;
	case DPU_OP_MUL_SH_UH:
		return (s8)(a >> 8) * (u8)(b >> 8);
	case DPU_OP_MUL_SL_SL:
		return (s8)a * (s8)b;
	case DPU_OP_MUL_SL_SH:
		return (s8)a * (s8)(b >> 8);
	case DPU_OP_MUL_SH_SL:
		return (s8)(a >> 8) * (s8)b;
	case DPU_OP_MUL_SH_SH:
		return (s8)(a >> 8) * (s8)(b >> 8);
	default:
		__builtin_unreachable();
	}
}

/* For the opcodes from DPU_OP_ADD to DPU_OP_MUL_SH_SH. */
static __always_inline void alu_compute(struct dpu_alu *alu, enum dpu_opcode opcode)
{
	switch (opcode) {
	case DPU_OP_ADD:
		alu_add(alu, alu->a, alu->b, 0);
		break;
	case DPU_OP_ADDC:
		alu_add(alu, alu->a, alu->b, alu->before.carry);
		break;
	case DPU_OP_SUB:
		alu_add(alu, alu->a, ~alu->b, 1);
		break;
	case DPU_OP_SUBC:
		alu_add(alu, alu->a, ~alu->b, alu->before.carry);
		break;
	case DPU_OP_RSUB:
		alu_add(alu, alu->b, ~alu->a, 1);
		break;
	case DPU_OP_RSUBC:
		alu_add(alu, alu->b, ~alu->a, alu->before.carry);
		break;
	case DPU_OP_LSL_ADD:
		alu_add_shifted(alu, alu->a << alu->shift);
		break;
	case DPU_OP_LSL_SUB:
		alu_add_shifted(alu, -(alu->a << alu->shift));
		break;
	case DPU_OP_LSR_ADD:
		alu_add_shifted(alu, alu->a >> alu->shift);
		break;
	case DPU_OP_ROL_ADD:
		alu_add_shifted(alu, rotate_left(alu->a, alu->shift));
		break;
	default:
		alu_result(alu, alu_function(opcode, alu->a, alu->b));
	}
}

/* For mul_step, div_step, movd and swapd. A pair is high half first; @dc may be @db. */
static __always_inline void alu_compute_pair(struct dpu_alu *alu, enum dpu_opcode opcode, u32 *dc,
					     const u32 *db)
{
	u32 high = db[0], low = db[1], shifted = alu->a << alu->shift;

	switch (opcode) {
	case DPU_OP_MUL_STEP:
		dc[1] = high & 1 ? low + shifted : dc[1];
		dc[0] = high >> 1;
		alu_result(alu, high >> 1);
		break;
	case DPU_OP_DIV_STEP:
		dc[1] = low >= shifted ? low - shifted : dc[1];
		dc[0] = high << 1 | (low >= shifted);
		break;
	case DPU_OP_MOVD:
		dc[0] = high;
		dc[1] = low;
		break;
	default:
		dc[0] = low;
		dc[1] = high;
	}
}

static __always_inline bool alu_overflow(const struct dpu_alu *alu)
{
	return ((alu->p ^ alu->x) & (alu->q ^ alu->x)) >> 31;
}

static __always_inline bool alu_less(const struct dpu_alu *alu)
{
	return alu->x >> 31 ^ alu_overflow(alu);
}

/* Both halves of a 64-bit result are zero. */
static __always_inline bool alu_all_zero(const struct dpu_alu *alu)
{
	return !(alu->x | alu->before.result);
}

static __always_inline bool alu_holds(const struct dpu_alu *alu, enum dpu_opcode opcode,
				      enum dpu_condition condition)
{
	switch (condition) {
	case DPU_CC_TRUE:
		return true;
	case DPU_CC_Z:
		return !alu->x;
	case DPU_CC_NZ:
		return alu->x;
	case DPU_CC_XZ:
		return alu_all_zero(alu);
	case DPU_CC_XNZ:
		return !alu_all_zero(alu);
	case DPU_CC_PL:
		return (s32)alu->x >= 0;
	case DPU_CC_MI:
		return (s32)alu->x < 0;
	case DPU_CC_E:
		return !(alu->x & 1);
	case DPU_CC_O:
		return alu->x & 1;
	case DPU_CC_SZ:
		return !alu->a;
	case DPU_CC_SNZ:
		return alu->a;
	case DPU_CC_SPL:
		return (s32)alu->a >= 0;
	case DPU_CC_SMI:
		return (s32)alu->a < 0;
	case DPU_CC_SE:
		return !(alu->a & 1);
	case DPU_CC_SO:
		return alu->a & 1;
	case DPU_CC_C:
	case DPU_CC_GEU:
		return alu->after.carry;
	case DPU_CC_NC:
	case DPU_CC_LTU:
		return !alu->after.carry;
	case DPU_CC_OV:
		return alu_overflow(alu);
	case DPU_CC_NOV:
		return !alu_overflow(alu);
	case DPU_CC_LTS:
		return alu_less(alu);
	case DPU_CC_GES:
		return !alu_less(alu);
	case DPU_CC_LES:
		return alu_less(alu) || !alu->x;
	case DPU_CC_GTS:
		return !(alu_less(alu) || !alu->x);
	case DPU_CC_LEU:
		return !alu->after.carry || !alu->x;
	case DPU_CC_GTU:
		return !(!alu->after.carry || !alu->x);
	case DPU_CC_XLES:
		return alu_less(alu) || alu_all_zero(alu);
	case DPU_CC_XGTS:
		return !(alu_less(alu) || alu_all_zero(alu));
	case DPU_CC_XLEU:
		return !alu->after.carry || alu_all_zero(alu);
	case DPU_CC_XGTU:
		return !(!alu->after.carry || alu_all_zero(alu));
	case DPU_CC_NC5 ... DPU_CC_NC14:
		return !((alu->p ^ alu->q ^ alu->x) >> (condition - DPU_CC_NC5 + 5) & 1);
	case DPU_CC_MAX:
		return alu->x == (opcode == DPU_OP_CLS ? 31 : 32);
	case DPU_CC_NMAX:
		return alu->x != (opcode == DPU_OP_CLS ? 31 : 32);
	case DPU_CC_SH32:
		return alu->b & 32;
	case DPU_CC_NSH32:
		return !(alu->b & 32);
	case DPU_CC_SMALL:
		return !((alu->a | alu->b) & 0xff00);
	case DPU_CC_LARGE:
		return (alu->a | alu->b) & 0xff00;
	default:
		return false;
	}
}

/* Writes a 32-bit result to a register, or widens it into the pair that starts there. */
static __always_inline void write_result(u32 *rc, enum dpu_destination destination, u32 x)
{
	switch (destination) {
	case DPU_DEST_REGISTER:
		rc[0] = x;
		break;
	case DPU_DEST_PAIR_UNSIGNED:
		rc[0] = 0;
		rc[1] = x;
		break;
	case DPU_DEST_PAIR_SIGNED:
		rc[0] = (s32)x >> 31;
		rc[1] = x;
		break;
	default:
		break;
	}
}

#endif
