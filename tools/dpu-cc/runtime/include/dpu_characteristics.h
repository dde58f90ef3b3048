/* SPDX-License-Identifier: MIT */
/* The chip that -mcpu= has chosen. */
#ifndef __DPU_DPU_CHARACTERISTICS_H
#define __DPU_DPU_CHARACTERISTICS_H

#define DPU_NR_WORK_REGS 24

#ifdef __dpu_v1B__
#define DPU_NR_ATOMIC_BITS 64
#define DPU_NR_THREADS 16
#else
#define DPU_NR_ATOMIC_BITS 256
#define DPU_NR_THREADS 24
#endif

#endif
