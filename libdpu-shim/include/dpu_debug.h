/* SPDX-License-Identifier: MIT */
/*
 * Reading and changing the tasklets of one DPU, on any backend. The calls act at once, ahead of the
 * rank's queue. They use the arrays of a struct dpu_context_t, which must be as long as
 * dpu_context_fill_from_rank() makes them. dpu_inspect.h gives the same facts with an explanation.
 */
#ifndef DPU_DEBUG_H
#define DPU_DEBUG_H

#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Allocates the arrays of @context for the chips of @rank. The three memories are left NULL. */
dpu_error_t dpu_context_fill_from_rank(struct dpu_context_t *context, struct dpu_rank_t *rank);

/* Frees the arrays, not @context itself, which may be NULL. */
void dpu_free_dpu_context(struct dpu_context_t *context);

/*
 * The first reads the program counters; the second the registers, flags and atomic bits. A DPU that
 * was running carries on afterwards, and one in fault stays in fault.
 */
dpu_error_t dpu_extract_pcs_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context);
dpu_error_t dpu_extract_context_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context);

/* Writes all that those two read. It neither starts nor stops a tasklet. */
dpu_error_t dpu_restore_context_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context);

/*
 * Stops the DPU, and reads its program counters, its faults, and which tasklets were running. The
 * program counter of a tasklet in fault is that of the faulting instruction. The last argument is
 * not used.
 */
dpu_error_t dpu_initialize_fault_process_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context,
						 mram_addr_t error_store_addr);

/*
 * Clears any fault, and resumes the tasklets that @context lists as running; dpu_sync() waits for
 * them. A tasklet that was in fault repeats its instruction, so first remove the cause, or move
 * the tasklet on with dpu_restore_context_for_dpu().
 */
dpu_error_t dpu_finalize_fault_process_for_dpu(struct dpu_t *dpu, struct dpu_context_t *context);

#ifdef __cplusplus
}
#endif

#endif
