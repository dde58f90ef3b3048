/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Every instruction that touches a window from the host's side.
 *
 * A window is mapped write-back, yet DPUs change what is behind it and the caches never hear of
 * that. So stores bypass the caches, and a line is flushed before it is loaded. selftests/copy
 * replaces this header with a model of a cache: nothing else may dereference a window.
 */
#ifndef DPU_COMMON_CACHE_H
#define DPU_COMMON_CACHE_H

#include "common/types.h"

#define __dpu_avx2 __attribute__((__target__("avx2")))
#define __dpu_avx512 __attribute__((__target__("avx512f,avx512bw")))

/* Completes earlier loads, stores and flushes before any later one starts. */
static inline void dpu_fence(void)
{
	asm volatile("mfence" : : : "memory");
}

static inline void dpu_flush(const u8 *line)
{
	asm volatile("clflush %0" : : "m"(*line) : "memory");
}

/* Several of these can be in flight. A CPU that lacks it is given the scalar engine. */
static inline void dpu_flush_overlapped(const u8 *line)
{
	asm volatile("clflushopt %0" : : "m"(*line) : "memory");
}

static inline void dpu_prefetch(const u8 *line)
{
	asm volatile("prefetcht0 %0" : : "m"(*line));
}

/* One load, which the compiler can neither drop nor move: the result line is a device. */
static inline u64 dpu_load_word(const u8 *from)
{
	u64 word;

	asm volatile("movq %1, %0" : "=r"(word) : "m"(*(const u64 *)from));
	return word;
}

/* Non-temporal stores wait in a write-combining buffer, in no order, until a fence. */
static inline void dpu_stream_word(u8 *to, u64 word)
{
	asm volatile("movnti %1, %0" : "=m"(*(u64 *)to) : "r"(word));
}

/* Macros, to serve vectors of either width. The window's side is aligned. */
#define dpu_load_vector(vector, from) \
	asm volatile("vmovaps %1, %0" : "=v"(*(vector)) : "m"(*(typeof(vector))(from)))
#define dpu_stream_vector(to, vector) \
	asm volatile("vmovntdq %1, %0" : "=m"(*(typeof(vector))(to)) : "v"(*(vector)))

#endif
