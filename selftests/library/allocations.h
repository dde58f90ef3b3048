/* SPDX-License-Identifier: MIT */
#ifndef DPU_BENCH_ALLOCATIONS_H
#define DPU_BENCH_ALLOCATIONS_H

#include <stdatomic.h>

/* Calls of malloc(), calloc() and realloc() anywhere in a program that links allocations.c. */
extern atomic_ulong nr_allocations;

#endif
