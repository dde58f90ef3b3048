/* SPDX-License-Identifier: MIT */
/* The codes with which the runtime halts a DPU. The host library explains each one. */
#ifndef __DPU_DPUFAULT_H
#define __DPU_DPUFAULT_H

/* Faults of the language. */
#define __FAULT_DIVISION_BY_ZERO__ 2
#define __FAULT_HALT__ 4
#define __FAULT_ASSERT_FAILED__ 3

/* Resources that ran out. */
#define __FAULT_ALLOC_HEAP_FULL__ 1
#define __FAULT_PRINTF_OVERFLOW__ 5

/* Calls that were misused. */
#define __FAULT_MRAM_UNALIGNED__ 8
#define __FAULT_ALREADY_PROFILING__ 6
#define __FAULT_NOT_PROFILING__ 7
#define __FAULT_PFM_COUNTER_INCOMPATIBILITY__ 9

/* Halts the DPU with one of these codes. */
#define __dpu_fault(code) __extension__({ __asm__ volatile("fault %0" : : "i"(code) : "memory"); })

#endif
