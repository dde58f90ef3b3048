/* SPDX-License-Identifier: MIT */
/* Helpers for writing macros. */
#ifndef __DPU_MACRO_UTILS_H
#define __DPU_MACRO_UTILS_H

#include <dpu_characteristics.h>

/* Each expands its arguments first. */
#define __CONCAT(left, right) __PASTE(left, right)
#define __STR(text) __QUOTE(text)
#define __PASTE(left, right) left##right
#define __QUOTE(text) #text

/* Calls @macro with the number of each thread that the chip has, from the highest down. */
#define __FOR_EACH_THREAD(macro) __CONCAT(__REPEAT_, DPU_NR_THREADS)(macro)

/* clang-format off */
#define __REPEAT_24(macro) macro(23) __REPEAT_23(macro)
#define __REPEAT_23(macro) macro(22) __REPEAT_22(macro)
#define __REPEAT_22(macro) macro(21) __REPEAT_21(macro)
#define __REPEAT_21(macro) macro(20) __REPEAT_20(macro)
#define __REPEAT_20(macro) macro(19) __REPEAT_19(macro)
#define __REPEAT_19(macro) macro(18) __REPEAT_18(macro)
#define __REPEAT_18(macro) macro(17) __REPEAT_17(macro)
#define __REPEAT_17(macro) macro(16) __REPEAT_16(macro)
#define __REPEAT_16(macro) macro(15) __REPEAT_15(macro)
#define __REPEAT_15(macro) macro(14) __REPEAT_14(macro)
#define __REPEAT_14(macro) macro(13) __REPEAT_13(macro)
#define __REPEAT_13(macro) macro(12) __REPEAT_12(macro)
#define __REPEAT_12(macro) macro(11) __REPEAT_11(macro)
#define __REPEAT_11(macro) macro(10) __REPEAT_10(macro)
#define __REPEAT_10(macro) macro(9) __REPEAT_9(macro)
#define __REPEAT_9(macro) macro(8) __REPEAT_8(macro)
#define __REPEAT_8(macro) macro(7) __REPEAT_7(macro)
#define __REPEAT_7(macro) macro(6) __REPEAT_6(macro)
#define __REPEAT_6(macro) macro(5) __REPEAT_5(macro)
#define __REPEAT_5(macro) macro(4) __REPEAT_4(macro)
#define __REPEAT_4(macro) macro(3) __REPEAT_3(macro)
#define __REPEAT_3(macro) macro(2) __REPEAT_2(macro)
#define __REPEAT_2(macro) macro(1) __REPEAT_1(macro)
#define __REPEAT_1(macro) macro(0) __REPEAT_0(macro)
#define __REPEAT_0(macro)
/* clang-format on */

#endif
