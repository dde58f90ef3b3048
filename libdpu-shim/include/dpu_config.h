/* SPDX-License-Identifier: MIT */
/* Resets. They act at once, without going through the queue of the rank. */
#ifndef DPU_CONFIG_H
#define DPU_CONFIG_H

#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both stop what is running and clear faults. Load a program again afterwards. */
dpu_error_t dpu_reset_dpu(struct dpu_t *dpu);
dpu_error_t dpu_reset_rank(struct dpu_rank_t *rank);

#ifdef __cplusplus
}
#endif

#endif
