/* SPDX-License-Identifier: MIT */
#ifndef DPU_SHIM_ERROR_H
#define DPU_SHIM_ERROR_H

#include <dpu_error.h>

/* The vendor's numbers, which the error of an asynchronous job carries. */
enum dpu_job_kind {
	DPU_JOB_NONE,
	DPU_JOB_LAUNCH_RANK,
	DPU_JOB_LAUNCH_DPU,
	DPU_JOB_SYNC,
	DPU_JOB_SYNC_PARALLEL,
	DPU_JOB_WRITE_WRAM,
	DPU_JOB_WRITE_WRAM_PARALLEL,
	DPU_JOB_WRITE_FIFO,
	DPU_JOB_WRITE_IRAM,
	DPU_JOB_WRITE_MRAM,
	DPU_JOB_READ_WRAM,
	DPU_JOB_READ_WRAM_PARALLEL,
	DPU_JOB_READ_FIFO,
	DPU_JOB_READ_IRAM,
	DPU_JOB_READ_MRAM,
	DPU_JOB_BROADCAST_WRAM,
	DPU_JOB_BROADCAST_IRAM,
	DPU_JOB_BROADCAST_MRAM,
	DPU_JOB_CALLBACK,
	DPU_JOB_CALLBACK_PARALLEL,
	DPU_JOB_LOAD,
};

/* The error of a job that nobody was waiting for. */
dpu_error_t dpu_tag_error(dpu_error_t error, enum dpu_job_kind kind);

#endif
