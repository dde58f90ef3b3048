/* SPDX-License-Identifier: MIT */
/*
 * The parts of a model, private to model/.
 *
 * A word goes from an interface (one chip's register, colour and wiring) to its stream decoder,
 * which hands operations to the selected units. A unit is a DPU as its CI sees it: a core, the
 * debug logic around it, and the controller of its MRAM bank.
 *
 * All of this belongs to the thread that commits, except the cores, which the pool runs too: each
 * is guarded by its unit's lock. The masks in struct dpu_model mirror the cores, so that a poll
 * never waits for a lock.
 */
#ifndef DPU_MODEL_RANK_H
#define DPU_MODEL_RANK_H

#include <pthread.h>
#include <stdatomic.h>

#include "common/mcu.h"
#include "model/pool.h"

struct dpu_bank_counter {
	bool counting;
	u64 start;
	u64 frozen;
};

/* What a DPU must be sent between a SOFT_RESET and the first switch of its mux. */
enum dpu_setup_step {
	DPU_SETUP_IRAM = BIT(0),
	DPU_SETUP_WRAM = BIT(1),
	DPU_SETUP_DMA = BIT(2),
	DPU_SETUP_REFRESH = BIT(3),
	DPU_SETUP_ALL = BIT(4) - 1,
};

struct dpu_bank {
	u8 registers[256];
	/* Both last until a SOFT_RESET: the steps taken, and whether the mux came before them. */
	u8 setup;
	bool mux_stuck;
	struct dpu_bank_counter counters[2];
};

struct dpu_unit {
	struct dpu_model *model;
	unsigned int number;
	struct dpu_job job;
	pthread_mutex_t lock;
	atomic_uint waiters;
	struct dpu_core *core;

	u8 group;
	u8 pc_mode;
	bool stack_up;
	bool poisoned;
	u64 replacement;
	u16 latched_pc;
	struct dpu_bank bank;
};

/**
 * struct dpu_interface - one chip's CI
 * @result: what reads give, once the fields below have run out
 * @command: what they give for @late reads before that
 * @stale: if not 0, what the very first read gives
 * @lag: bits of the payload that are wrong in the first read of @result
 * @late: see @command
 * @colour: of the next result
 * @unwired: the chip has been told how to undo the board's wiring
 * @unread: the host has not yet seen the result of an operation
 * @jammed: the chip answers nothing until a SOFT_RESET
 * @structure: the latest structure word
 * @selected: members
 */
struct dpu_interface {
	u64 result;
	u64 command;
	u64 stale;
	u32 lag;
	u8 late;
	bool colour;
	bool unwired;
	bool unread;
	bool jammed;
	u64 structure;
	u8 selected;
};

struct dpu_mcu {
	u32 id;
	u8 request[DPU_MCU_MAX_MESSAGE];
	size_t request_size;
	u8 response[DPU_MCU_MAX_MESSAGE];
	size_t response_size;
	size_t response_sent;
	bool responding;
	char device_name[32];
};

/**
 * struct dpu_model - a rank
 * @config: as given
 * @condition: as last set
 * @chip: its version
 * @wiring: the board's
 * @cache: shared by the cores
 * @blanks: likewise
 * @random: the generator behind &dpu_model_config.strict
 * @started: DPUs that this commit has made able to run
 * @running: DPUs with a thread's run bit set
 * @halted: DPUs in the fault state
 * @active: DPUs that are running and not halted
 * @closing: no DPU gets another slice, so that freeing waits for one at most
 * @stalled: the condition's @stalled_dpus, for the pool's threads
 * @host_mrams: see dpu_model_host_mrams()
 * @interfaces: by CI
 * @mcu: the microcontroller
 * @units: by DPU number
 */
struct dpu_model {
	struct dpu_model_config config;
	struct dpu_model_condition condition;
	const struct dpu_chip *chip;
	struct dpu_wiring wiring;
	struct dpu_code_cache *cache;
	struct dpu_blank_map *blanks;
	u64 random;
	u64 started;
	atomic_ulong running;
	atomic_ulong halted;
	atomic_ulong active;
	atomic_bool closing;
	atomic_bool stalled;
	atomic_ulong host_mrams;
	struct dpu_interface interfaces[DPU_NR_CIS];
	struct dpu_mcu mcu;
	struct dpu_unit units[DPU_NR_DPUS];
};

/* One opcode of a stream, with the data bytes that belong to it. */
struct dpu_operation {
	u8 opcode;
	u8 size;
	u8 data[DPU_CI_STREAM_SIZE];
};

/* stream.c: runs a frame. Returns false for a decode fault. */
bool dpu_stream_run(struct dpu_model *model, unsigned int ci, u64 frame, u32 *payload);

/* unit.c */
bool dpu_unit_init(struct dpu_unit *unit, struct dpu_model *model, unsigned int number);
void dpu_unit_fini(struct dpu_unit *unit);
void dpu_unit_lock(struct dpu_unit *unit);
/* Brings the model's masks up to date. Returns whether the core has become able to run. */
bool dpu_unit_unlock(struct dpu_unit *unit);

/* operation.c: both with the unit locked. The first returns false for a decode fault. */
bool dpu_unit_operate(struct dpu_unit *unit, const struct dpu_operation *operation, u32 *payload);
void dpu_unit_soft_reset(struct dpu_unit *unit);

/* bank.c: with the unit locked. */
void dpu_bank_write(struct dpu_unit *unit, u8 address, u8 value);
u8 dpu_bank_read(struct dpu_unit *unit);

/* mcu.c: returns whether the microcontroller answers @words, and replaces them if so. */
bool dpu_mcu_receive(struct dpu_model *model, u64 words[DPU_NR_CIS]);

#endif
