/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DPU_DRIVER_PIN_H
#define DPU_DRIVER_PIN_H

#include "driver/region/region.h"

typedef int dpu_move_fn(void *context, struct dpu_part *part);

/*
 * Cuts a transfer into parts that pin no more than the limit, and calls @move with each while it is
 * pinned. If any block is bad, nothing is moved. The lists of @request must lie within @blocks.
 */
int dpu_move_in_parts(const struct dpu_rank_transfer *request, const struct dpu_rank_block *blocks,
		      dpu_move_fn *move, void *context);

#endif
