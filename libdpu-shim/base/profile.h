/* SPDX-License-Identifier: MIT */
/* The settings of an allocation. docs/profiles.md describes each. */
#ifndef DPU_SHIM_PROFILE_H
#define DPU_SHIM_PROFILE_H

#include <dpu_error.h>

#include "common/copy.h"

#define DPU_PROFILE_PATH_SIZE 256
#define DPU_MAX_COPY_THREADS 8
#define DPU_MAX_WORKERS 8
#define DPU_MAX_SIM_RANKS 1024

/* Beside the values of enum dpu_simd. */
#define DPU_SIMD_AUTO 0xff

enum dpu_backend_choice {
	DPU_BACKEND_AUTO,
	DPU_BACKEND_HW,
	DPU_BACKEND_SIMULATOR,
};

/* Each value is a number: a choice is its enumerator, and a boolean 0 or 1. */
struct dpu_profile {
	u64 backend;
	u64 chip_id;
	u64 region_mode;
	u64 vendor_abi;
	u64 sg_enable;
	u64 sg_max_blocks;
	u64 nr_jobs;
	u64 nr_workers;
	u64 nr_copy_threads;
	u64 dispatch_on_all_ranks;
	u64 alloc_timeout;
	u64 disabled_mask;
	u64 disable_reset;
	u64 disable_mux_switch;
	u64 ignore_version;
	u64 ignore_vpd;
	u64 clock_division;
	u64 fck_frequency;
	u64 simd;
	u64 sim_ranks;
	u64 sim_window;
	u64 sim_schedule;
	u64 sim_check;
	u64 sim_threads;
	char rank_path[DPU_PROFILE_PATH_SIZE];
};

/* Reads UPMEM_PROFILE_BASE, then @argument, which may be NULL, then UPMEM_PROFILE. */
dpu_error_t dpu_profile_read(struct dpu_profile *profile, const char *argument);

/* The vectors that @profile asks for. */
enum dpu_simd dpu_profile_simd(const struct dpu_profile *profile);
/* As a profile spells it. */
const char *dpu_simd_name(unsigned int simd);

#endif
