/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions of the DPU programs in selftests/kernel/programs. */
#ifndef SELFTESTS_KERNEL_PROGRAMS_H
#define SELFTESTS_KERNEL_PROGRAMS_H

#include "common/types.h"

struct program {
	u64 count;
	u64 code[];
};

#define INVERT_SIZE 256
#define REGISTER_DUMP_SIZE (DPU_MAX_THREADS * DPU_NR_REGISTERS * 4)

extern const struct program program_invert, program_spin, program_fault;
extern const struct program program_fill_registers, program_dump_registers;

#endif
