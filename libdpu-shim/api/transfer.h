/* SPDX-License-Identifier: MIT */
/* What plain and scatter-gather transfers have in common. */
#ifndef DPU_SHIM_TRANSFER_H
#define DPU_SHIM_TRANSFER_H

#include "libdpu-shim/queue/job.h"

/* Part of a symbol. With a @name, @symbol has yet to be found. */
struct dpu_target {
	const char *name;
	struct dpu_symbol_t symbol;
	u32 offset;
	size_t length;
};

#define DPU_BY_NAME(name, offset, length) (&(struct dpu_target){ name, {}, offset, length })
#define DPU_BY_SYMBOL(symbol, offset, length) (&(struct dpu_target){ NULL, symbol, offset, length })

/* Call it when a DPU of @rank gets another program, so that no transfer has to compare them. */
void dpu_compare_programs(struct dpu_rank_t *rank);
/* Finds @name in the program that all of @set holds. @set has been checked. */
dpu_error_t dpu_find_symbol(struct dpu_set_t set, const char *name, struct dpu_symbol_t *symbol);
/* Checks @set, finds the symbol, and checks that the range lies within it. */
dpu_error_t dpu_target_range(struct dpu_set_t set, struct dpu_target *target,
			     struct dpu_range *range);
dpu_error_t dpu_direction_check(dpu_xfer_t direction);
/* The flags of a job that moves @range. */
unsigned int dpu_transfer_flags(struct dpu_range range, bool async);

#endif
