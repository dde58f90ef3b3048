/* SPDX-License-Identifier: MIT */
/* What a tasklet knows about itself. */
#ifndef __DPU_DEFS_H
#define __DPU_DEFS_H

#include <attributes.h>
#include <dpufault.h>
#include <macro_utils.h>
#include <sysdef.h>

#define __ATTRIBUTE_NO_RETURN__ __NO_RETURN

/* The number of the calling tasklet, from 0 to NR_TASKLETS - 1. */
__dpu_inline sysname_t me(void)
{
	return __builtin_dpu_tid();
}

/* Halts the whole DPU with a fault, which makes the launch fail. */
__dpu_inline __NO_RETURN void halt(void)
{
	__builtin_trap();
}

/* How many 32-bit words of this tasklet's stack are free. It is negative after an overflow. */
int check_stack(void);

#endif
