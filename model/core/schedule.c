// SPDX-License-Identifier: MIT
/* Running a core, one slot after another. */
#include "model/core/check.h"
#include "model/core/code.h"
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
	struct dpu_rounds *rounds = &machine->rounds;
	u8 id = dpu_take_slot(rounds, &machine->counts.cycles);
	struct dpu_thread *thread = &machine->threads[id];
	const struct dpu_code *code = core->code;
	const struct dpu_decoded *next = &code->decoded[min_t(u32, thread->pc, code->length)];

	machine->counts.instructions++;
	rounds->due[id] += dpu_slots_of(&next->insn);
	if (core->observed)
		execute_observed(core, thread, &next->insn);
	else if (!dpu_threaded_step(core, thread))
		dpu_execute(core, thread, &next->insn);
	if (!core->code_serial) {
		dpu_code_put(core);
		dpu_code_get(core);
	}
}

static bool can_run(const struct dpu_core *core)
{
	return !core->machine.faults.halted && core->machine.rounds.nr_running;
}

void dpu_core_run(struct dpu_core *core, u32 budget)
{
	u64 end = core->machine.counts.instructions + budget;

	if (!can_run(core))
		return;
	dpu_code_get(core);
	while (core->machine.counts.instructions < end && can_run(core))
		step(core);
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
