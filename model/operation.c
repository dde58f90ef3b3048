// SPDX-License-Identifier: MIT
/* What each operation of a stream does to one selected DPU. */
#include "model/rank.h"

#define LOAD_ADDRESS_BITS 0x000000ffffffULL
#define STORE_ADDRESS_BITS 0x038001f0ffffULL
#define RUN_BIT_BITS 0x000000ff0000ULL

static u64 little_endian(const u8 *bytes, size_t size)
{
	u64 value = 0;

	memcpy(&value, bytes, size);
	return value;
}

static u64 instruction_at(const u8 *bytes)
{
	return (u64)bytes[0] << 16 | (u64)bytes[1] << 40 | (u64)bytes[2] << 32 | bytes[3] |
	       (u64)bytes[4] << 8 | (u64)bytes[5] << 24;
}

/* This DPU's bit of a mask result. */
static u32 mask_bit(const struct dpu_unit *unit, bool value)
{
	return (u32)value << dpu_member_of(unit->number);
}

static bool exchange_flag(bool *flag, bool value)
{
	bool old = *flag;

	*flag = value;
	return old;
}

/* Loads and stores differ only in where they keep bits 7:4 of the address. */
static u32 word_index(u64 instruction, u32 bits_7_to_4)
{
	u32 address = (instruction & 0xfff) << 12 | bits_7_to_4 << 4 | (instruction >> 20 & 0xf);

	for (unsigned int i = 0; i < 4; i++)
		address |= (instruction >> (15 - i) & 1) << (8 + i);
	return address / sizeof(u32);
}

static bool access_wram(struct dpu_unit *unit, const struct dpu_operation *operation, u32 *payload)
{
	bool has_value = operation->size == sizeof(u32) + DPU_INSTRUCTION_BYTES;
	u64 instruction = instruction_at(operation->data + (has_value ? sizeof(u32) : 0));

	if (has_value && (instruction & ~STORE_ADDRESS_BITS) == DPU_INSN_STORE_WORD) {
		u32 bits = (instruction >> 24 & 1) << 3 | (instruction >> 39 & 7);

		dpu_core_write_wram(unit->core, word_index(instruction, bits),
				    little_endian(operation->data, sizeof(u32)));
		*payload |= mask_bit(unit, true);
		return true;
	}
	if (!has_value && (instruction & ~LOAD_ADDRESS_BITS) == DPU_INSN_LOAD_WORD) {
		*payload |= dpu_core_read_wram(unit->core,
					       word_index(instruction, instruction >> 16 & 0xf));
		return true;
	}
	return false;
}

static bool access_run_bit(struct dpu_unit *unit, u64 instruction, u32 *payload)
{
	u8 bit = (instruction >> 20 & 0xf) | (instruction >> 12 & 0xf0);
	bool old;

	switch (instruction & ~RUN_BIT_BITS) {
	case DPU_INSN_BOOT:
		old = dpu_core_boot(unit->core, bit);
		break;
	case DPU_INSN_RESUME:
		old = dpu_core_resume(unit->core, bit);
		break;
	case DPU_INSN_CLEAR_RUN:
		old = dpu_core_clear_run(unit->core, bit);
		break;
	case DPU_INSN_READ_RUN:
		old = dpu_core_read_run(unit->core, bit);
		break;
	default:
		return false;
	}
	*payload |= mask_bit(unit, old);
	return true;
}

/* The thread at the head of the queue executes the replacement. Returns false if none runs. */
static bool execute_replacement(struct dpu_unit *unit)
{
	int thread = dpu_core_next_thread(unit->core);

	if (thread < 0 || !unit->replacement)
		return false;
	unit->latched_pc = dpu_core_pc(unit->core, thread);
	if (unit->replacement == DPU_INSN_STOP)
		dpu_core_clear_run(unit->core, thread);
	return true;
}

/* Outside the fault state, one thread after another meets the replacement. */
static void run_into_replacement(struct dpu_unit *unit)
{
	if (dpu_core_faults(unit->core)->halted)
		return;
	while (execute_replacement(unit) && unit->replacement == DPU_INSN_STOP)
		;
}

static void leave_fault_state(struct dpu_unit *unit)
{
	struct dpu_faults *faults = dpu_core_faults(unit->core);
	bool had_breakpoint = faults->raised[DPU_FAULT_BREAKPOINT];

	faults->halted = unit->poisoned && dpu_core_running(unit->core);
	if (!faults->halted) {
		run_into_replacement(unit);
		return;
	}
	dpu_core_step(unit->core);
	if (faults->raised[DPU_FAULT_BREAKPOINT] && !had_breakpoint)
		unit->poisoned = false;
}

static bool debug(struct dpu_unit *unit, u8 opcode, u32 *payload)
{
	struct dpu_faults *faults = dpu_core_faults(unit->core);

	switch (opcode) {
	case DPU_CI_READ_DMA_FAULT_THREAD:
		*payload |= faults->thread[DPU_FAULT_DMA];
		break;
	case DPU_CI_READ_BREAKPOINT_THREAD:
		*payload |= faults->thread[DPU_FAULT_BREAKPOINT];
		break;
	case DPU_CI_READ_MEMORY_FAULT_THREAD:
		*payload |= faults->thread[DPU_FAULT_MEMORY];
		break;
	case DPU_CI_READ_PC_LOW:
		*payload |= unit->latched_pc % BIT(DPU_CI_PC_LOW_BITS);
		break;
	case DPU_CI_READ_PC_HIGH:
		*payload |= unit->latched_pc >> DPU_CI_PC_LOW_BITS;
		break;
	case DPU_CI_TAKE_DMA_FAULT:
		*payload |= mask_bit(unit, exchange_flag(&faults->raised[DPU_FAULT_DMA], false));
		break;
	case DPU_CI_TAKE_MEMORY_FAULT:
		*payload |= mask_bit(unit, exchange_flag(&faults->raised[DPU_FAULT_MEMORY], false));
		break;
	case DPU_CI_READ_BREAKPOINT:
		*payload |= mask_bit(unit, faults->raised[DPU_FAULT_BREAKPOINT]);
		break;
	case DPU_CI_CLEAR_BREAKPOINT:
		faults->raised[DPU_FAULT_BREAKPOINT] = false;
		break;
	case DPU_CI_SET_BREAKPOINT:
		faults->raised[DPU_FAULT_BREAKPOINT] = true;
		faults->halted = true;
		break;
	case DPU_CI_READ_POISON:
		*payload |= mask_bit(unit, unit->poisoned);
		break;
	case DPU_CI_CLEAR_POISON:
	case DPU_CI_SET_POISON:
		unit->poisoned = opcode == DPU_CI_SET_POISON;
		break;
	case DPU_CI_CLEAR_FAULT_STATE:
		leave_fault_state(unit);
		break;
	case DPU_CI_SET_FAULT_AND_STEP:
		faults->halted = true;
		execute_replacement(unit);
		break;
	case DPU_CI_REMOVE_REPLACEMENT:
		unit->replacement = 0;
		break;
	default:
		return false;
	}
	return true;
}

static bool write_register(struct dpu_unit *unit, const u8 *data)
{
	if (data[5] == DPU_REGS_DMA)
		dpu_bank_write(unit, (data[0] & 0xf) << 4 | (data[1] & 0xf),
			       (data[2] & 0xf) << 4 | (data[3] & 0xf));
	else if (data[5] == DPU_REGS_WRAM_REPAIR)
		unit->bank.setup |= DPU_SETUP_WRAM;
	return data[5] == DPU_REGS_DMA || data[5] == DPU_REGS_WRAM_REPAIR;
}

static bool configure(struct dpu_unit *unit, const struct dpu_operation *operation, u32 *payload)
{
	switch (operation->opcode) {
	case DPU_CI_JOIN_GROUP:
		unit->group = operation->data[0];
		return true;
	case DPU_CI_WRITE_PC_MODE:
		unit->pc_mode = operation->data[0];
		return true;
	case DPU_CI_READ_PC_MODE:
		*payload |= unit->pc_mode;
		return true;
	case DPU_CI_CLEAR_STACK_UP:
	case DPU_CI_SET_STACK_UP:
		*payload |= mask_bit(unit, unit->stack_up);
		unit->stack_up = operation->opcode == DPU_CI_SET_STACK_UP;
		return true;
	case DPU_CI_WRITE_DMA_CONTROL:
		return write_register(unit, operation->data);
	case DPU_CI_READ_DMA_CONTROL:
		*payload |= dpu_bank_read(unit);
		return true;
	case DPU_CI_REPAIR_EVEN_COLUMN:
		unit->bank.setup |= DPU_SETUP_IRAM;
		return true;
	/* Timings, repairs and pipelines: nothing that a model has. */
	case DPU_CI_COMMAND_DURATION:
	case DPU_CI_COMMAND_SAMPLING:
	case DPU_CI_APPLY_COMMAND_TIMING:
	case DPU_CI_RESULT_DURATION:
	case DPU_CI_APPLY_RESULT_TIMING:
	case DPU_CI_REPAIR_AB_HIGH ... DPU_CI_REPAIR_CD_LOW:
	case DPU_CI_REPAIR_ODD_COLUMN:
	case DPU_CI_REGISTER_FILE_TIMING:
	case DPU_CI_FLUSH_DMA_CONTROL:
		return true;
	default:
		return false;
	}
}

bool dpu_unit_operate(struct dpu_unit *unit, const struct dpu_operation *operation, u32 *payload)
{
	const u8 *data = operation->data;
	u8 opcode = operation->opcode;

	switch (opcode) {
	case DPU_CI_WRITE_IRAM:
		dpu_core_write_iram(unit->core, little_endian(data + DPU_INSTRUCTION_BYTES, 2),
				    little_endian(data, DPU_INSTRUCTION_BYTES));
		*payload |= mask_bit(unit, true);
		return true;
	case DPU_CI_READ_IRAM ... DPU_CI_READ_IRAM + DPU_INSTRUCTION_BYTES - 1:
		*payload |= dpu_ci_byte(dpu_core_read_iram(unit->core, little_endian(data, 2)),
					opcode - DPU_CI_READ_IRAM);
		return true;
	case DPU_CI_WRAM_INSTRUCTION:
		return access_wram(unit, operation, payload);
	case DPU_CI_THREAD_INSTRUCTION:
		return access_run_bit(unit, instruction_at(data), payload);
	case DPU_CI_REPLACE_INSTRUCTIONS:
		unit->replacement = instruction_at(data);
		run_into_replacement(unit);
		return true;
	default:
		return debug(unit, opcode, payload) || configure(unit, operation, payload);
	}
}

void dpu_unit_soft_reset(struct dpu_unit *unit)
{
	unit->group = 0;
	unit->bank.setup = 0;
	unit->bank.mux_stuck = false;
	for (int thread; (thread = dpu_core_next_thread(unit->core)) >= 0;)
		dpu_core_clear_run(unit->core, thread);
}
