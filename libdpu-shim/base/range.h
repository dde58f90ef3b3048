/* SPDX-License-Identifier: MIT */
#ifndef DPU_SHIM_RANGE_H
#define DPU_SHIM_RANGE_H

#include <dpu_error.h>

#include "common/geometry.h"

enum dpu_memory {
	DPU_MEMORY_WRAM,
	DPU_MEMORY_IRAM,
	DPU_MEMORY_MRAM,
};

/* Bytes of one memory, counted from its start. An instruction is 8 bytes. */
struct dpu_range {
	enum dpu_memory memory;
	u64 offset;
	u64 size;
};

/* The range at an executable's @address. */
struct dpu_range dpu_range_at(u32 address, u64 size);
/* Fails with DPU_ERR_INVALID_*_ACCESS if @range is misaligned, or passes the memory's end. */
dpu_error_t dpu_range_check(const struct dpu_chip *chip, struct dpu_range range);
dpu_error_t dpu_range_check_alignment(struct dpu_range range);
/* For a caller's buffer, which must not be NULL: further down, that would mean zeros. */
dpu_error_t dpu_buffer_check(const void *data, u64 size);

#endif
