/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The window: a rank as the host's memory controller shows it.
 *
 * Each 64-byte cache line holds one 8-byte word of each chip, with byte i of chip c at 8 * i + c.
 * That holds for commands, results and MRAM alike.
 */
#ifndef DPU_COMMON_WINDOW_H
#define DPU_COMMON_WINDOW_H

#include "common/geometry.h"

#define DPU_WINDOW_SIZE (8ULL << 30)
#define DPU_LINE_SIZE 64
#define DPU_WINDOW_COMMAND 0x20000
#define DPU_WINDOW_RESULT 0x28000

/* No MRAM offset has this bit. The control lines may alias anywhere in the half that does. */
#define DPU_WINDOW_CONTROL_BIT 0x20000ULL

/* Each aligned run of this many bytes of an MRAM lies in lines DPU_RUN_STRIDE apart. */
#define DPU_RUN_SIZE 0x2000
#define DPU_RUN_STRIDE 128

/* The line that holds the word at @address, a multiple of 8, of the DPUs of line @member. */
static inline u64 dpu_window_offset(unsigned int member, u32 address)
{
	u64 rotated = (address & ~0x3fc000U) | (address >> 1 & 0x1fc000) | (address & 0x4000) << 7;

	return 0x40000 * (member % 4) + DPU_LINE_SIZE * (member / 4) +
	       rotated % DPU_RUN_SIZE / DPU_MRAM_ALIGN * DPU_RUN_STRIDE +
	       rotated / DPU_RUN_SIZE * 0x100000;
}

/* How many of @size bytes from @address lie in the run that holds the first. */
static inline u32 dpu_run_part(u32 address, u32 size)
{
	return min_t(u32, size, DPU_RUN_SIZE - address % DPU_RUN_SIZE);
}

/* The member whose MRAM is at @offset, which must not have DPU_WINDOW_CONTROL_BIT. */
static inline unsigned int dpu_window_member(u64 offset)
{
	return offset / 0x40000 % 4 + offset / DPU_LINE_SIZE % 2 * 4;
}

/**
 * struct dpu_window - a mapped window, and how to treat it
 * @base: DPU_WINDOW_SIZE bytes, aligned to a line
 * @engine: the vector code to use, see common/copy.h
 * @coherent: caches need no flushing
 * @split_commands: a command may arrive as eight 8-byte stores, so AVX-512 is not needed
 */
struct dpu_window {
	u8 *base;
	const struct dpu_copy_engine *engine;
	bool coherent;
	bool split_commands;
};

/*
 * Write the command line and read the result line; words are in CI order, not transposed.
 * Unless @window->split_commands, a commit uses AVX-512: the kernel wraps it in
 * kernel_fpu_begin().
 */
void dpu_window_commit(const struct dpu_window *window, const u64 words[DPU_NR_CIS]);
void dpu_window_update(const struct dpu_window *window, u64 words[DPU_NR_CIS]);

/* Turns 8 words into a line, or a line into 8 words. @to and @from may be the same. */
void dpu_transpose_line(void *to, const void *from);

#endif
