/* SPDX-License-Identifier: MIT */
/* What the library remembers in order to debug a DPU. Calls are made with the rank's lock held. */
#ifndef DPU_SHIM_DEBUG_H
#define DPU_SHIM_DEBUG_H

#include <dpu_inspect.h>

#include "libdpu-shim/rank/set.h"
#include "libdpu-shim/base/text.h"
#include "model/core.h"

/**
 * struct dpu_debug - one for each DPU, in &dpu_rank_t.debug
 * @dpu: which
 * @faults: why it is in fault, once that has been read: the chip tells only once
 * @counters_on: the bank counters have been enabled
 * @counters_wide: as one of 64 bits
 * @uncounted: the part of a simulated core's counts that is not its programs' work
 * @watch: what the application has asked to see
 * @watched: a reference to the program in which findings are placed
 * @helping: a program of the library is running, and nothing of it is reported
 *
 * The last three are also read by the thread that runs the core, and change under the core's lock.
 */
struct dpu_debug {
	struct dpu_t *dpu;
	struct dpu_faults faults;
	bool counters_on;
	bool counters_wide;
	struct dpu_core_counts uncounted;
	struct dpu_inspect_watch watch;
	struct dpu_program_t *watched;
	bool helping;
};

static inline struct dpu_debug *dpu_debug_of(const struct dpu_t *dpu)
{
	return &dpu->rank->debug[dpu->number];
}

/* Before anything is sent to the rank. Close it even after a failure. */
dpu_error_t dpu_debug_open(struct dpu_rank_t *rank);
void dpu_debug_close(struct dpu_rank_t *rank);
/* @dpus have just been reset. */
void dpu_debug_reset(struct dpu_rank_t *rank, u64 dpus);

/*
 * Logs why @dpus are in fault, and leaves the explanation as this thread's detail. They stay in
 * fault. Other DPUs of the rank may still be running.
 */
void dpu_explain_faults(struct dpu_rank_t *rank, u64 dpus);

/* Fails unless @set is one enabled DPU. Needs no lock. */
dpu_error_t dpu_check_single(struct dpu_set_t set, const char *doing);

/* Appends a place, such as "main+3 (mram.h:40 from kernel.c:12)". */
void dpu_append_place(char *text, size_t size, const struct dpu_program_t *program, u32 pc);

/* Fails unless @context has the parts in @flags, in the sizes of @chip. */
dpu_error_t dpu_context_check(const struct dpu_context_t *context, const struct dpu_chip *chip,
			      unsigned int flags);
/* Writes the parts in @flags. Without @carry_on, no thread is resumed and no fault raised. */
dpu_error_t dpu_context_write(struct dpu_t *dpu, const struct dpu_context_t *context,
			      unsigned int flags, bool carry_on);

/* These do nothing on hardware. */
dpu_error_t dpu_watch_start(struct dpu_t *dpu);
void dpu_watch_end(struct dpu_t *dpu);
void dpu_watch_loaded(struct dpu_t *dpu);
void dpu_watch_reset(struct dpu_t *dpu);
/* Brackets a run of a helper program. */
void dpu_watch_helping(struct dpu_t *dpu, bool helping);

#endif
