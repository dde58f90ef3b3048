// SPDX-License-Identifier: MIT
/* Hands each instruction to the checks that it concerns, and finds stack overflows. */
#include <sys/mman.h>

#include "model/core/checker.h"
#include "model/core/memory.h"

struct dpu_checker *dpu_checker_create(void)
{
	struct dpu_checker *checker = mmap(NULL, sizeof(*checker), PROT_READ | PROT_WRITE,
					   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (checker == MAP_FAILED)
		return NULL;
	madvise(checker, sizeof(*checker), MADV_NOHUGEPAGE);
	return checker;
}

void dpu_checker_destroy(struct dpu_checker *checker)
{
	if (checker)
		munmap(checker, sizeof(*checker));
}

void dpu_core_program_loaded(struct dpu_core *core, const struct dpu_program_layout *layout)
{
	if (!core->checker)
		return;
	memset(core->checker, 0, offsetof(struct dpu_checker, mram_written));
	core->checker->layout = *layout;
}

void dpu_report(struct dpu_core *core, enum dpu_finding_kind kind, u8 thread, u16 pc, u32 value)
{
	struct dpu_finding finding = { .kind = kind, .thread = thread, .pc = pc, .value = value };

	if (core->checker->reported[pc] & BIT(kind))
		return;
	core->checker->reported[pc] |= BIT(kind);
	core->observer.finding(core->observer.context, &finding);
}

struct stack dpu_stack_of(const struct dpu_core *core, u8 thread)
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
	struct stack stack = dpu_stack_of(core, thread);
	s32 excess = reach - stack.base - stack.size;

	/* A pointer that is already outside has been reported, or is not a stack pointer. */
	if (stack.size && pointer - stack.base <= stack.size && excess > 0)
		dpu_report(core, DPU_FINDING_STACK_OVERFLOW, thread, pc, excess);
}

static void check_access(struct dpu_core *core, const struct dpu_thread *before,
			 const struct dpu_instruction *insn)
{
	u32 address = access_address(before, insn), size = access_size(insn->opcode);

	if (is_load(insn->opcode)) {
		dpu_check_load(core, address, size);
		dpu_check_race(core, before,
			       dpu_load_waits(core, before, insn) ? ACCESS_WAIT : ACCESS_READ,
			       address, size);
		return;
	}
	dpu_check_race(core, before, ACCESS_WRITE, address, size);
	dpu_check_wram_written(core->checker, address, size);
	if (insn->ra == DPU_STACK_POINTER)
		check_stack(core, before->id, before->pc, before->r[insn->ra], address + size);
}

static bool moves_stack_pointer(const struct dpu_instruction *insn)
{
	return insn->opcode == DPU_OP_ADD && insn->destination == DPU_DEST_REGISTER &&
	       insn->rc == DPU_STACK_POINTER && insn->ra == DPU_STACK_POINTER;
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

	if (insn->opcode == DPU_OP_AND || core->checker->roundings[thread->id].patience)
		dpu_check_remainder(core, &before, insn);
	if (moves_stack_pointer(insn))
		check_stack(core, thread->id, before.pc, before.r[insn->ra], thread->r[insn->rc]);
	else if (is_load(insn->opcode) || is_store(insn->opcode))
		check_access(core, &before, insn);
	else if (is_dma(insn->opcode))
		dpu_check_dma(core, &before, insn);
	else if (insn->opcode >= DPU_OP_ACQUIRE && insn->opcode <= DPU_OP_STOP)
		dpu_check_order(core, &before, insn);

	dpu_check_sleep(core, thread->id, insn);
	if (insn->opcode > DPU_OP_SWAPD)
		dpu_check_progress(core, &before, insn);
	return core->machine.faults.halted && !was_halted ? DPU_FAULTED : outcome;
}
