// SPDX-License-Identifier: MIT
/* A core's life, and the host's view of its state. */
#include <stdlib.h>

#include "model/core/blank.h"
#include "model/core/check.h"

static void init_threads(struct dpu_core *core)
{
	for (u32 id = 0; id < DPU_MAX_THREADS; id++) {
		struct dpu_thread *thread = &core->machine.threads[id];

		thread->id = id;
		thread->flags.result = 1;
		thread->r[DPU_REG_ONE] = 1;
		thread->r[DPU_REG_LNEG] = U32_MAX;
		thread->r[DPU_REG_MNEG] = 1U << 31;
		thread->r[DPU_REG_ID] = id;
		thread->r[DPU_REG_ID2] = 2 * id;
		thread->r[DPU_REG_ID4] = 4 * id;
		thread->r[DPU_REG_ID8] = 8 * id;
	}
}

struct dpu_core *dpu_core_create(const struct dpu_core_config *config)
{
	struct dpu_core *core = calloc(1, sizeof(*core));

	if (!core)
		return NULL;
	core->config = *config;
	core->chip = *config->chip;
	init_threads(core);
	return core;
}

void dpu_core_destroy(struct dpu_core *core)
{
	if (!core)
		return;
	dpu_checker_destroy(core->checker);
	free(core);
}

void dpu_core_clear(struct dpu_core *core)
{
	memset(&core->machine, 0, sizeof(core->machine));
	init_threads(core);
	memset(core->iram, 0, core->iram_used * sizeof(*core->iram));
	core->iram_used = 0;
	core->code_serial = 0;
	if (core->checker)
		dpu_core_program_loaded(core, &(struct dpu_program_layout){});
}

void dpu_core_write_iram(struct dpu_core *core, u32 index, u64 instruction)
{
	instruction &= DPU_INSTRUCTION_MASK;
	if (index >= core->chip.iram_size || core->iram[index] == instruction)
		return;
	core->iram[index] = instruction;
	core->iram_used = max_t(u32, core->iram_used, index + 1);
	core->code_serial = 0;
}

u64 dpu_core_read_iram(const struct dpu_core *core, u32 index)
{
	return index < core->iram_used ? core->iram[index] : 0;
}

void dpu_core_write_wram(struct dpu_core *core, u32 index, u32 value)
{
	if (index >= core->chip.wram_size / sizeof(value))
		return;
	memcpy(core->machine.wram + index * sizeof(value), &value, sizeof(value));
	if (core->checker)
		dpu_check_wram_written(core->checker, index * sizeof(value), sizeof(value));
}

u32 dpu_core_read_wram(const struct dpu_core *core, u32 index)
{
	u32 value = 0;

	if (index < core->chip.wram_size / sizeof(value))
		memcpy(&value, core->machine.wram + index * sizeof(value), sizeof(value));
	return value;
}

void dpu_core_connect_mram(struct dpu_core *core, bool connected)
{
	core->mram_connected = connected;
	dpu_forget_blanks(core);
}

struct dpu_faults *dpu_core_faults(struct dpu_core *core)
{
	return &core->machine.faults;
}

const struct dpu_fault_detail *dpu_core_fault_detail(const struct dpu_core *core)
{
	return &core->machine.fault_detail;
}

u16 dpu_core_pc(const struct dpu_core *core, unsigned int thread)
{
	return core->machine.threads[thread].pc;
}

void dpu_core_counts(const struct dpu_core *core, struct dpu_core_counts *counts)
{
	*counts = core->machine.counts;
}

void dpu_core_thread_state(const struct dpu_core *core, unsigned int thread,
			   struct dpu_thread_state *state)
{
	const struct dpu_thread *from = &core->machine.threads[thread];

	memcpy(state->registers, from->r, sizeof(state->registers));
	state->pc = from->pc;
	state->zero_flag = !from->flags.result;
	state->carry_flag = from->flags.carry;
	state->running = dpu_thread_runs(core, thread);
}

bool dpu_core_atomic_bit(const struct dpu_core *core, u8 bit)
{
	return core->machine.atomic_bits[bit];
}

bool dpu_core_observe(struct dpu_core *core, const struct dpu_core_observer *observer)
{
	struct dpu_core_observer wanted = observer ? *observer : (struct dpu_core_observer){};

	if (!wanted.finding) {
		dpu_checker_destroy(core->checker);
		core->checker = NULL;
	} else if (!core->checker) {
		core->checker = dpu_checker_create();
		if (!core->checker)
			return false;
	}
	core->observer = wanted;
	core->observed = wanted.pc_counts || wanted.trace || wanted.finding;
	return true;
}
