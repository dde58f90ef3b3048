// SPDX-License-Identifier: MIT
/* Finds threads that are left asleep, and threads that wait for ever. */
#include "model/core/checker.h"
#include "model/core/code.h"
#include "model/core/memory.h"

#define ID_REGISTERS (0xfULL << DPU_REG_ID)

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
		dpu_report(core, DPU_FINDING_ASLEEP, sleeper, pc, there);
	}
}

static void check_stop(struct dpu_core *core, u8 thread, bool expects_waking)
{
	struct dpu_checker *checker = core->checker;

	checker->asleep &= ~BIT(thread);
	checker->asleep |= expects_waking << thread;
	if (!dpu_core_running(core) && checker->asleep && has_final_stop(core))
		report_sleepers(core);
}

/*
 * In a barrier, a semaphore or a handshake, a thread takes a lock, leaves its number for a waker to
 * find, releases the lock and stops. Any other stop parks it on purpose.
 */
void dpu_check_sleep(struct dpu_core *core, u8 thread, const struct dpu_instruction *insn)
{
	struct sleeper *sleeper = &core->checker->sleepers[thread];
	bool uses_id = reads_any(insn, sleeper->from_id | ID_REGISTERS);

	mark_result(&sleeper->from_id, insn, uses_id && !is_load(insn->opcode));
	if (insn->opcode == DPU_OP_ACQUIRE)
		sleeper->signed_up = false;
	else if (is_store(insn->opcode))
		sleeper->signed_up |= uses_id || insn->opcode >= DPU_OP_SB_ID;
	else if (insn->opcode == DPU_OP_STOP)
		check_stop(core, thread,
			   insn->condition == DPU_CC_FALSE && sleeper->signed_up &&
				   sleeper->released);
	sleeper->released = insn->opcode == DPU_OP_RELEASE;
}

static void forget_attempts(struct dpu_checker *checker, u32 threads)
{
	checker->waiting &= ~threads;
	checker->stuck &= ~threads;
}

void dpu_check_host_acted(struct dpu_core *core)
{
	if (!dpu_core_running(core)) {
		core->checker->asleep = 0;
		dpu_check_new_launch(&core->checker->races);
	}
	forget_attempts(core->checker, U32_MAX);
}

/* Threads that only wait to wake one another are not reported: the host may stop one. */
static void report_deadlock(struct dpu_core *core)
{
	unsigned int thread;

	dpu_for_each_bit(thread, core->checker->stuck) {
		const struct dpu_fault_detail *at = &core->checker->attempts[thread].deadlock;

		if (at->cause == DPU_CAUSE_NONE)
			continue;
		dpu_report(core, DPU_FINDING_DEADLOCK, thread, at->pc, at->value);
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

void dpu_check_progress(struct dpu_core *core, const struct dpu_thread *before,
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
