/* SPDX-License-Identifier: MIT */
/* Loads, stores and DMA. The host is little-endian, as the DPU is. */
#ifndef DPU_MODEL_CORE_MEMORY_H
#define DPU_MODEL_CORE_MEMORY_H

#include "model/core/alu.h"

static __always_inline bool is_load(enum dpu_opcode opcode)
{
	return opcode >= DPU_OP_LBU && opcode <= DPU_OP_LD;
}

static __always_inline bool is_store(enum dpu_opcode opcode)
{
	return opcode >= DPU_OP_SB && opcode <= DPU_OP_SD_ID;
}

static __always_inline bool is_dma(enum dpu_opcode opcode)
{
	return opcode >= DPU_OP_LDMA && opcode <= DPU_OP_SDMA;
}

static __always_inline u32 access_size(enum dpu_opcode opcode)
{
	switch (opcode) {
	case DPU_OP_LBU:
	case DPU_OP_LBS:
	case DPU_OP_SB:
	case DPU_OP_SB_ID:
		return 1;
	case DPU_OP_LHU:
	case DPU_OP_LHS:
	case DPU_OP_SH:
	case DPU_OP_SH_ID:
		return 2;
	case DPU_OP_LW:
	case DPU_OP_SW:
	case DPU_OP_SW_ID:
		return 4;
	default:
		return 8;
	}
}

static inline u32 access_address(const struct dpu_thread *thread,
				 const struct dpu_instruction *insn)
{
	return (thread->r[insn->ra] & (insn->bounded ? 0xffff : U32_MAX)) + insn->offset;
}

static __always_inline u64 read_pair(const u32 *pair)
{
	return (u64)pair[0] << 32 | pair[1];
}

/* Extends the @item that a load has read, and writes it to the register or pair at @rc. */
static __always_inline void write_loaded(u32 *rc, enum dpu_opcode opcode,
					 enum dpu_destination destination, u64 item)
{
	if (opcode == DPU_OP_LD) {
		rc[0] = item >> 32;
		rc[1] = item;
	} else if (opcode == DPU_OP_LBS) {
		write_result(rc, destination, (s8)item);
	} else if (opcode == DPU_OP_LHS) {
		write_result(rc, destination, (s16)item);
	} else {
		write_result(rc, destination, item);
	}
}

/* A DMA as the program asks for it: the addresses are not yet rounded down. */
struct dpu_dma {
	u32 local;
	u32 mram;
	u32 size;
};

static inline struct dpu_dma dma_request(const struct dpu_thread *thread,
					 const struct dpu_instruction *insn)
{
	u32 a = thread->r[insn->ra];

	return (struct dpu_dma){
		.local = a & 0xffffff,
		.mram = thread->r[insn->rb],
		.size = DPU_MRAM_ALIGN * (1 + ((insn->immediate + (a >> 24)) & 0xff)),
	};
}

static inline u32 dma_round(u32 address)
{
	return address & -DPU_MRAM_ALIGN;
}

/* If the instruction faults, these do nothing but fill in the cause, value and size of @fault. */
void dpu_execute_access(struct dpu_core *core, struct dpu_thread *thread,
			const struct dpu_instruction *insn, struct dpu_fault_detail *fault);
void dpu_execute_dma(struct dpu_core *core, struct dpu_thread *thread,
		     const struct dpu_instruction *insn, struct dpu_fault_detail *fault);

#endif
