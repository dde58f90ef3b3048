// SPDX-License-Identifier: MIT
/* What only the simulator can tell: counts, traces, and the findings of simCheck. */
#include "libdpu-shim/debug/snapshot.h"
#include "libdpu-shim/executable/executable.h"
#include "model/model.h"

#define FINDING_SIZE 1024

static bool can_watch(const struct dpu_t *dpu)
{
	return dpu->rank->transport->backend->shows_cores;
}

static struct dpu_core *lock_core(const struct dpu_t *dpu)
{
	return dpu_model_lock_core(dpu->rank->transport->model, dpu->number);
}

static void unlock_core(const struct dpu_t *dpu)
{
	dpu_model_unlock_core(dpu->rank->transport->model, dpu->number);
}

static enum dpu_inspect_finding_kind describe(const struct dpu_finding *found, char *text,
					      size_t size)
{
	switch (found->kind) {
	case DPU_FINDING_STACK_OVERFLOW:
		dpu_append(text, size, "stack overflow, by %u bytes,", found->value);
		return DPU_INSPECT_STACK_OVERFLOW;
	case DPU_FINDING_MRAM_ROUNDED:
	case DPU_FINDING_WRAM_ROUNDED:
		dpu_append(text, size, "DMA rounds the %s address %#x down to %#x",
			   found->kind == DPU_FINDING_MRAM_ROUNDED ? "MRAM" : "WRAM", found->value,
			   found->value & -DPU_MRAM_ALIGN);
		return DPU_INSPECT_ROUNDED_DMA;
	case DPU_FINDING_UNWRITTEN_MRAM:
		dpu_append(text, size, "read of MRAM that nobody wrote, address %#x,",
			   found->value);
		return DPU_INSPECT_UNWRITTEN_MRAM;
	case DPU_FINDING_ASLEEP:
		dpu_append(text, size, "the launch ended with %u tasklet%s asleep",
			   hweight64(found->value), hweight64(found->value) == 1 ? "" : "s");
		return DPU_INSPECT_ASLEEP;
	case DPU_FINDING_DEADLOCK:
		dpu_append(text, size, "deadlock: spinning for ever on lock %u", found->value);
		return DPU_INSPECT_DEADLOCK;
	case DPU_FINDING_RACE:
		dpu_append(text, size, "data race: %s WRAM address %#x",
			   found->writes ? "writes" : "reads", found->value);
		return DPU_INSPECT_RACE;
	}
	/* With no default, the compiler names a kind that is missing above. */
	__builtin_unreachable();
}

/* Thousands of DPUs run one program, and would all say the same. A race has two places. */
static bool is_news(const struct dpu_program_t *program, const struct dpu_finding *found)
{
	struct dpu_program_details *details = dpu_program_details(program);
	u16 other_pc = found->kind == DPU_FINDING_RACE ? found->other_pc : found->pc;
	bool known;

	pthread_mutex_lock(&details->reported_lock);
	known = details->reported[found->pc] & details->reported[other_pc] & BIT(found->kind);
	details->reported[found->pc] |= BIT(found->kind);
	details->reported[other_pc] |= BIT(found->kind);
	pthread_mutex_unlock(&details->reported_lock);
	return !known;
}

static void report(void *context, const struct dpu_finding *found)
{
	const struct dpu_debug *debug = context;
	char text[FINDING_SIZE] = "";
	struct dpu_inspect_finding finding = {
		.size = sizeof(finding),
		.tasklet = found->thread,
		.pc = found->pc,
		.explanation = text,
		.other_tasklet = found->other_thread,
		.other_pc = found->other_pc,
	};

	if (debug->helping || !debug->watched || !is_news(debug->watched, found))
		return;
	dpu_append(text, sizeof(text), DPU_NAME ", tasklet %u: ", DPU_NAME_OF(debug->dpu),
		   found->thread);
	finding.kind = describe(found, text, sizeof(text));
	dpu_append(text, sizeof(text), " at ");
	dpu_append_place(text, sizeof(text), debug->watched, found->pc);
	if (found->kind == DPU_FINDING_RACE) {
		dpu_append(text, sizeof(text), ", which tasklet %u %s at ", found->other_thread,
			   found->other_writes ? "wrote" : "read");
		dpu_append_place(text, sizeof(text), debug->watched, found->other_pc);
	}

	if (debug->watch.finding)
		debug->watch.finding(debug->dpu, &finding, debug->watch.context);
	else
		dpu_warn("simCheck: %s, in %s", text, dpu_program_name(debug->watched));
}

static void trace(void *context, const struct dpu_core *core, unsigned int thread, u16 pc)
{
	const struct dpu_debug *debug = context;
	struct dpu_inspect_tasklet tasklet;
	struct dpu_thread_state state;

	dpu_core_thread_state(core, thread, &state);
	state.pc = pc;
	dpu_export_thread(&state, dpu_core_read_iram(core, pc), &tasklet);
	debug->watch.trace(debug->dpu, thread, &tasklet, debug->watch.context);
}

/* Only turning the checks on takes memory, so after dpu_watch_start() this does not fail. */
static bool observe(struct dpu_core *core, struct dpu_debug *debug)
{
	const struct dpu_core_observer observer = {
		.pc_counts = debug->helping ? NULL : debug->watch.executions,
		.trace = debug->watch.trace && !debug->helping ? trace : NULL,
		.finding = debug->dpu->rank->profile.sim_check ? report : NULL,
		.context = debug,
	};
	bool wanted = observer.pc_counts || observer.trace || observer.finding;

	return dpu_core_observe(core, wanted ? &observer : NULL);
}

dpu_error_t dpu_watch_start(struct dpu_t *dpu)
{
	bool started;

	if (!can_watch(dpu) || !dpu->rank->profile.sim_check)
		return DPU_OK;
	started = observe(lock_core(dpu), dpu_debug_of(dpu));
	unlock_core(dpu);
	return started ? DPU_OK : dpu_out_of_memory();
}

void dpu_watch_end(struct dpu_t *dpu)
{
	/* The lock of a running core takes a slice to get. */
	if (!can_watch(dpu) || (!dpu->rank->profile.sim_check && !dpu_debug_of(dpu)->watch.size))
		return;
	dpu_core_observe(lock_core(dpu), NULL);
	unlock_core(dpu);
	dpu_free_program(dpu_debug_of(dpu)->watched);
}

void dpu_watch_loaded(struct dpu_t *dpu)
{
	struct dpu_debug *debug = dpu_debug_of(dpu);

	if (!can_watch(dpu) || !dpu->rank->profile.sim_check)
		return;
	dpu_take_program_ref(dpu->program);
	dpu_core_program_loaded(lock_core(dpu), &dpu_program_details(dpu->program)->layout);
	dpu_free_program(debug->watched);
	debug->watched = dpu->program;
	unlock_core(dpu);
}

void dpu_watch_reset(struct dpu_t *dpu)
{
	if (!can_watch(dpu))
		return;
	dpu_core_counts(lock_core(dpu), &dpu_debug_of(dpu)->uncounted);
	unlock_core(dpu);
}

/* Turns the part of the totals that is left out into the part that counts, and the reverse. */
static void complement(const struct dpu_core *core, struct dpu_core_counts *part)
{
	struct dpu_core_counts total;

	dpu_core_counts(core, &total);
	part->instructions = total.instructions - part->instructions;
	part->cycles = total.cycles - part->cycles;
	part->mram_reads = total.mram_reads - part->mram_reads;
	part->mram_read_bytes = total.mram_read_bytes - part->mram_read_bytes;
	part->mram_writes = total.mram_writes - part->mram_writes;
	part->mram_write_bytes = total.mram_write_bytes - part->mram_write_bytes;
}

void dpu_watch_helping(struct dpu_t *dpu, bool helping)
{
	struct dpu_debug *debug = dpu_debug_of(dpu);
	struct dpu_core *core;

	if (!can_watch(dpu))
		return;
	core = lock_core(dpu);
	/* The part that counts is what stays the same while the helper runs. */
	complement(core, &debug->uncounted);
	debug->helping = helping;
	observe(core, debug);
	unlock_core(dpu);
}

/* On success the rank is locked. */
static dpu_error_t lock_simulated(struct dpu_set_t set, const char *doing)
{
	dpu_error_t error = dpu_check_single(set, doing);

	if (error)
		return error;
	if (!can_watch(set.dpu))
		return dpu_fail(DPU_ERR_INTERNAL, "%s needs backend=simulator", doing);
	dpu_lock_rank(set.dpu->rank);
	return DPU_OK;
}

dpu_error_t dpu_inspect_set_watch(struct dpu_set_t dpu, const struct dpu_inspect_watch *watch)
{
	dpu_error_t error = lock_simulated(dpu, "watching a DPU");
	struct dpu_debug *debug;
	struct dpu_core *core;

	if (error)
		return error;
	debug = dpu_debug_of(dpu.dpu);
	core = lock_core(dpu.dpu);
	debug->watch = (struct dpu_inspect_watch){};
	if (watch)
		memcpy(&debug->watch, watch, min_t(size_t, watch->size, sizeof(*watch)));
	if (!observe(core, debug))
		error = dpu_out_of_memory();
	unlock_core(dpu.dpu);
	return dpu_leave(dpu.dpu->rank, error);
}

dpu_error_t dpu_inspect_get_counts(struct dpu_set_t dpu, struct dpu_inspect_counts *counts)
{
	dpu_error_t error = lock_simulated(dpu, "counting instructions");
	struct dpu_inspect_counts whole;
	struct dpu_core_counts part;

	if (error)
		return error;
	part = dpu_debug_of(dpu.dpu)->uncounted;
	complement(lock_core(dpu.dpu), &part);
	unlock_core(dpu.dpu);
	dpu_unlock_rank(dpu.dpu->rank);

	whole = (struct dpu_inspect_counts){
		.size = counts->size,
		.instructions = part.instructions,
		.cycles = part.cycles,
		.mram_reads = part.mram_reads,
		.mram_read_bytes = part.mram_read_bytes,
		.mram_writes = part.mram_writes,
		.mram_write_bytes = part.mram_write_bytes,
	};
	memcpy(counts, &whole, min_t(size_t, counts->size, sizeof(whole)));
	return DPU_OK;
}
