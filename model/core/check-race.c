// SPDX-License-Identifier: MIT
/*
 * Finds data races in WRAM, with vector clocks. A thread counts its own accesses, and learns the
 * counts of others from the locks, wake-ups and flags that it meets. An earlier access of another
 * thread that it has not learnt of could as well have come later.
 */
#include "model/core/checker.h"
#include "model/core/memory.h"

static void learn(struct clock *clock, const struct clock *from)
{
	for (unsigned int thread = 0; thread < DPU_MAX_THREADS; thread++)
		clock->of[thread] = max_t(u64, clock->of[thread], from->of[thread]);
}

void dpu_check_new_launch(struct races *races)
{
	for (unsigned int thread = 1; thread < DPU_MAX_THREADS; thread++)
		learn(&races->threads[0], &races->threads[thread]);
	for (unsigned int thread = 1; thread < DPU_MAX_THREADS; thread++)
		races->threads[thread] = races->threads[0];
}

void dpu_check_order(struct dpu_core *core, const struct dpu_thread *before,
		     const struct dpu_instruction *insn)
{
	struct races *races = &core->checker->races;
	struct clock *own = &races->threads[before->id];
	u32 sum = before->r[insn->ra] + dpu_operand_b(before, insn);
	bool was_set = core->machine.threads[before->id].flags.result;
	u8 bit = dpu_bit_index(sum) & DPU_RUN_BIT_MASK;

	switch (insn->opcode) {
	case DPU_OP_ACQUIRE:
		learn(own, &races->locks[dpu_atomic_index(core, sum)]);
		break;
	case DPU_OP_RELEASE:
		learn(&races->locks[dpu_atomic_index(core, sum)], own);
		break;
	case DPU_OP_STOP:
		learn(&races->run_bits[before->id], own);
		break;
	default:
		learn(own, &races->run_bits[bit]);
		if (insn->opcode == DPU_OP_READ_RUN ||
		    (insn->opcode == DPU_OP_CLR_RUN ? !was_set : was_set))
			break;
		/* It has changed the bit, and so woken or stopped that thread if there is one. */
		learn(&races->run_bits[bit], own);
		if (bit >= core->chip.nr_threads)
			break;
		learn(&races->threads[bit], own);
		if (was_set)
			learn(own, &races->threads[bit]);
	}
}

/* One instruction's access to a range of WRAM. */
struct visit {
	struct dpu_core *core;
	struct access now;
	enum access_kind kind;
};

static void compare(const struct visit *visit, struct access earlier, bool wrote, u32 address)
{
	struct dpu_core *core = visit->core;
	u8 *reported = core->checker->reported;

	if (earlier.time <= core->checker->races.threads[visit->now.thread].of[earlier.thread] ||
	    reported[visit->now.pc] & reported[earlier.pc] & BIT(DPU_FINDING_RACE))
		return;
	reported[visit->now.pc] |= BIT(DPU_FINDING_RACE);
	reported[earlier.pc] |= BIT(DPU_FINDING_RACE);
	core->observer.finding(core->observer.context,
			       &(struct dpu_finding){
				       .kind = DPU_FINDING_RACE,
				       .thread = visit->now.thread,
				       .pc = visit->now.pc,
				       .value = address,
				       .writes = visit->kind == ACCESS_WRITE,
				       .other_writes = wrote,
				       .other_thread = earlier.thread,
				       .other_pc = earlier.pc,
			       });
}

/*
 * Nothing marked the store as one to a flag, so the writer's clock was not kept. What it has
 * learnt of others since then can hide a race, but cannot make one up.
 */
static void see_flag(struct races *races, u8 thread, struct access store)
{
	struct clock writer = races->threads[store.thread];

	if (store.time <= races->threads[thread].of[store.thread])
		return;
	writer.of[store.thread] = store.time;
	learn(&races->threads[thread], &writer);
}

static void visit_byte(const struct visit *visit, u32 address)
{
	struct races *races = &visit->core->checker->races;
	u32 word = address / WORD_SIZE, byte = address % WORD_SIZE;
	struct history *history = &races->histories[byte][word];
	unsigned int reader;

	if (visit->kind == ACCESS_WAIT) {
		see_flag(races, visit->now.thread, history->write);
		return;
	}
	compare(visit, history->write, true, address);
	if (visit->kind == ACCESS_READ) {
		history->readers |= BIT(visit->now.thread);
		races->reads[visit->now.thread][byte][word] = visit->now;
		return;
	}
	dpu_for_each_bit(reader, history->readers)
		compare(visit, races->reads[reader][byte][word], false, address);
	*history = (struct history){ .write = visit->now };
}

static void split_word(struct races *races, u32 word)
{
	unsigned int reader;

	races->split[word] = true;
	for (unsigned int byte = 1; byte < WORD_SIZE; byte++) {
		races->histories[byte][word] = races->histories[0][word];
		dpu_for_each_bit(reader, races->histories[0][word].readers)
			races->reads[reader][byte][word] = races->reads[reader][0][word];
	}
}

void dpu_check_race(struct dpu_core *core, const struct dpu_thread *before, enum access_kind kind,
		    u32 address, u32 size)
{
	struct races *races = &core->checker->races;
	struct visit visit = {
		.core = core,
		.now = { ++races->threads[before->id].of[before->id], before->id, before->pc },
		.kind = kind,
	};

	if (size < WORD_SIZE && !races->split[address / WORD_SIZE])
		split_word(races, address / WORD_SIZE);
	for (u32 end = address + size; address < end;) {
		visit_byte(&visit, address);
		address += races->split[address / WORD_SIZE] ? 1 : WORD_SIZE;
	}
}
