/* SPDX-License-Identifier: MIT */
/*
 * What libdpu-shim offers beyond the vendor's interface.
 *
 * Structures only ever grow at their end. The caller sets the member `size` of one that it
 * passes, and no byte past that size is written. Strings in arrays always end with a NUL.
 */
#ifndef DPU_SHIM_H
#define DPU_SHIM_H

#include <dpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "0.1.0". */
const char *dpu_shim_version(void);

/*
 * The cause of the last error that a call returned to this thread, such as the explanation of a
 * fault, even if a queued job met it. It may have several lines, and is empty before the first
 * error. The text belongs to the thread, and its next error overwrites it.
 */
const char *dpu_shim_last_error(void);

/*
 * dpu_prepare_xfer() and a push in one call, which threads can make on one rank at once. `buffers`
 * has a pointer for each DPU of `set`, in the order of DPU_FOREACH(); NULL skips a DPU. The array
 * is copied, and prepared pointers are left alone. `symbol` counts only if `name` is NULL.
 */
dpu_error_t dpu_shim_transfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name,
			      struct dpu_symbol_t symbol, uint32_t offset, size_t length,
			      void *const buffers[], dpu_xfer_flags_t flags);

enum dpu_shim_mode {
	DPU_SHIM_MODE_NONE = 0,
	DPU_SHIM_MODE_PERF = 1,
	DPU_SHIM_MODE_SAFE = 2,
	DPU_SHIM_MODE_HYBRID = 3,
};

/* "perf", "safe", "hybrid", or "none" for anything else. */
const char *dpu_shim_mode_name(uint32_t mode);

enum dpu_shim_state {
	DPU_SHIM_STATE_FREE = 0,
	DPU_SHIM_STATE_OWNED = 1,
	DPU_SHIM_STATE_OFFLINE = 2,
};

/* A rank, as anyone can see it. */
struct dpu_shim_rank {
	uint32_t size;
	/* N in /sys/class/dpu_rank/dpu_rankN, and outside a container in /dev/dpu_rankN. */
	uint32_t number;
	/* HW or FUNCTIONAL_SIMULATOR. */
	uint32_t backend;
	/* An enum dpu_shim_state. */
	uint32_t state;
	uint32_t chip_id;
	/* The DPUs run at fck_mhz / clock_divider. */
	uint32_t fck_mhz;
	uint32_t clock_divider;
	/* These four are -1 when unknown. */
	int32_t numa_node;
	int32_t channel;
	int32_t owner_pid;
	int32_t owner_uid;
	/* Bit N is set if the enum dpu_shim_mode N may be chosen. 0 on the simulator. */
	uint32_t modes;
	/* The owner's enum dpu_shim_mode. */
	uint32_t mode;
	/* 0 if this process has permission to open the rank, else an errno. */
	int32_t access_error;
	/* Bit 8 * CI + member is set for each DPU that does not work. */
	uint64_t dead_dpus;
	/* "v1A" or "v1B"; empty if the chips did not answer, or are of an unknown kind. */
	char chip[8];
	/* Its node. Empty on the simulator, and if /dev has none. */
	char path[64];
	/* 1 under the vendor's driver, which tells most dead DPUs only to the rank's owner. */
	uint32_t dead_dpus_unknown;
	/* Why the rank is offline, or is open only for repair; else empty. */
	char reason[96];
	/* If there is an access_error: its text, and what to do. */
	char no_access[160];
};

/*
 * Calls `visit` for each rank of the backend that `profile` selects, in order of number, without
 * taking any. If there is none, gives DPU_ERR_ALLOCATION, and dpu_shim_last_error() says why and
 * what to do. Nothing is logged about that, so "backend=hw" is a quiet test for hardware.
 */
dpu_error_t dpu_shim_list_ranks(const char *profile,
				void (*visit)(const struct dpu_shim_rank *rank, void *context),
				void *context);

struct dpu_shim_limit {
	uint32_t size;
	uint64_t value;
	/* A stable identifier, such as "mram_size". */
	const char *name;
	/* Such as "bytes". */
	const char *unit;
	/* In words: what sets it, and how to change it. */
	const char *set_by;
};

/* Calls `visit` for each limit of the first working rank of dpu_shim_list_ranks(). */
dpu_error_t dpu_shim_list_limits(const char *profile,
				 void (*visit)(const struct dpu_shim_limit *limit, void *context),
				 void *context);

enum dpu_shim_origin {
	DPU_SHIM_ORIGIN_DEFAULT = 0,
	DPU_SHIM_ORIGIN_PROFILE_BASE = 1,
	DPU_SHIM_ORIGIN_ARGUMENT = 2,
	DPU_SHIM_ORIGIN_PROFILE = 3,
};

struct dpu_shim_setting {
	uint32_t size;
	/* An enum dpu_shim_origin. */
	uint32_t origin;
	/* "default", "UPMEM_PROFILE_BASE", "argument" or "UPMEM_PROFILE". */
	const char *origin_name;
	const char *key;
	/* As a profile would spell it. Valid during the visit. */
	const char *value;
};

/* Calls `visit` for each key that has an effect, as an allocation with `profile` would see it. */
dpu_error_t dpu_shim_list_settings(const char *profile,
				   void (*visit)(const struct dpu_shim_setting *setting,
						 void *context),
				   void *context);

/* How this process uses a rank that it owns. Counts start at the allocation. */
struct dpu_shim_usage {
	uint32_t size;
	/* HW or FUNCTIONAL_SIMULATOR. */
	uint32_t backend;
	/* An enum dpu_shim_mode; DPU_SHIM_MODE_NONE on the simulator. */
	uint32_t mode;
	/* 1 if the driver is reached through the vendor's ioctls alone. */
	uint32_t vendor_abi;
	/* Commands sent to the control interfaces. */
	uint64_t commands;
	/* The ioctls that carried commands, moved MRAM, and waited for a run. */
	uint64_t command_ioctls;
	uint64_t transfer_ioctls;
	uint64_t wait_ioctls;
	/* "mapped", "ioctl" or "model": how commands travel, and how MRAM does. */
	char control_path[16];
	char data_path[16];
	/* "none", "avx2" or "avx512": the vectors of a mapped data path. */
	char simd[16];
};

/* `set` is one rank, or one DPU of it; else DPU_ERR_INVALID_DPU_SET. */
dpu_error_t dpu_shim_get_usage(struct dpu_set_t set, struct dpu_shim_usage *usage);

/*
 * For code that must know when the library has finished with the buffers of asynchronous calls.
 * `function` is called once, when this thread has called dpu_shim_set_release() again and every job
 * that it queued in between has ended or been discarded. Any thread may make that call, and the
 * queue waits for it. A NULL `function` only ends the last setting.
 */
dpu_error_t dpu_shim_set_release(void (*function)(void *argument), void *argument);

/*
 * Discards the queued jobs of the ranks of `set`, and ends every wait for their runs. Any thread
 * may call it. From then on, every job on those ranks fails, and only dpu_free() is left to do.
 */
dpu_error_t dpu_shim_cancel(struct dpu_set_t set);

#ifdef __cplusplus
}
#endif

#endif
