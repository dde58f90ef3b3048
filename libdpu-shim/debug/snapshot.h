/* SPDX-License-Identifier: MIT */
/*
 * Taking a DPU's threads apart and putting them back, with what the control interface offers.
 * Calls are made with the rank's lock held. Other DPUs of the rank may be running.
 */
#ifndef DPU_SHIM_SNAPSHOT_H
#define DPU_SHIM_SNAPSHOT_H

#include "libdpu-shim/debug/debug.h"

/**
 * struct dpu_snapshot - the state of a DPU outside its memories
 * @threads: the pc of one that has faulted is that of the faulting instruction
 * @queue: the running threads, in the order of their turns
 * @nr_running: their number
 * @locks: the atomic bits
 * @faults: halted only if the DPU was in fault
 */
struct dpu_snapshot {
	struct dpu_thread_state threads[DPU_MAX_THREADS];
	u8 queue[DPU_MAX_THREADS];
	u8 nr_running;
	bool locks[DPU_MAX_ATOMIC_BITS];
	struct dpu_faults faults;
};

/* Fills all of @snapshot but registers, flags and locks. The DPU is left idle and out of fault. */
dpu_error_t dpu_freeze(struct dpu_t *dpu, struct dpu_snapshot *snapshot);
/* Gives a frozen DPU back its running threads, and its fault if it had one. */
dpu_error_t dpu_thaw(struct dpu_t *dpu, const struct dpu_snapshot *snapshot);
/* The same, and then the rank learns whether the DPU runs. */
dpu_error_t dpu_thaw_and_poll(struct dpu_t *dpu, const struct dpu_snapshot *snapshot);

/* Registers, flags and locks, of a frozen DPU. Both also set its pcs to those of @snapshot. */
dpu_error_t dpu_read_registers(struct dpu_t *dpu, struct dpu_snapshot *snapshot);
dpu_error_t dpu_write_registers(struct dpu_t *dpu, const struct dpu_snapshot *snapshot);

/* The instruction at @pc. */
dpu_error_t dpu_fetch(struct dpu_t *dpu, u32 pc, u64 *instruction);

/* Fills the fault members of @state, for a frozen DPU. */
dpu_error_t dpu_diagnose(struct dpu_t *dpu, const struct dpu_snapshot *snapshot,
			 struct dpu_inspect_state *state);

void dpu_export_thread(const struct dpu_thread_state *thread, u64 instruction,
		       struct dpu_inspect_tasklet *tasklet);

/* Allocates the arrays for the tasklets of @chip, and for the memories in @flags. */
dpu_error_t dpu_context_create(struct dpu_context_t *context, const struct dpu_chip *chip,
			       unsigned int flags);

/* "Registers" include the flags and the locks; from a context, the pcs too. */
void dpu_pcs_to_context(const struct dpu_chip *chip, const struct dpu_snapshot *snapshot,
			struct dpu_context_t *context);
void dpu_registers_to_context(const struct dpu_chip *chip, const struct dpu_snapshot *snapshot,
			      struct dpu_context_t *context);
void dpu_registers_from_context(const struct dpu_chip *chip, const struct dpu_context_t *context,
				struct dpu_snapshot *snapshot);
void dpu_turns_from_context(const struct dpu_chip *chip, const struct dpu_context_t *context,
			    struct dpu_snapshot *snapshot);
struct dpu_faults dpu_faults_of_context(const struct dpu_context_t *context);

/*
 * Fills the pcs, turns and faults of @context, from a snapshot that has its registers. Then changes
 * @snapshot so that the DPU stays stopped when it is thawed: in fault if it was, and else idle.
 */
dpu_error_t dpu_stop_into_context(struct dpu_t *dpu, struct dpu_snapshot *snapshot,
				  struct dpu_context_t *context);

/* Every pc is within IRAM; each running thread has a turn of its own. */
bool dpu_context_pcs_are_sound(const struct dpu_chip *chip, const struct dpu_context_t *context);
bool dpu_context_turns_are_sound(const struct dpu_chip *chip, const struct dpu_context_t *context);

#endif
