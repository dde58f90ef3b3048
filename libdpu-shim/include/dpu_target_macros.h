/* SPDX-License-Identifier: MIT */
/* The id of a rank is its dpu_type_t << DPU_TARGET_SHIFT, plus its number. */
#ifndef DPU_TARGET_MACROS_H
#define DPU_TARGET_MACROS_H

#include <limits.h>

#include <dpu_target.h>

#define DPU_TARGET_LOG2_SIZE 4
#define DPU_TARGET_SHIFT 12
#define DPU_TARGET_MASK 0xfff

#endif
