// SPDX-License-Identifier: MIT
/* Sharing a core between the pool, which runs it, and the control interface. */
#include <sched.h>

#include "model/pages.h"
#include "model/rank.h"

/* Instructions for which the lock is held: how long a command to a running DPU may wait. */
#define SLICE 16384
/* Slices before another DPU gets the thread, and its caches. */
#define SLICES_PER_TURN 32

/* Only the holder of the unit's lock changes its bit. Returns whether it changed. */
static bool publish(atomic_ulong *mask, u64 bit, bool value)
{
	if (!!(atomic_load(mask) & bit) == value)
		return false;
	atomic_fetch_xor(mask, bit);
	return true;
}

void dpu_unit_lock(struct dpu_unit *unit)
{
	if (!pthread_mutex_trylock(&unit->lock))
		return;
	atomic_fetch_add(&unit->waiters, 1);
	pthread_mutex_lock(&unit->lock);
	atomic_fetch_sub(&unit->waiters, 1);
}

/* Returns whether the core has become able to run. */
static bool publish_state(struct dpu_unit *unit)
{
	bool halted = dpu_core_faults(unit->core)->halted;
	bool running = dpu_core_running(unit->core);
	struct dpu_model *model = unit->model;
	u64 bit = BIT_ULL(unit->number);
	bool changed;

	publish(&model->halted, bit, halted);
	publish(&model->running, bit, running);
	changed = publish(&model->active, bit, running && !halted);
	return changed && running && !halted;
}

bool dpu_unit_unlock(struct dpu_unit *unit)
{
	bool started = publish_state(unit);

	pthread_mutex_unlock(&unit->lock);
	return started;
}

static bool is_active(const struct dpu_unit *unit)
{
	return !unit->model->closing && atomic_load(&unit->model->active) & BIT_ULL(unit->number);
}

static void run_slice(struct dpu_unit *unit)
{
	struct dpu_model *model = unit->model;

	/* A mutex is not fair: taken again at once, it would starve a waiting command. */
	while (atomic_load(&unit->waiters))
		sched_yield();
	pthread_mutex_lock(&unit->lock);
	if (is_active(unit)) {
		dpu_core_run(unit->core, SLICE);
		publish_state(unit);
		/* Under the lock, so that the event comes before any later command to this DPU. */
		if (model->config.event &&
		    (dpu_core_faults(unit->core)->halted || !atomic_load(&model->active)))
			model->config.event(model->config.context);
	}
	pthread_mutex_unlock(&unit->lock);
}

static bool run_turn(struct dpu_job *job, bool briefly)
{
	struct dpu_unit *unit = container_of(job, struct dpu_unit, job);

	for (int slices = briefly ? 1 : SLICES_PER_TURN; slices && is_active(unit); slices--) {
		run_slice(unit);
		if (unit->model->stalled)
			return false;
	}
	return is_active(unit);
}

bool dpu_unit_init(struct dpu_unit *unit, struct dpu_model *model, unsigned int number)
{
	const struct dpu_model_config *config = &model->config;
	const struct dpu_core_config core = {
		.chip = model->chip,
		.schedule = config->schedule,
		.cache = model->cache,
		.blanks = model->blanks,
		.mram = config->memory + (config->window ? 0 : (size_t)number * DPU_MRAM_SIZE),
		.window = config->window,
		.pages = config->pages ? config->pages + number : NULL,
		.dpu = number,
	};

	unit->core = dpu_core_create(&core);
	if (!unit->core)
		return false;
	unit->model = model;
	unit->number = number;
	unit->job.run = run_turn;
	pthread_mutex_init(&unit->lock, NULL);
	return true;
}

void dpu_unit_fini(struct dpu_unit *unit)
{
	if (!unit->core)
		return;
	dpu_pool_cancel(unit->model->config.pool, &unit->job);
	pthread_mutex_destroy(&unit->lock);
	dpu_core_destroy(unit->core);
}
