/* SPDX-License-Identifier: MIT */
/*
 * One rank of a DIMM: its control interfaces, muxes, microcontroller and 64 DPUs.
 *
 * The embedder supplies the memory for MRAM and a pool of threads, on which DPUs run. It
 * serialises commits and updates; the other calls may come from any thread at any time.
 */
#ifndef DPU_MODEL_MODEL_H
#define DPU_MODEL_MODEL_H

#include "common/control.h"
#include "model/core.h"

/* What a read gives of an MRAM that is with its DPU. */
#define DPU_MODEL_POISON 0xa5

struct dpu_model;
struct dpu_pool;

/* Threads that run DPUs, for any number of models. Returns NULL with errno set. */
struct dpu_pool *dpu_pool_create(unsigned int nr_threads);
/* After the last of its models is destroyed. */
void dpu_pool_destroy(struct dpu_pool *pool);

/**
 * struct dpu_model_config - how to make a rank
 * @chip_id: as IDENTITY is to report it
 * @clock: as the microcontroller is to report it; the divider is the smallest
 * @memory: zeroed and sparse: each DPU's MRAM in turn, or a window if @window
 * @window: @memory has the layout of common/window.h
 * @pages: optional; one for each DPU, to share pages of a flat @memory (model/pages.h). The host
 *         then reaches MRAM through them.
 * @schedule: how the threads of a DPU take turns
 * @strict: be as unforgiving as silicon may be. Results come late, and whatever is not known to
 *          work on a DIMM fails: docs/device.md lists the rules.
 * @seed: for the delays of @strict
 * @wiring: the board's &dpu_wiring.to_dpu, or 0 for straight
 * @swap_nibbles: the board's &dpu_wiring.swap
 * @dead_dpus: listed in the VPD; any DMA of theirs faults
 * @serial: the DIMM's serial number
 * @pool: where the DPUs run
 * @event: optional; the last running DPU has stopped, or one has faulted. It is called from a
 *         thread of the pool or from dpu_model_help(), and must not call the model.
 * @context: for @event
 */
struct dpu_model_config {
	u8 chip_id;
	struct dpu_clock clock;
	u8 *memory;
	bool window;
	struct dpu_pages *pages;
	enum dpu_schedule schedule;
	bool strict;
	u64 seed;
	u16 wiring;
	bool swap_nibbles;
	u64 dead_dpus;
	u32 serial;
	struct dpu_pool *pool;
	void (*event)(void *context);
	void *context;
};

/* Returns NULL with errno set: EINVAL for an unknown chip or a wiring that is no permutation. */
struct dpu_model *dpu_model_create(const struct dpu_model_config *config);
/* Stops the DPUs. No event follows the return. */
void dpu_model_destroy(struct dpu_model *model);

/* Words are in CI order, not transposed. */
void dpu_model_commit(struct dpu_model *model, const u64 words[DPU_NR_CIS]);
void dpu_model_update(struct dpu_model *model, u64 words[DPU_NR_CIS]);

enum dpu_model_vpd {
	DPU_MODEL_VPD_GOOD,
	DPU_MODEL_VPD_DAMAGED,
	DPU_MODEL_VPD_UNTESTED,
};

/**
 * struct dpu_model_condition - what is wrong with a rank; nothing, when zeroed
 * @silent_cis: chips that answer no command, though the VPD does not list them
 * @silent_mcu: the microcontroller answers no message
 * @stalled_dpus: a DPU gets one slice after each start, and then stays running without progress
 * @vpd: the state of the product data
 * @temperatures: by CI: 0 below 50 degrees Celsius, and one more for each 10, up to 7
 */
struct dpu_model_condition {
	u8 silent_cis;
	bool silent_mcu;
	bool stalled_dpus;
	enum dpu_model_vpd vpd;
	u8 temperatures[DPU_NR_CIS];
};

/* Serialised with commits. */
void dpu_model_set_condition(struct dpu_model *model, const struct dpu_model_condition *condition);

/* The DPUs whose MRAM the host can reach. Only a commit changes it. */
u64 dpu_model_host_mrams(const struct dpu_model *model);

/*
 * The host's access to one MRAM, at any address and size within it. If the host cannot reach
 * that MRAM, a write is dropped, a read gives poison, and the result is false.
 */
bool dpu_model_write_mram(struct dpu_model *model, unsigned int dpu, u32 address, const void *data,
			  u32 size);
bool dpu_model_read_mram(struct dpu_model *model, unsigned int dpu, u32 address, void *data,
			 u32 size);

/* Stops the DPUs and zeroes their WRAM, IRAM and registers. MRAM is the embedder's to clear. */
void dpu_model_clear(struct dpu_model *model);

/*
 * Runs DPUs of this model in the calling thread for about one slice each, which spares a short
 * run the hand-over to the pool. Returns false if it found none waiting for a thread.
 */
bool dpu_model_help(struct dpu_model *model);

/* Pauses a DPU, to look at or set up its core in ways that hardware does not offer. */
struct dpu_core *dpu_model_lock_core(struct dpu_model *model, unsigned int dpu);
void dpu_model_unlock_core(struct dpu_model *model, unsigned int dpu);

#endif
