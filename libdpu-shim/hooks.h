/* SPDX-License-Identifier: MIT */
/* What the rest of the library asks of program/ and debug/. */
#ifndef DPU_SHIM_HOOKS_H
#define DPU_SHIM_HOOKS_H

#include "libdpu-shim/rank.h"

/* Finds @name in the program that all of @set holds. @set has been checked. Allocates nothing. */
dpu_error_t dpu_find_symbol(struct dpu_set_t set, const char *name, struct dpu_symbol_t *symbol);

/* The rest are called with the rank's lock held. */

/* The rank has been opened, and nothing has been sent to it yet. */
dpu_error_t dpu_on_alloc(struct dpu_rank_t *rank);
/* The rank is about to be freed: drops its DPUs' programs, and @rank->debug. */
void dpu_on_free(struct dpu_rank_t *rank);
/* @dpus have just been reset. */
void dpu_on_reset(struct dpu_rank_t *rank, u64 dpus);

/*
 * Logs why @dpus are in fault, and leaves the explanation as this thread's detail. They stay in
 * fault. Other DPUs of the rank may still be running.
 */
void dpu_explain_faults(struct dpu_rank_t *rank, u64 dpus);

#endif
