/* SPDX-License-Identifier: MIT */
/*
 * A rank that this process owns, and its DPUs. A public call takes the rank's lock on its way in,
 * or the queue does so for a task; what is declared here, and in debug/, expects it to be held.
 */
#ifndef DPU_SHIM_RANK_H
#define DPU_SHIM_RANK_H

#include <pthread.h>
#include <stdatomic.h>

#include <dpu_management.h>
#include <dpu_runner.h>
#include <dpu_target_macros.h>

#include "libdpu-shim/base/fork.h"
#include "libdpu-shim/base/range.h"
#include "libdpu-shim/transport/transport.h"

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
 * @lock: dpu_lock_rank(); guards the transport and the run state. No thread sleeps on a run
 *        while holding it. It is recursive only for the application's sake.
 * @transport: how it is reached
 * @enabled: the DPUs in use. Unlike &dpu_link.enabled it never changes, so it needs no lock.
 * @generation: of the process that opened it
 * @cancelled: see dpu_shim_cancel()
 * @chip: the chips' version
 * @clock: the clock in effect
 * @id: as dpu_get_rank_id() gives it
 * @profile: the settings of its allocation
 * @running: DPUs that were running at the last poll, or were booted since
 * @faulted: DPUs that were in fault at the last poll
 * @faults_shown: those of them that a call has shown the application
 * @awaited: DPUs launched by a job, whose fault would fail the next job
 * @run_context: @running and @faulted in the vendor's form
 * @dpus: by number
 * @prepared: their pointers of dpu_prepare_xfer(): the application's, and a blocking callback's
 * @programs_differ: the enabled ones do not all have one &dpu_t.program
 * @gathered: room for the blocks of a scatter-gather transfer, kept from one to the next
 * @gathered_capacity: its length
 * @debug: what debug/ keeps for it
 * @queue: what queue/ keeps for it
 */
struct dpu_rank_t {
	pthread_mutex_t lock;
	struct dpu_transport *transport;
	u64 enabled;
	unsigned int generation;
	atomic_bool cancelled;
	const struct dpu_chip *chip;
	struct dpu_clock clock;
	dpu_id_t id;
	struct dpu_profile profile;
	u64 running;
	u64 faulted;
	u64 faults_shown;
	u64 awaited;
	struct _dpu_run_context_t run_context;
	struct dpu_t dpus[DPU_NR_DPUS];
	void *prepared[2][DPU_NR_DPUS];
	bool programs_differ;
	struct dpu_block *gathered;
	size_t gathered_capacity;
	struct dpu_debug *debug;
	struct dpu_queue *queue;
};

/* The number that messages give a rank: the driver's, on hardware. */
static inline unsigned int dpu_rank_number(const struct dpu_rank_t *rank)
{
	return rank->id & DPU_TARGET_MASK;
}

#define DPU_INHERITED "these DPUs belong to the process that this one was forked from"
#define DPU_CANCELLED "the work of this set was cancelled"

static inline bool dpu_is_inherited(const struct dpu_rank_t *rank)
{
	return rank->generation != dpu_generation;
}

static inline bool dpu_is_usable(const struct dpu_t *dpu)
{
	return dpu->rank->enabled & BIT_ULL(dpu->number) && !dpu_is_inherited(dpu->rank);
}

/* How messages name a DPU: rank, CI and member. */
#define DPU_NAME "DPU %u.%u.%u"
#define DPU_NAME_OF(dpu) \
	dpu_rank_number((dpu)->rank), dpu_ci_of((dpu)->number), dpu_member_of((dpu)->number)

/* Turns 0 or a negative errno of common/ into an error, whose detail says what was being done. */
dpu_error_t dpu_rank_check(struct dpu_rank_t *rank, int status, const char *doing);

struct dpu_clock dpu_site_clock(const struct dpu_site *site, const struct dpu_profile *profile);

/*
 * Takes the rank at @site into a zeroed @rank, and sends it nothing. Fails as &dpu_backend.open
 * does, leaving nothing to close. Neither call has the lock.
 */
dpu_error_t dpu_rank_open(struct dpu_rank_t *rank, const struct dpu_backend *backend,
			  const struct dpu_site *site, const struct dpu_profile *profile);
void dpu_rank_close(struct dpu_rank_t *rank);

/* One of the first two comes before any other command: the second keeps the state as it is. */
dpu_error_t dpu_rank_reset(struct dpu_rank_t *rank);
dpu_error_t dpu_rank_attach(struct dpu_rank_t *rank);
dpu_error_t dpu_rank_reset_dpus(struct dpu_rank_t *rank, u64 dpus);

/* Brings @rank->running and @rank->faulted up to date. */
dpu_error_t dpu_rank_poll(struct dpu_rank_t *rank);
/* The same, but only if they may be out of date. */
dpu_error_t dpu_rank_refresh(struct dpu_rank_t *rank);
/* Boots or resumes @thread on @dpus, with their MRAM, and records them as running. */
dpu_error_t dpu_rank_boot(struct dpu_rank_t *rank, u64 dpus, u8 thread, bool resume);
/* Records that @dpus, which have just been reset, are neither running nor in fault. */
void dpu_rank_forget_run(struct dpu_rank_t *rank, u64 dpus);
/* Fails with DPU_ERR_MRAM_BUSY if any DPU is running. */
dpu_error_t dpu_rank_check_stopped(struct dpu_rank_t *rank);
/* Waits until no DPU runs, or for a while after one of @rank->awaited faults. Drops the lock. */
dpu_error_t dpu_rank_wait(struct dpu_rank_t *rank);

/*
 * These check the range and switch the mux. MRAM gives DPU_ERR_MRAM_BUSY while the rank runs.
 * A NULL @data stands for zeros. @buffers is indexed by DPU number, and only read for @dpus.
 */
dpu_error_t dpu_rank_broadcast(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			       const void *data);
dpu_error_t dpu_rank_copy(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			  dpu_xfer_t direction, void *const buffers[DPU_NR_DPUS]);
dpu_error_t dpu_read(struct dpu_t *dpu, struct dpu_range range, void *data);

#endif
