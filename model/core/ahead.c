// SPDX-License-Identifier: MIT
/* Making a lead, and taking back the part of it that lies beyond the present. */
#include "model/core/ahead.h"

/* Runs up to @slots from the start of the lead. */
static __always_inline u32 run_lead(struct dpu_ahead *ahead, struct dpu_thread *thread, s64 slots)
{
	struct dpu_machine *machine = &ahead->core->machine;
	struct dpu_lead *lead = &ahead->leads[thread->id];
	struct dpu_progress progress = {};

	ahead->writable = dpu_write_claim(thread->id);
	ahead->readable = 3ULL << dpu_read_claim(thread->id) | BIT_ULL(DPU_CLAIM_SHARED);
	ahead->log_end = lead->log;
	if (slots > 0)
		progress = dpu_threaded_run(ahead, thread, slots);
	lead->log_end = ahead->log_end;
	lead->instructions = progress.instructions;
	machine->counts.instructions += progress.instructions;
	machine->rounds.due[thread->id] = lead->first + progress.slots;
	agenda_add(&ahead->agenda, &machine->rounds, thread->id);
	return progress.slots;
}

void dpu_run_ahead(struct dpu_ahead *ahead, struct dpu_thread *thread)
{
	struct dpu_lead *lead = &ahead->leads[thread->id];
	u32 slots;

	memcpy(lead->registers, thread->r, sizeof(lead->registers));
	lead->flags = thread->flags;
	lead->pc = thread->pc;
	lead->first = ahead->core->machine.rounds.due[thread->id];

	slots = run_lead(ahead, thread, min_t(s64, lead->reach, ahead->horizon - lead->first));
	lead->last = slots ? lead->first + slots - 1 : 0;
	if (slots >= lead->reach)
		lead->reach = min_t(u32, 2 * slots + 1, DPU_MAX_LEAD);
}

/* It goes back to the start, and then forward as before: it still has all its claims. */
bool dpu_rewind(struct dpu_ahead *ahead, u8 id)
{
	struct dpu_machine *machine = &ahead->core->machine;
	struct dpu_thread *thread = &machine->threads[id];
	struct dpu_lead *lead = &ahead->leads[id];

	if (!dpu_is_ahead(ahead, id))
		return false;
	for (const struct dpu_undo *undo = lead->log_end; undo != lead->log;) {
		undo--;
		memcpy(ahead->wram + undo->word * DPU_WORD_SIZE, &undo->value, DPU_WORD_SIZE);
	}
	memcpy(thread->r, lead->registers, sizeof(lead->registers));
	thread->flags = lead->flags;
	thread->pc = lead->pc;
	machine->counts.instructions -= lead->instructions;

	run_lead(ahead, thread, dpu_next_slot(&machine->rounds, id) - lead->first);
	lead->last = 0;
	lead->reach /= 4;
	return true;
}

bool dpu_rewind_all(struct dpu_ahead *ahead)
{
	const struct dpu_rounds *rounds = &ahead->core->machine.rounds;
	bool rewound = false;
	unsigned int place;

	dpu_for_each_bit(place, rounds->taken)
		rewound |= dpu_rewind(ahead, rounds->order[place]);
	return rewound;
}
