/* SPDX-License-Identifier: MIT */
/* The addresses that a load, a store or a DMA reaches. enum dpu_register indexes @registers. */
#ifndef DPU_ISA_ACCESS_H
#define DPU_ISA_ACCESS_H

#include "common/geometry.h"
#include "isa/isa.h"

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

/*
 * The vendor's own assembly keeps other data in the top bits of a pointer. The address is taken to
 * have 24 bits, like the offset and like a DMA's address in WRAM.
 */
static inline u32 dpu_access_address(const u32 *registers, const struct dpu_instruction *insn)
{
	u32 base = registers[insn->ra] & (insn->bounded ? 0xffff : U32_MAX);

	return (base + insn->offset) & 0xffffff;
}

/* A DMA as the program asks for it: the addresses are not yet rounded down. */
struct dpu_dma {
	u32 local;
	u32 mram;
	u32 size;
};

static inline struct dpu_dma dpu_dma_request(const u32 *registers,
					     const struct dpu_instruction *insn)
{
	u32 a = registers[insn->ra];

	return (struct dpu_dma){
		.local = a & 0xffffff,
		.mram = registers[insn->rb],
		.size = DPU_MRAM_ALIGN * (1 + ((insn->immediate + (a >> 24)) & 0xff)),
	};
}

static inline u32 dma_round(u32 address)
{
	return address & -DPU_MRAM_ALIGN;
}

#endif
