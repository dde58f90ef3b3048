// SPDX-License-Identifier: MIT
/*
 * Tells a load that waits on a flag from any other, even if the flag is already set.
 *
 * A copy of the thread runs ahead on its own, and goes both ways at each jump that the loaded
 * value decides. The load waits if one way comes back to the same decision with the same operands,
 * so that only another thread can change it, while another way gets out.
 */
#include "model/core/checker.h"
#include "model/core/memory.h"

/* In instructions: how far the copy runs, and how soon the value must decide something. */
#define HORIZON 256
#define FIRST_DECISION 24
#define MAX_DECISIONS 4

/* A store that is to be undone. */
struct trial_store {
	u32 address;
	u64 old;
	bool from_flag;
};

struct decision {
	struct dpu_thread thread;
	unsigned int nr_stores;
	unsigned int nr_polls;
};

/**
 * struct trial - what the ways share
 * @core: whose WRAM is changed, and put back
 * @flag: the address of the load
 * @size: its bytes
 * @repeats: a way has come back to a decision
 * @spins: and nothing at all had changed
 * @leaves: a way has not come back
 * @stores: of the way that is being tried
 * @decisions: likewise
 */
struct trial {
	struct dpu_core *core;
	u32 flag;
	u32 size;
	bool repeats;
	bool spins;
	bool leaves;
	struct trial_store stores[HORIZON];
	struct decision decisions[MAX_DECISIONS];
};

/* @from_flag is a mask of the registers whose values come from the flag. */
struct way {
	struct dpu_thread thread;
	u64 from_flag;
	unsigned int nr_steps;
	unsigned int nr_stores;
	unsigned int nr_polls;
	unsigned int nr_decisions;
};

static u8 *word_at(const struct trial *trial, u32 address)
{
	return trial->core->machine.wram + (address & -sizeof(u64));
}

static bool stored_from_flag(const struct trial *trial, const struct way *way, u32 address)
{
	for (unsigned int i = way->nr_stores; i--;) {
		if (trial->stores[i].address == address)
			return trial->stores[i].from_flag;
	}
	return false;
}

/* Returns false if the way ends here: the access faults, or the thread sets the flag itself. */
static bool try_access(struct trial *trial, struct way *way, const struct dpu_instruction *insn)
{
	u32 address = access_address(&way->thread, insn), size = access_size(insn->opcode);
	bool at_flag = address < trial->flag + trial->size && trial->flag < address + size;
	struct dpu_fault_detail fault = {};

	if (address >= trial->core->chip.wram_size || (at_flag && is_store(insn->opcode)))
		return false;
	if (is_store(insn->opcode)) {
		struct trial_store *store = &trial->stores[way->nr_stores++];

		store->address = address;
		store->from_flag = way->from_flag >> insn->rb & 1;
		memcpy(&store->old, word_at(trial, address), sizeof(store->old));
	} else {
		way->nr_polls += at_flag;
		mark_result(&way->from_flag, insn,
			    at_flag || stored_from_flag(trial, way, address));
	}
	dpu_execute_access(trial->core, &way->thread, insn, &fault);
	way->thread.pc++;
	return fault.cause == DPU_CAUSE_NONE;
}

static bool comes_back(struct trial *trial, const struct way *way,
		       const struct dpu_instruction *insn)
{
	const struct dpu_thread *now = &way->thread;

	for (unsigned int i = 0; i < way->nr_decisions; i++) {
		const struct decision *then = &trial->decisions[i];

		if (then->thread.pc != now->pc || then->nr_polls == way->nr_polls ||
		    then->thread.r[insn->ra] != now->r[insn->ra] ||
		    then->thread.r[insn->rb] != now->r[insn->rb])
			continue;
		trial->repeats = true;
		trial->spins |= then->nr_stores == way->nr_stores && same_state(&then->thread, now);
		return true;
	}
	return false;
}

static void follow(struct trial *trial, struct way way);

static void decide(struct trial *trial, struct way way, const struct dpu_instruction *insn)
{
	u16 next = way.thread.pc + 1;

	if (comes_back(trial, &way, insn))
		return;
	if (way.nr_decisions == MAX_DECISIONS) {
		trial->leaves = true;
		return;
	}
	trial->decisions[way.nr_decisions++] = (struct decision){ way.thread, way.nr_stores,
								  way.nr_polls };
	mark_result(&way.from_flag, insn, true);
	dpu_execute(trial->core, &way.thread, insn);
	way.thread.pc = next;
	follow(trial, way);
	way.thread.pc = insn->target & DPU_PC_MASK;
	follow(trial, way);
}

/* Returns false at the end of the way. */
static bool step(struct trial *trial, struct way *way)
{
	struct dpu_instruction insn;

	if (way->nr_steps++ == (way->nr_decisions ? HORIZON : FIRST_DECISION) ||
	    !dpu_decode(dpu_core_read_iram(trial->core, way->thread.pc), &insn) || insn.bounded ||
	    insn.opcode == DPU_OP_STOP || insn.opcode == DPU_OP_FAULT) {
		trial->leaves = true;
		return false;
	}
	if (is_load(insn.opcode) || is_store(insn.opcode)) {
		if (try_access(trial, way, &insn))
			return true;
		trial->leaves = true;
		return false;
	}
	/* DMA, locks and the counter would change the DPU, so the copy steps over them. */
	if (insn.opcode > DPU_OP_SWAPD && insn.opcode != DPU_OP_CALL) {
		way->thread.pc++;
		return true;
	}
	if (insn.action == DPU_ACTION_JUMP && insn.condition > DPU_CC_TRUE &&
	    reads_any(&insn, way->from_flag)) {
		decide(trial, *way, &insn);
		return false;
	}
	mark_result(&way->from_flag, &insn, reads_any(&insn, way->from_flag));
	dpu_execute(trial->core, &way->thread, &insn);
	return true;
}

static void follow(struct trial *trial, struct way way)
{
	unsigned int kept = way.nr_stores;

	while (step(trial, &way))
		;
	while (way.nr_stores > kept) {
		const struct trial_store *store = &trial->stores[--way.nr_stores];

		memcpy(word_at(trial, store->address), &store->old, sizeof(store->old));
	}
}

static bool try_load(struct dpu_core *core, const struct dpu_thread *before,
		     const struct dpu_instruction *insn)
{
	struct trial trial = {
		.core = core,
		.flag = access_address(before, insn),
		.size = access_size(insn->opcode),
	};

	follow(&trial, (struct way){ .thread = *before });
	return trial.spins || (trial.repeats && trial.leaves);
}

bool dpu_load_waits(struct dpu_core *core, const struct dpu_thread *before,
		    const struct dpu_instruction *insn)
{
	struct known_load *known = &core->checker->loads[before->pc];
	u64 word = dpu_core_read_iram(core, before->pc);

	if (known->word != word)
		*known = (struct known_load){ word, try_load(core, before, insn) };
	return known->waits;
}
