// SPDX-License-Identifier: MIT
#include "model/core/check.h"

#include <stdlib.h>

#include "model/core/code.h"
#include "model/core/memory.h"

#define MRAM_WORDS (DPU_MRAM_SIZE / DPU_MRAM_ALIGN)
#define MAX_DMA_SIZE 2048
#define WRAM_WORDS (DPU_MAX_WRAM_SIZE / DPU_MRAM_ALIGN)

/**
 * struct unwritten_word - 8 bytes of WRAM that a DMA filled from MRAM that nobody wrote
 * @mram: where they came from
 * @pc: of that DMA
 * @thread: which ran it
 * @bytes: a mask of those that have not been stored to since
 */
struct unwritten_word {
	u32 mram;
	u16 pc;
	u8 thread;
	u8 bytes;
};

/* A thread as it was after it last failed to take a lock or to wake another. */
struct attempt {
	struct dpu_thread thread;
	struct dpu_fault_detail deadlock;
};

/**
 * struct dpu_checker - what the checks remember
 * @layout: of the program
 * @asleep: the threads that have stopped in this launch, expecting to be resumed
 * @waiting: those that have done nothing but compute since their @attempts
 * @stuck: those of them that came back to the same attempt in the same state
 * @attempts: by thread
 * @measured: by thread and remainder, the latest value that it took modulo 8
 * @reported: by PC, a mask of kinds of finding
 * @unwritten: by WRAM word
 * @mram_written: a bit for each word. Its pages cost memory only when used.
 */
struct dpu_checker {
	struct dpu_program_layout layout;
	u32 asleep;
	u32 waiting;
	u32 stuck;
	struct attempt attempts[DPU_MAX_THREADS];
	u32 measured[DPU_MAX_THREADS][DPU_MRAM_ALIGN];
	u8 reported[DPU_MAX_IRAM_SIZE];
	struct unwritten_word unwritten[WRAM_WORDS];
	u64 mram_written[MRAM_WORDS / 64];
};

struct dpu_checker *dpu_checker_create(void)
{
	return calloc(1, sizeof(struct dpu_checker));
}

void dpu_checker_destroy(struct dpu_checker *checker)
{
	free(checker);
}

void dpu_core_program_loaded(struct dpu_core *core, const struct dpu_program_layout *layout)
{
	if (!core->checker)
		return;
	memset(core->checker, 0, offsetof(struct dpu_checker, mram_written));
	core->checker->layout = *layout;
}

static void report(struct dpu_core *core, enum dpu_finding_kind kind, u8 thread, u16 pc, u32 value)
{
	struct dpu_finding finding = { .kind = kind, .thread = thread, .pc = pc, .value = value };

	if (core->checker->reported[pc] & BIT(kind))
		return;
	core->checker->reported[pc] |= BIT(kind);
	core->observer.finding(core->observer.context, &finding);
}

struct stack {
	u32 base;
	u32 size;
};

/* Its size is 0 if the program does not say. */
static struct stack stack_of(const struct dpu_core *core, u8 thread)
{
	u32 table = core->checker->layout.stack_table, entry = table / sizeof(u32) + 2 * thread;

	return (struct stack){
		.size = table ? dpu_core_read_wram(core, entry) : 0,
		.base = dpu_core_read_wram(core, entry + 1),
	};
}

/* @reach is how far the instruction at @pc takes a stack whose pointer was @pointer. */
static void check_stack(struct dpu_core *core, u8 thread, u16 pc, u32 pointer, u32 reach)
{
	struct stack stack = stack_of(core, thread);
	s32 excess = reach - stack.base - stack.size;

	/* A pointer that is already outside has been reported, or is not a stack pointer. */
	if (stack.size && pointer - stack.base <= stack.size && excess > 0)
		report(core, DPU_FINDING_STACK_OVERFLOW, thread, pc, excess);
}

static bool word_written(const struct dpu_checker *checker, u32 address)
{
	return checker->mram_written[address / DPU_MRAM_ALIGN / 64] >>
		       (address / DPU_MRAM_ALIGN % 64) &
	       1;
}

void dpu_core_mram_written(struct dpu_core *core, u32 address, u32 size)
{
	u32 end = min_t(u64, DIV_ROUND_UP((u64)address + size, DPU_MRAM_ALIGN), MRAM_WORDS);

	if (!core->checker || !size)
		return;
	for (u32 word = address / DPU_MRAM_ALIGN; word < end;) {
		u32 count = min_t(u32, end - word, 64 - word % 64);

		core->checker->mram_written[word / 64] |= U64_MAX >> (64 - count) << word % 64;
		word += count;
	}
}

static u8 byte_mask(u32 address, u32 size)
{
	return (BIT(size) - 1) << address % DPU_MRAM_ALIGN;
}

void dpu_check_wram_written(struct dpu_checker *checker, u32 address, u32 size)
{
	checker->unwritten[address / DPU_MRAM_ALIGN].bytes &= ~byte_mask(address, size);
}

static void check_access(struct dpu_core *core, const struct dpu_thread *before,
			 const struct dpu_instruction *insn)
{
	u32 address = access_address(before, insn), size = access_size(insn->opcode);
	const struct unwritten_word *word = &core->checker->unwritten[address / DPU_MRAM_ALIGN];

	if (is_load(insn->opcode)) {
		if ((word->bytes & byte_mask(address, size)) == byte_mask(address, size))
			report(core, DPU_FINDING_UNWRITTEN_MRAM, word->thread, word->pc,
			       word->mram);
		return;
	}
	dpu_check_wram_written(core->checker, address, size);
	if (insn->ra == DPU_STACK_POINTER)
		check_stack(core, before->id, before->pc, before->r[insn->ra], address + size);
}

/* The compiler reaches MRAM variables through a word of scratch for each thread. */
static bool uses_scratch(const struct dpu_checker *checker, u8 thread, const struct dpu_dma *dma)
{
	return checker->layout.scratch && dma->size == DPU_MRAM_ALIGN &&
	       dma->local == checker->layout.scratch + thread * DPU_MRAM_ALIGN;
}

/* Changing part of an MRAM word takes a read, into scratch or a variable, whatever it held. */
static bool may_change_a_word(const struct dpu_core *core, u8 thread, const struct dpu_dma *dma)
{
	struct stack stack = stack_of(core, thread);

	return uses_scratch(core->checker, thread, dma) ||
	       (dma->size == DPU_MRAM_ALIGN && dma->local - stack.base < stack.size);
}

static void note_remainder(struct dpu_checker *checker, const struct dpu_thread *before,
			   const struct dpu_instruction *insn)
{
	u32 value = before->r[insn->ra], mask = dpu_operand_b(before, insn);

	if (mask >= DPU_MRAM_ALIGN / 2 && mask < DPU_MRAM_ALIGN)
		checker->measured[before->id][value % DPU_MRAM_ALIGN] = value;
}

/* A thread that took the remainder of an address, and goes on from it, knows of the rounding. */
static bool expects_rounding(struct dpu_checker *checker, u8 thread, u32 address)
{
	u32 *measured = &checker->measured[thread][address % DPU_MRAM_ALIGN];

	if (!*measured || address - *measured + MAX_DMA_SIZE > 2 * MAX_DMA_SIZE)
		return false;
	*measured = address;
	return true;
}

static void check_rounding(struct dpu_core *core, const struct dpu_thread *before,
			   const struct dpu_dma *dma)
{
	if (dma->mram % DPU_MRAM_ALIGN && !uses_scratch(core->checker, before->id, dma) &&
	    !expects_rounding(core->checker, before->id, dma->mram))
		report(core, DPU_FINDING_MRAM_ROUNDED, before->id, before->pc, dma->mram);
	if (dma->local % DPU_MRAM_ALIGN)
		report(core, DPU_FINDING_WRAM_ROUNDED, before->id, before->pc, dma->local);
}

static void check_dma(struct dpu_core *core, const struct dpu_thread *before,
		      const struct dpu_instruction *insn)
{
	struct dpu_checker *checker = core->checker;
	struct dpu_dma dma = dma_request(before, insn);
	u32 mram = dma_round(dma.mram);
	bool any_written = false;

	check_rounding(core, before, &dma);
	if (insn->opcode == DPU_OP_SDMA) {
		dpu_core_mram_written(core, mram, dma.size);
		return;
	}

	for (u32 done = 0; done < dma.size; done += DPU_MRAM_ALIGN) {
		bool written = word_written(checker, mram + done);

		any_written |= written;
		if (insn->opcode == DPU_OP_LDMA)
			checker->unwritten[(dma.local + done) / DPU_MRAM_ALIGN] =
				(struct unwritten_word){ mram + done, before->pc, before->id,
							 written ? 0 : 0xff };
	}
	if (!any_written && !may_change_a_word(core, before->id, &dma))
		report(core, DPU_FINDING_UNWRITTEN_MRAM, before->id, before->pc, mram);
}

/* Without a jumping stop to finish on, a plain one may be the program's way to finish. */
static bool has_final_stop(const struct dpu_core *core)
{
	u32 size = min_t(u32, core->checker->layout.text_size ?: U32_MAX, core->code->length);

	for (u32 pc = 0; pc < size; pc++) {
		const struct dpu_instruction *insn = &core->code->decoded[pc].insn;

		if (insn->opcode == DPU_OP_STOP && insn->condition == DPU_CC_TRUE)
			return true;
	}
	return false;
}

static void report_sleepers(struct dpu_core *core)
{
	const struct dpu_thread *threads = core->machine.threads;
	unsigned int sleeper, other;

	dpu_for_each_bit(sleeper, core->checker->asleep) {
		u16 pc = (threads[sleeper].pc ?: core->chip.iram_size) - 1;
		u32 there = 0;

		dpu_for_each_bit(other, core->checker->asleep)
			there |= (threads[other].pc == threads[sleeper].pc) << other;
		report(core, DPU_FINDING_ASLEEP, sleeper, pc, there);
	}
}

static void check_stop(struct dpu_core *core, u8 thread, const struct dpu_instruction *insn)
{
	struct dpu_checker *checker = core->checker;

	checker->asleep &= ~BIT(thread);
	checker->asleep |= (insn->condition == DPU_CC_FALSE) << thread;
	if (!dpu_core_running(core) && checker->asleep && has_final_stop(core))
		report_sleepers(core);
}

static void forget_attempts(struct dpu_checker *checker, u32 threads)
{
	checker->waiting &= ~threads;
	checker->stuck &= ~threads;
}

void dpu_check_host_acted(struct dpu_core *core)
{
	if (!dpu_core_running(core))
		core->checker->asleep = 0;
	forget_attempts(core->checker, U32_MAX);
}

static bool same_state(const struct dpu_thread *a, const struct dpu_thread *b)
{
	return a->pc == b->pc && a->flags.carry == b->flags.carry &&
	       !memcmp(a->r, b->r, DPU_NR_REGISTERS * sizeof(*a->r));
}

/* Threads that only wait to wake one another are not reported: the host may stop one. */
static void report_deadlock(struct dpu_core *core)
{
	unsigned int thread;

	dpu_for_each_bit(thread, core->checker->stuck) {
		const struct dpu_fault_detail *at = &core->checker->attempts[thread].deadlock;

		if (at->cause == DPU_CAUSE_NONE)
			continue;
		report(core, DPU_FINDING_DEADLOCK, thread, at->pc, at->value);
		if (!core->machine.faults.halted)
			dpu_raise_fault(core, at);
	}
}

/* Only a running thread can release a lock, so when all are stuck, they are for ever. */
static void check_failed_attempt(struct dpu_core *core, const struct dpu_thread *before,
				 const struct dpu_instruction *insn)
{
	struct dpu_checker *checker = core->checker;
	const struct dpu_thread *thread = &core->machine.threads[before->id];
	struct attempt *attempt = &checker->attempts[thread->id];

	if (checker->waiting & BIT(thread->id) && same_state(&attempt->thread, thread))
		checker->stuck |= BIT(thread->id);
	checker->waiting |= BIT(thread->id);
	attempt->thread = *thread;
	attempt->deadlock = (struct dpu_fault_detail){
		.cause = insn->opcode == DPU_OP_ACQUIRE ? DPU_CAUSE_DEADLOCK : DPU_CAUSE_NONE,
		.thread = thread->id,
		.pc = before->pc,
		.value = dpu_atomic_index(core, before->r[insn->ra] + insn->immediate),
	};
	if (checker->stuck == dpu_running_threads(core))
		report_deadlock(core);
}

static void check_progress(struct dpu_core *core, const struct dpu_thread *before,
			   const struct dpu_instruction *insn)
{
	bool bit_was_set = core->machine.threads[before->id].flags.result;

	if ((insn->opcode == DPU_OP_ACQUIRE || insn->opcode == DPU_OP_RESUME) && bit_was_set)
		check_failed_attempt(core, before, insn);
	else if (insn->opcode >= DPU_OP_ACQUIRE && insn->opcode <= DPU_OP_STOP)
		forget_attempts(core->checker, U32_MAX);
	else if (insn->opcode != DPU_OP_CALL && insn->opcode != DPU_OP_NOP)
		forget_attempts(core->checker, BIT(before->id));
}

enum dpu_outcome dpu_execute_checked(struct dpu_core *core, struct dpu_thread *thread,
				     const struct dpu_instruction *insn)
{
	bool was_halted = core->machine.faults.halted;
	struct dpu_thread before = *thread;
	enum dpu_outcome outcome = dpu_execute(core, thread, insn);

	/* A fault speaks for itself, and its addresses may be anything. */
	if (outcome == DPU_FAULTED)
		return outcome;

	if (insn->opcode == DPU_OP_ADD && insn->destination == DPU_DEST_REGISTER &&
	    insn->rc == DPU_STACK_POINTER && insn->ra == DPU_STACK_POINTER)
		check_stack(core, thread->id, before.pc, before.r[insn->ra], thread->r[insn->rc]);
	else if (insn->opcode == DPU_OP_AND)
		note_remainder(core->checker, &before, insn);
	else if (is_load(insn->opcode) || is_store(insn->opcode))
		check_access(core, &before, insn);
	else if (is_dma(insn->opcode))
		check_dma(core, &before, insn);
	else if (insn->opcode == DPU_OP_STOP)
		check_stop(core, thread->id, insn);

	if (insn->opcode > DPU_OP_SWAPD)
		check_progress(core, &before, insn);
	return core->machine.faults.halted && !was_halted ? DPU_FAULTED : outcome;
}
