/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DPU_DRIVER_PIN_H
#define DPU_DRIVER_PIN_H

#include "common/copy.h"
#include "uapi/dpu_rank.h"

/**
 * struct dpu_pinned - the memory of a transfer
 * @transfer: its lists point into @pieces, and hold no more than the transfer's length
 * @nr_pieces: how many have been pinned
 * @last_user_page: the caller's address of the page of the last piece
 * @pieces: the caller's blocks, cut at page boundaries, at their kernel addresses. None is empty.
 *          Each run of pieces in the same page holds one pin of it.
 */
struct dpu_pinned {
	struct dpu_transfer transfer;
	size_t nr_pieces;
	unsigned long last_user_page;
	struct dpu_block pieces[];
};

/* Pins all or nothing. The lists of @request must lie within @blocks. Returns an ERR_PTR(). */
struct dpu_pinned *dpu_pin(const struct dpu_rank_transfer *request,
			   const struct dpu_rank_block *blocks);
void dpu_unpin(struct dpu_pinned *pinned);

#endif
