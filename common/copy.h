/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Copies between host memory and MRAM in a window. Nothing here touches the mux, allocates or
 * sleeps, so the kernel calls it under kernel_fpu_begin(), a bounded size at a time.
 */
#ifndef DPU_COMMON_COPY_H
#define DPU_COMMON_COPY_H

#include "common/window.h"

enum dpu_simd {
	DPU_SIMD_NONE,
	DPU_SIMD_AVX2,
	DPU_SIMD_AVX512,
};

/* The widest vectors that this CPU has and the system has enabled. */
enum dpu_simd dpu_simd_available(void);
/* DPU_SIMD_NONE gives the scalar reference. */
const struct dpu_copy_engine *dpu_copy_engine(enum dpu_simd simd);

/* Host memory of any length, zero included, and any alignment. */
struct dpu_block {
	u8 *data;
	u32 length;
};

/*
 * A position in a list of blocks: @offset bytes into @block, which may be its very end. The list
 * stops before @end.
 */
struct dpu_cursor {
	const struct dpu_block *block;
	const struct dpu_block *end;
	u32 offset;
};

/**
 * struct dpu_transfer - the host side of a transfer
 * @to_mram: the direction
 * @dpus: the DPUs that take part
 * @keep: other DPUs whose MRAM a write must preserve, which costs a read of their lines. The
 *        remaining lanes of a written line get zeros, unless their mux drops the write.
 * @buffers: NULL, or in place of @cursors, a buffer for each DPU number. Every call starts at
 *           their first byte.
 * @cursors: by DPU number. Past the end of its list, a DPU is sent zeros, and what it gives
 *           is dropped.
 */
struct dpu_transfer {
	bool to_mram;
	u64 dpus;
	u64 keep;
	void *const *buffers;
	struct dpu_cursor cursors[DPU_NR_DPUS];
};

/*
 * Moves @size bytes at MRAM @address, both multiples of 8, for the lines in @members, and
 * advances their cursors. Calls on different lines may run at once; members m and m + 4 are
 * neighbours in the window, and are fastest in one call.
 */
void dpu_window_transfer(const struct dpu_window *window, struct dpu_transfer *transfer, u8 members,
			 u32 address, u32 size);

/* Writes the same bytes to each of @dpus. A NULL @data stands for zeros. */
void dpu_window_broadcast(const struct dpu_window *window, u64 dpus, u64 keep, u32 address,
			  const void *data, u32 size);

/*
 * One DPU's bytes, at any address and size, with no cache maintenance and no store to another
 * lane: the view from inside the DIMM, for the model.
 */
void dpu_lane_write(u8 *window, unsigned int dpu, u32 address, const void *data, u32 size);
void dpu_lane_read(const u8 *window, unsigned int dpu, u32 address, void *data, u32 size);

#endif
