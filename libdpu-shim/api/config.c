// SPDX-License-Identifier: MIT
/* Resets, ahead of the queue. */
#include <dpu_config.h>

#include "libdpu-shim/debug/debug.h"

dpu_error_t dpu_reset_rank(struct dpu_rank_t *rank)
{
	dpu_error_t error = dpu_enter_rank(rank);

	if (error)
		return error;
	error = dpu_rank_reset(rank);
	if (!error)
		dpu_debug_reset(rank, rank->enabled);
	return dpu_leave(rank, error);
}

dpu_error_t dpu_reset_dpu(struct dpu_t *dpu)
{
	dpu_error_t error = dpu_enter_dpu(dpu);

	if (error)
		return error;
	error = dpu_rank_reset_dpus(dpu->rank, BIT_ULL(dpu->number));
	if (!error)
		dpu_debug_reset(dpu->rank, BIT_ULL(dpu->number));
	return dpu_leave(dpu->rank, error);
}
