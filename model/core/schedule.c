// SPDX-License-Identifier: MIT
/* Running a core. step() is the exact schedule, which defines what a program does. */
#include "model/core/check.h"
#include "model/core/code.h"
#include "model/core/fast.h"
#include "model/core/rounds.h"

static void execute_observed(struct dpu_core *core, struct dpu_thread *thread,
			     const struct dpu_instruction *insn)
{
	const struct dpu_core_observer *observer = &core->observer;

	if (observer->pc_counts)
		observer->pc_counts[thread->pc]++;
	if (observer->trace)
		observer->trace(observer->context, core, thread->id, thread->pc);
	if (core->checker)
		dpu_execute_checked(core, thread, insn);
	else
		dpu_execute(core, thread, insn);
}

static __always_inline void step(struct dpu_core *core)
{
	struct dpu_machine *machine = &core->machine;
	u8 id = dpu_take_slot(&machine->rounds, &machine->counts.cycles);
	struct dpu_thread *thread = &machine->threads[id];
	const struct dpu_instruction *insn = dpu_issue(core, thread);

	if (core->observed)
		execute_observed(core, thread, insn);
	else
		dpu_execute(core, thread, insn);
	dpu_code_refresh(core);
}

static void run_exact(struct dpu_core *core, u64 instructions)
{
	while (instructions-- && dpu_can_run(core))
		step(core);
}

static void run_fast(struct dpu_core *core, u32 budget)
{
	u64 end = core->machine.counts.instructions + budget;

	while (core->machine.counts.instructions < end && dpu_can_run(core)) {
		bool gains = dpu_run_fast(core, budget / core->chip.nr_threads);

		/* A run ends just after an instruction, never in the idle slots that follow it. */
		run_exact(core, gains ? 1 : budget);
	}
}

void dpu_core_run(struct dpu_core *core, u32 budget)
{
	if (!dpu_can_run(core))
		return;
	dpu_code_get(core);
	if (core->config.schedule == DPU_SCHEDULE_EXACT || core->observed)
		run_exact(core, budget);
	else
		run_fast(core, budget);
	dpu_code_put(core);
}

void dpu_core_step(struct dpu_core *core)
{
	if (!dpu_core_running(core))
		return;
	dpu_code_get(core);
	step(core);
	dpu_code_put(core);
}
