/* SPDX-License-Identifier: MIT */
/* Starting DPUs and polling them yourself. These act at once, ahead of the queue of the rank. */
#ifndef DPU_RUNNER_H
#define DPU_RUNNER_H

#include <stdbool.h>
#include <stdint.h>

#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Start tasklet 0 at address 0, and return. DPU_ERR_DPU_ALREADY_RUNNING if one is running. */
dpu_error_t dpu_boot_dpu(struct dpu_t *dpu);
dpu_error_t dpu_boot_rank(struct dpu_rank_t *rank);

/* Start any tasklet: where it stopped if @resume is set, else at address 0. */
dpu_error_t dpu_launch_thread_on_dpu(struct dpu_t *dpu, dpu_thread_t thread, bool resume);
dpu_error_t dpu_launch_thread_on_rank(struct dpu_rank_t *rank, dpu_thread_t thread, bool resume);

/* Ask the hardware. */
dpu_error_t dpu_poll_dpu(struct dpu_t *dpu, bool *running, bool *fault);
dpu_error_t dpu_poll_rank(struct dpu_rank_t *rank);

/*
 * What the last poll saw. During a run of dpu_launch() they poll first. A DPU that has faulted
 * counts as done.
 */
dpu_error_t dpu_status_dpu(struct dpu_t *dpu, bool *done, bool *fault);
dpu_error_t dpu_status_rank(struct dpu_rank_t *rank, bool *done, bool *fault);

/* The same in detail, with a bit for each member of each CI. It belongs to the rank. */
struct _dpu_run_context_t {
	dpu_bitfield_t dpu_running[DPU_MAX_NR_CIS], dpu_in_fault[DPU_MAX_NR_CIS];
	dpu_error_t poll_status;
	uint8_t nb_dpu_running;
};

typedef struct _dpu_run_context_t *dpu_run_context_t;

dpu_run_context_t dpu_get_run_context(struct dpu_rank_t *rank);

#ifdef __cplusplus
}
#endif

#endif
