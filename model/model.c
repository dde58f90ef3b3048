// SPDX-License-Identifier: MIT
/* A model's life, and the ways into it that bypass the control interfaces. */
#include <stdlib.h>

#include "common/copy.h"
#include "model/rank.h"

struct dpu_model *dpu_model_create(const struct dpu_model_config *config)
{
	const struct dpu_chip *chip = dpu_chip_from_id(config->chip_id);
	struct dpu_wiring wiring;
	struct dpu_model *model;
	bool ok;

	if (!chip || !dpu_wiring_init(&wiring, config->wiring ?: DPU_WIRING_STRAIGHT,
				      config->swap_nibbles)) {
		errno = EINVAL;
		return NULL;
	}
	model = calloc(1, sizeof(*model));
	if (!model)
		return NULL;
	model->config = *config;
	model->chip = chip;
	model->wiring = wiring;
	model->random = config->seed;
	model->host_mrams = config->strict ? 0 : DPU_ALL_DPUS;
	model->cache = dpu_code_cache_create();
	model->blanks = config->window ? dpu_blank_map_create() : NULL;

	ok = model->cache && (model->blanks || !config->window);
	for (unsigned int dpu = 0; ok && dpu < DPU_NR_DPUS; dpu++)
		ok = dpu_unit_init(&model->units[dpu], model, dpu);
	if (!ok) {
		dpu_model_destroy(model);
		errno = ENOMEM;
		return NULL;
	}
	return model;
}

void dpu_model_destroy(struct dpu_model *model)
{
	model->closing = true;
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		dpu_unit_fini(&model->units[dpu]);
	dpu_code_cache_destroy(model->cache);
	dpu_blank_map_destroy(model->blanks);
	free(model);
}

struct dpu_core *dpu_model_lock_core(struct dpu_model *model, unsigned int dpu)
{
	dpu_unit_lock(&model->units[dpu]);
	return model->units[dpu].core;
}

void dpu_model_unlock_core(struct dpu_model *model, unsigned int dpu)
{
	if (dpu_unit_unlock(&model->units[dpu]))
		dpu_pool_submit(model->config.pool, &model->units[dpu].job);
}

void dpu_model_clear(struct dpu_model *model)
{
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		dpu_core_clear(dpu_model_lock_core(model, dpu));
		dpu_model_unlock_core(model, dpu);
	}
}

bool dpu_model_help(struct dpu_model *model)
{
	bool helped = false;
	unsigned int dpu;

	dpu_for_each_bit(dpu, atomic_load(&model->active))
		helped |= dpu_pool_help(model->config.pool, &model->units[dpu].job);
	return helped;
}

void dpu_model_set_condition(struct dpu_model *model, const struct dpu_model_condition *condition)
{
	unsigned int dpu;

	model->condition = *condition;
	model->stalled = condition->stalled_dpus;
	/* The pool has forgotten the DPUs that stalled. */
	dpu_for_each_bit(dpu, atomic_load(&model->active))
		dpu_pool_submit(model->config.pool, &model->units[dpu].job);
}

u64 dpu_model_host_mrams(const struct dpu_model *model)
{
	return atomic_load(&model->host_mrams);
}

static u8 *flat_mram(const struct dpu_model *model, unsigned int dpu)
{
	return model->config.memory + (size_t)dpu * DPU_MRAM_SIZE;
}

bool dpu_model_write_mram(struct dpu_model *model, unsigned int dpu, u32 address, const void *data,
			  u32 size)
{
	if (!(dpu_model_host_mrams(model) & BIT_ULL(dpu)))
		return false;
	if (model->config.window)
		dpu_lane_write(model->config.memory, dpu, address, data, size);
	else
		memcpy(flat_mram(model, dpu) + address, data, size);

	dpu_core_mram_written(dpu_model_lock_core(model, dpu), address, size);
	dpu_model_unlock_core(model, dpu);
	return true;
}

bool dpu_model_read_mram(struct dpu_model *model, unsigned int dpu, u32 address, void *data,
			 u32 size)
{
	if (!(dpu_model_host_mrams(model) & BIT_ULL(dpu))) {
		memset(data, DPU_MODEL_POISON, size);
		return false;
	}
	if (model->config.window)
		dpu_lane_read(model->config.memory, dpu, address, data, size);
	else
		memcpy(data, flat_mram(model, dpu) + address, size);
	return true;
}
