/* SPDX-License-Identifier: MIT */
/* A rank that this process owns, and its DPUs. */
#ifndef DPU_SHIM_RANK_H
#define DPU_SHIM_RANK_H

#include <pthread.h>

#include <dpu.h>
#include <dpu_runner.h>
#include <dpu_target_macros.h>

#include "common/control.h"
#include "libdpu-shim/profile.h"
#include "libdpu-shim/report.h"
#include "isa/executable.h"

/**
 * struct dpu_t - one DPU, enabled or not
 * @rank: first, where the vendor's Java binding reads it
 * @program: what was last loaded, or NULL
 * @number: 8 * CI + member
 */
struct dpu_t {
	struct dpu_rank_t *rank;
	struct dpu_program_t *program;
	unsigned int number;
};

/**
 * struct dpu_rank_t - one rank
 * @lock: recursive; guards @link and the run state. No thread sleeps on a run while holding it.
 * @link: the way to the control interfaces
 * @enabled: the DPUs in use. Unlike &dpu_link.enabled it never changes, so it needs no lock.
 * @chip: the chips' version
 * @clock: the clock in effect
 * @id: as dpu_get_rank_id() gives it
 * @numa_node: or -1
 * @profile: the settings of its allocation
 * @model: NULL unless the rank is simulated
 * @running: DPUs that were running at the last poll, or were booted since
 * @faulted: DPUs that were in fault at the last poll
 * @dpus: by number
 * @debug: belongs to the hooks of hooks.h; starts as NULL
 * @transport: see transport/transport.h
 * @queue: see queue.h
 * @allocation: the set that it was allocated in
 * @first_index: how many DPUs come before it in that set
 * @awaited: DPUs launched by a job, whose fault would fail the next job
 * @prepared: the pointers of dpu_prepare_xfer(): the application's, and a blocking callback's
 * @gathered: room for the blocks of a scatter-gather transfer, kept from one to the next
 * @gathered_capacity: its length
 * @description: what dpu_get_description() lends
 * @run_context: @running and @faulted in the vendor's form
 */
struct dpu_rank_t {
	pthread_mutex_t lock;
	struct dpu_link link;
	u64 enabled;
	const struct dpu_chip *chip;
	struct dpu_clock clock;
	dpu_id_t id;
	int numa_node;
	struct dpu_profile profile;
	struct dpu_model *model;
	u64 running;
	u64 faulted;
	struct dpu_t dpus[DPU_NR_DPUS];
	void *debug;

	struct dpu_transport *transport;
	struct dpu_queue *queue;
	struct dpu_allocation *allocation;
	u32 first_index;
	u64 awaited;
	void *prepared[2][DPU_NR_DPUS];
	struct dpu_block *gathered;
	size_t gathered_capacity;
	struct _dpu_description_t *description;
	struct _dpu_run_context_t run_context;
};

/* The number that messages give a rank: the driver's, on hardware. */
static inline unsigned int dpu_rank_number(const struct dpu_rank_t *rank)
{
	return rank->id & DPU_TARGET_MASK;
}

/* How messages name a DPU: rank, CI and member. */
#define DPU_NAME "DPU %u.%u.%u"
#define DPU_NAME_OF(dpu) \
	dpu_rank_number((dpu)->rank), dpu_ci_of((dpu)->number), dpu_member_of((dpu)->number)

/* Turns 0 or a negative errno of common/ into an error, whose detail says what was being done. */
dpu_error_t dpu_rank_check(struct dpu_rank_t *rank, int status, const char *doing);

/* The rest take the rank's lock themselves, and bypass its queue. */

/* Brings @rank->running and @rank->faulted up to date. */
dpu_error_t dpu_rank_poll(struct dpu_rank_t *rank);
/* Boots or resumes @thread on @dpus, with their MRAM, and records them as running. */
dpu_error_t dpu_rank_boot(struct dpu_rank_t *rank, u64 dpus, u8 thread, bool resume);
/* Records that @dpus, which have just been reset, are neither running nor in fault. */
void dpu_rank_forget_run(struct dpu_rank_t *rank, u64 dpus);
/* Fails with DPU_ERR_MRAM_BUSY if any DPU is running. */
dpu_error_t dpu_rank_check_stopped(struct dpu_rank_t *rank);
/* Waits until no DPU is running. Gives DPU_ERR_DPU_FAULT, once, if a launch ends in a fault. */
dpu_error_t dpu_rank_await(struct dpu_rank_t *rank);

enum dpu_memory {
	DPU_MEMORY_WRAM,
	DPU_MEMORY_IRAM,
	DPU_MEMORY_MRAM,
};

/* Bytes of one memory, counted from its start. An instruction is 8 bytes. */
struct dpu_range {
	enum dpu_memory memory;
	u64 offset;
	u64 size;
};

/* The range at an executable's @address. */
struct dpu_range dpu_range_at(u32 address, u64 size);
/* Fails with DPU_ERR_INVALID_*_ACCESS if @range is misaligned, or passes the memory's end. */
dpu_error_t dpu_range_check(const struct dpu_chip *chip, struct dpu_range range);
dpu_error_t dpu_range_check_alignment(struct dpu_range range);

/*
 * These check the range and switch the mux. MRAM gives DPU_ERR_MRAM_BUSY while the rank runs.
 * A NULL @data stands for zeros. @buffers is indexed by DPU number, and only read for @dpus.
 */
dpu_error_t dpu_rank_broadcast(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			       const void *data);
/* For a caller's buffer, which must not be NULL: further down, that would mean zeros. */
dpu_error_t dpu_buffer_check(const void *data, u64 size);
dpu_error_t dpu_rank_copy(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			  dpu_xfer_t direction, void *const buffers[DPU_NR_DPUS]);
dpu_error_t dpu_read(struct dpu_t *dpu, struct dpu_range range, void *data);

#endif
