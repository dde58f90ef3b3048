// SPDX-License-Identifier: MIT
/* One instruction of any form, done plainly. This is the reference for threaded code. */
#include "model/core/memory.h"
#include "model/core/rounds.h"

static enum dpu_fault_kind kind_of(enum dpu_fault_cause cause)
{
	if (cause >= DPU_CAUSE_DMA_OUTSIDE_WRAM)
		return DPU_FAULT_DMA;
	return cause >= DPU_CAUSE_UNDEFINED_INSTRUCTION ? DPU_FAULT_MEMORY : DPU_FAULT_BREAKPOINT;
}

void dpu_raise_fault(struct dpu_core *core, const struct dpu_fault_detail *detail)
{
	struct dpu_faults *faults = &core->machine.faults;
	enum dpu_fault_kind kind = kind_of(detail->cause);

	faults->halted = true;
	faults->raised[kind] = true;
	faults->thread[kind] = detail->thread;
	core->machine.fault_detail = *detail;
}

/* A bounded add or sub faults if it carries into the limit, but still writes a marked result. */
static void check_bounded_sum(const struct dpu_thread *thread, struct dpu_alu *alu,
			      struct dpu_fault_detail *fault)
{
	if (alu->x >> 16 == alu->a >> 16)
		return;
	alu_result(alu, (alu->x & 0xffffff) | (u32)thread->id << 25);
	fault->cause = DPU_CAUSE_OUT_OF_BOUNDS;
	fault->value = alu->a;
}

/* Returns the bit's old value. */
static bool execute_on_bit(struct dpu_core *core, const struct dpu_thread *thread,
			   enum dpu_opcode opcode, u32 sum)
{
	bool *atomic_bit = &core->machine.atomic_bits[dpu_atomic_index(core, sum)];
	bool was_set = *atomic_bit;

	switch (opcode) {
	case DPU_OP_ACQUIRE:
	case DPU_OP_RELEASE:
		*atomic_bit = opcode == DPU_OP_ACQUIRE;
		return was_set;
	case DPU_OP_BOOT:
	case DPU_OP_RESUME:
		return dpu_wake(core, dpu_bit_index(sum), opcode == DPU_OP_BOOT, thread);
	case DPU_OP_CLR_RUN:
		return dpu_core_clear_run(core, dpu_bit_index(sum));
	default:
		return dpu_core_read_run(core, dpu_bit_index(sum));
	}
}

/* Computes the result and the flags of all but loads, stores and DMA. */
static __always_inline void compute(struct dpu_core *core, struct dpu_thread *thread,
				    const struct dpu_instruction *insn, struct dpu_alu *alu,
				    struct dpu_fault_detail *fault)
{
	switch (insn->opcode) {
	case DPU_OP_ADD ... DPU_OP_MUL_SH_SH:
		alu_compute(alu, insn->opcode);
		if (insn->bounded)
			check_bounded_sum(thread, alu, fault);
		break;
	case DPU_OP_MUL_STEP ... DPU_OP_SWAPD:
		alu_compute_pair(alu, insn->opcode, &thread->r[insn->rc], &thread->r[insn->rb]);
		break;
	case DPU_OP_CALL:
		alu->x = thread->pc;
		break;
	case DPU_OP_ACQUIRE ... DPU_OP_READ_RUN:
		alu_result(alu, execute_on_bit(core, thread, insn->opcode, alu->a + alu->b));
		break;
	case DPU_OP_STOP:
		dpu_core_clear_run(core, thread->id);
		alu->a = thread->id;
		alu->x = 1;
		break;
	case DPU_OP_TIME:
	case DPU_OP_TIME_CFG:
		alu->x = dpu_counter_read(&core->machine);
		if (insn->opcode == DPU_OP_TIME_CFG)
			dpu_counter_configure(core, alu->b);
		break;
	case DPU_OP_FAULT:
		fault->cause = DPU_CAUSE_FAULT_INSTRUCTION;
		fault->value = insn->immediate;
		break;
	case DPU_OP_UNDEFINED:
		fault->cause = DPU_CAUSE_UNDEFINED_INSTRUCTION;
		break;
	default:
		break;
	}
}

static void execute_computation(struct dpu_core *core, struct dpu_thread *thread,
				const struct dpu_instruction *insn, struct dpu_fault_detail *fault)
{
	struct dpu_alu alu = alu_start(thread->r[insn->ra], dpu_operand_b(thread, insn),
				       insn->shift, thread->flags);
	bool holds;

	compute(core, thread, insn, &alu, fault);
	holds = insn->action != DPU_ACTION_NONE && alu_holds(&alu, insn->opcode, insn->condition);
	write_result(&thread->r[insn->rc], insn->destination,
		     insn->action == DPU_ACTION_SET ? holds : alu.x);
	thread->flags = alu.after;

	if (insn->opcode == DPU_OP_CALL)
		thread->pc = (alu.a + alu.b) & DPU_PC_MASK;
	else if (insn->action == DPU_ACTION_JUMP && holds)
		thread->pc = insn->target & DPU_PC_MASK;
}

enum dpu_outcome dpu_execute(struct dpu_core *core, struct dpu_thread *thread,
			     const struct dpu_instruction *insn)
{
	struct dpu_fault_detail fault = { .thread = thread->id, .pc = thread->pc };

	thread->pc = thread->pc + 1 == core->chip.iram_size ? 0 : (thread->pc + 1) & DPU_PC_MASK;
	if (is_load(insn->opcode) || is_store(insn->opcode))
		dpu_execute_access(core, thread, insn, &fault);
	else if (is_dma(insn->opcode))
		dpu_execute_dma(core, thread, insn, &fault);
	else
		execute_computation(core, thread, insn, &fault);

	if (fault.cause == DPU_CAUSE_NONE)
		return DPU_WENT_ON;
	dpu_raise_fault(core, &fault);
	return DPU_FAULTED;
}
