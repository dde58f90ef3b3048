// SPDX-License-Identifier: MIT
/*
 * The fast schedule. An instruction that cannot be part of a lead is an event: the executor does it
 * in its own slot, just as in the exact schedule. The present jumps from one event to the next.
 */
#include "model/core/fast.h"

#include <pthread.h>
#include <stdlib.h>

#include "model/core/ahead.h"
#include "model/core/code.h"
#include "model/core/memory.h"

/* Well within what the agenda can count. */
#define MAX_ROUNDS 65536
/* Claims are forgotten after this many instructions, as words do not stay contended. */
#define CLAIMS_LIFETIME 2000000
/* What a thread is parked on if not an atomic bit. */
#define ANY_RUN_BIT DPU_MAX_ATOMIC_BITS

/**
 * struct fast - what a host thread needs to run any core. Between runs it holds only hints.
 * @parked: threads that repeat one instruction to no effect until a bit changes. They are off the
 *          agenda, and their instructions are counted when they come back.
 * @awaited: by parked thread, its atomic bit or ANY_RUN_BIT
 * @waiters: the reverse of that, as masks
 * @code_serial: of the program that the claims come from
 * @claims_age: in instructions
 * @ahead: the leads
 */
struct fast {
	u32 parked;
	u16 awaited[DPU_MAX_THREADS];
	u32 waiters[ANY_RUN_BIT + 1];
	u64 code_serial;
	u64 claims_age;
	struct dpu_ahead ahead;
};

static void park(struct fast *fast, u8 thread, u16 bit)
{
	fast->parked |= BIT(thread);
	fast->awaited[thread] = bit;
	fast->waiters[bit] |= BIT(thread);
	agenda_remove(&fast->ahead.agenda, &fast->ahead.core->machine.rounds, thread);
}

static void unpark(struct fast *fast, u8 thread)
{
	struct dpu_machine *machine = &fast->ahead.core->machine;
	u64 slot = dpu_next_slot(&machine->rounds, thread);

	fast->parked &= ~BIT(thread);
	fast->waiters[fast->awaited[thread]] &= ~BIT(thread);
	machine->counts.instructions += slot - machine->rounds.due[thread];
	machine->rounds.due[thread] = slot;
	agenda_add(&fast->ahead.agenda, &machine->rounds, thread);
}

static void unpark_each(struct fast *fast, u32 threads)
{
	unsigned int thread;

	dpu_for_each_bit(thread, threads)
		unpark(fast, thread);
}

/* Whether or not the first to try gets the bit, those after it find it set. */
static void unpark_first(struct fast *fast, u32 threads)
{
	const struct dpu_rounds *rounds = &fast->ahead.core->machine.rounds;
	unsigned int distance;

	dpu_for_each_bit(distance, threads ? dpu_places_from(rounds->taken, rounds->next) : 0) {
		u8 thread = rounds->order[(rounds->next + distance) % DPU_NR_PLACES];

		if (threads & BIT(thread)) {
			unpark(fast, thread);
			return;
		}
	}
}

/* Brings every thread to the present. */
static void settle(struct fast *fast)
{
	dpu_rewind_all(&fast->ahead);
	unpark_each(fast, fast->parked);
}

/* Each of these does an event, and returns whether the thread can run ahead from there. */

static bool do_access(struct fast *fast, struct dpu_thread *thread,
		      const struct dpu_instruction *insn)
{
	dpu_prepare_access(&fast->ahead, thread->id, access_address(thread, insn),
			   access_size(insn->opcode), is_store(insn->opcode));
	return dpu_execute(fast->ahead.core, thread, insn) == DPU_WENT_ON;
}

static bool do_dma(struct fast *fast, struct dpu_thread *thread, const struct dpu_instruction *insn)
{
	struct dpu_core *core = fast->ahead.core;
	struct dpu_dma dma = dma_request(thread, insn);

	if (insn->opcode == DPU_OP_LDMAI)
		settle(fast);
	else
		dpu_prepare_dma(&fast->ahead, thread->id, dma_round(dma.local), dma.size,
				insn->opcode == DPU_OP_LDMA);
	dpu_execute(core, thread, insn);
	dpu_code_refresh(core);
	agenda_remove(&fast->ahead.agenda, &core->machine.rounds, thread->id);
	return false;
}

static bool do_atomic(struct fast *fast, struct dpu_thread *thread,
		      const struct dpu_instruction *insn)
{
	struct dpu_core *core = fast->ahead.core;
	u8 bit = dpu_atomic_index(core, thread->r[insn->ra] + dpu_operand_b(thread, insn));
	bool was_set = core->machine.atomic_bits[bit];
	u16 pc = thread->pc;

	dpu_execute(core, thread, insn);
	if (insn->opcode == DPU_OP_RELEASE) {
		unpark_first(fast, fast->waiters[bit]);
	} else if (was_set && thread->pc == pc) {
		park(fast, thread->id, bit);
		return false;
	}
	return true;
}

static bool do_run_bit(struct fast *fast, struct dpu_thread *thread,
		       const struct dpu_instruction *insn)
{
	struct dpu_machine *machine = &fast->ahead.core->machine;
	u64 run_bits = machine->run_bits;
	u32 result = thread->flags.result;
	u16 pc = thread->pc;

	if (insn->opcode == DPU_OP_CLR_RUN)
		settle(fast);
	dpu_execute(fast->ahead.core, thread, insn);
	if (machine->run_bits != run_bits) {
		unpark_each(fast, fast->waiters[ANY_RUN_BIT]);
		if (insn->opcode == DPU_OP_STOP)
			agenda_remove(&fast->ahead.agenda, &machine->rounds, thread->id);
		else
			agenda_fill(&fast->ahead.agenda, &machine->rounds, fast->parked);
	} else if (thread->pc == pc && thread->flags.result == result) {
		park(fast, thread->id, ANY_RUN_BIT);
		return false;
	}
	return dpu_thread_runs(fast->ahead.core, thread->id);
}

static void do_event(struct fast *fast)
{
	struct dpu_core *core = fast->ahead.core;
	struct dpu_machine *machine = &core->machine;
	struct dpu_thread *thread =
		&machine->threads[machine->rounds.order[machine->rounds.next++]];
	const struct dpu_instruction *insn = dpu_issue(core, thread);
	bool goes_on;

	switch (insn->opcode) {
	case DPU_OP_LBU ... DPU_OP_SD_ID:
		goes_on = do_access(fast, thread, insn);
		break;
	case DPU_OP_LDMA ... DPU_OP_SDMA:
		goes_on = do_dma(fast, thread, insn);
		break;
	case DPU_OP_ACQUIRE ... DPU_OP_RELEASE:
		goes_on = do_atomic(fast, thread, insn);
		break;
	case DPU_OP_BOOT ... DPU_OP_STOP:
		goes_on = do_run_bit(fast, thread, insn);
		break;
	case DPU_OP_TIME ... DPU_OP_TIME_CFG:
		if (insn->opcode == DPU_OP_TIME_CFG || dpu_counter_shows_instructions(machine))
			settle(fast);
		__attribute__((__fallthrough__));
	default:
		goes_on = dpu_execute(core, thread, insn) == DPU_WENT_ON;
	}
	if (goes_on)
		dpu_run_ahead(&fast->ahead, thread);
}

/* If a transfer ends in a round up to @limit, goes to just before that one. */
static bool end_transfer(struct dpu_ahead *ahead, u64 limit)
{
	struct dpu_machine *machine = &ahead->core->machine;
	struct dpu_rounds *rounds = &machine->rounds;
	u32 length = dpu_round_cycles(rounds), places = 0;
	u8 thread = dpu_first_in_dma(rounds);
	u64 left;

	if (!dpu_nr_in_dma(rounds))
		return false;
	left = dpu_dma_left(rounds, machine->counts.cycles);
	if (!rounds->taken) {
		machine->counts.cycles += left;
	} else if (left < (limit - rounds->number) * length) {
		places = (u32)left * DPU_NR_PLACES / length;
		rounds->number += places / DPU_NR_PLACES;
		machine->counts.cycles += places / DPU_NR_PLACES * length;
	} else {
		return false;
	}
	rounds->next = DPU_NR_PLACES;
	dpu_end_dma(rounds, places % DPU_NR_PLACES);
	dpu_run_ahead(ahead, &machine->threads[thread]);
	return true;
}

/* Moves the present to the slot of the next event, or to the horizon and returns false. */
static bool reach_event(struct dpu_ahead *ahead)
{
	struct dpu_machine *machine = &ahead->core->machine;
	struct dpu_rounds *rounds = &machine->rounds;
	u64 round;

	do {
		round = min_t(u64, agenda_round(&ahead->agenda), ahead->horizon - 1);
	} while (round > rounds->number && end_transfer(ahead, round));

	machine->counts.cycles += (round - rounds->number) * dpu_round_cycles(rounds);
	rounds->number = round;
	if (agenda_round(&ahead->agenda) > round) {
		rounds->next = DPU_NR_PLACES;
		return false;
	}
	rounds->next = agenda_place(&ahead->agenda);
	return true;
}

static pthread_key_t fast_key;
static bool has_key;

static void __attribute__((__constructor__)) create_key(void)
{
	has_key = !pthread_key_create(&fast_key, free);
}

/* It is too large to give to each of thousands of cores. */
static struct fast *own_fast(void)
{
	struct fast *fast = has_key ? pthread_getspecific(fast_key) : NULL;

	if (fast || !has_key)
		return fast;
	fast = calloc(1, sizeof(*fast));
	if (fast && pthread_setspecific(fast_key, fast)) {
		free(fast);
		return NULL;
	}
	return fast;
}

static void attach(struct fast *fast, struct dpu_core *core, u32 nr_rounds)
{
	struct dpu_ahead *ahead = &fast->ahead;

	if (fast->code_serial != core->code_serial || fast->claims_age > CLAIMS_LIFETIME) {
		memset(ahead->claims, DPU_CLAIM_NONE, sizeof(ahead->claims));
		fast->code_serial = core->code_serial;
		fast->claims_age = 0;
	}
	ahead->core = core;
	ahead->wram = core->machine.wram;
	ahead->nr_words = core->chip.wram_size / DPU_WORD_SIZE;
	ahead->horizon = core->machine.rounds.number + 1 + min_t(u32, nr_rounds, MAX_ROUNDS);
	for (unsigned int thread = 0; thread < DPU_MAX_THREADS; thread++)
		ahead->leads[thread].last = 0;
	agenda_fill(&ahead->agenda, &core->machine.rounds, 0);
}

bool dpu_run_fast(struct dpu_core *core, u32 nr_rounds)
{
	u64 instructions = core->machine.counts.instructions;
	struct fast *fast = own_fast();

	if (!fast)
		return false;
	attach(fast, core, nr_rounds);
	while (dpu_can_run(core) && reach_event(&fast->ahead))
		do_event(fast);
	settle(fast);
	fast->claims_age += core->machine.counts.instructions - instructions;
	return true;
}
