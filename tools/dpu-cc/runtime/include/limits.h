/* SPDX-License-Identifier: MIT */
/* The limits of the integer types. */
#ifndef __DPU_LIMITS_H
#define __DPU_LIMITS_H

#include <stdint.h>
#include_next <limits.h>

#define WORD_BIT 32
#define LONG_BIT 64

#endif
