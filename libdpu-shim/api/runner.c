// SPDX-License-Identifier: MIT
/* Booting and polling DPUs ahead of the queue. */
#include "libdpu-shim/rank/set.h"

dpu_error_t dpu_status_rank(struct dpu_rank_t *rank, bool *done, bool *fault)
{
	return dpu_set_status(dpu_set_from_rank(&rank), done, fault);
}

dpu_error_t dpu_status_dpu(struct dpu_t *dpu, bool *done, bool *fault)
{
	return dpu_set_status(dpu_set_from_dpu(dpu), done, fault);
}

dpu_error_t dpu_poll_rank(struct dpu_rank_t *rank)
{
	dpu_error_t error = dpu_enter_rank(rank);

	return error ?: dpu_leave(rank, dpu_rank_poll(rank));
}

dpu_error_t dpu_poll_dpu(struct dpu_t *dpu, bool *running, bool *fault)
{
	dpu_error_t error = dpu_poll_rank(dpu->rank);
	bool done;

	if (!error)
		error = dpu_status_dpu(dpu, &done, fault);
	if (!error)
		*running = !done;
	return error;
}

dpu_run_context_t dpu_get_run_context(struct dpu_rank_t *rank)
{
	return &rank->run_context;
}

static dpu_error_t launch_thread(struct dpu_set_t set, dpu_thread_t thread, bool resume)
{
	struct dpu_rank_t *rank = dpu_set_rank(set, 0);
	dpu_error_t error = dpu_set_check(set);
	u64 dpus = dpu_set_dpus(set, 0);

	if (error)
		return error;
	if (thread >= rank->chip->nr_threads)
		return dpu_fail(DPU_ERR_INVALID_THREAD_ID, "there is no thread %u: a %s DPU has %u",
				thread, rank->chip->name, rank->chip->nr_threads);

	dpu_lock_rank(rank);
	error = resume ? DPU_OK : dpu_rank_refresh(rank);
	if (!error && !resume && rank->running & dpus)
		error = dpu_fail(DPU_ERR_DPU_ALREADY_RUNNING,
				 "cannot boot: %u of these DPUs of rank %u are still running",
				 hweight64(rank->running & dpus), dpu_rank_number(rank));
	if (!error)
		error = dpu_rank_boot(rank, dpus, thread, resume);
	return dpu_leave(rank, error);
}

dpu_error_t dpu_launch_thread_on_rank(struct dpu_rank_t *rank, dpu_thread_t thread, bool resume)
{
	return launch_thread(dpu_set_from_rank(&rank), thread, resume);
}

dpu_error_t dpu_launch_thread_on_dpu(struct dpu_t *dpu, dpu_thread_t thread, bool resume)
{
	return launch_thread(dpu_set_from_dpu(dpu), thread, resume);
}

dpu_error_t dpu_boot_rank(struct dpu_rank_t *rank)
{
	return dpu_launch_thread_on_rank(rank, DPU_BOOT_THREAD, false);
}

dpu_error_t dpu_boot_dpu(struct dpu_t *dpu)
{
	return dpu_launch_thread_on_dpu(dpu, DPU_BOOT_THREAD, false);
}
