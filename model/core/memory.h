/* SPDX-License-Identifier: MIT */
/* Loads, stores and DMA. The host is little-endian, as the DPU is. */
#ifndef DPU_MODEL_CORE_MEMORY_H
#define DPU_MODEL_CORE_MEMORY_H

#include "isa/access.h"
#include "model/core/alu.h"

static inline u32 access_address(const struct dpu_thread *thread,
				 const struct dpu_instruction *insn)
{
	return dpu_access_address(thread->r, insn);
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

static inline struct dpu_dma dma_request(const struct dpu_thread *thread,
					 const struct dpu_instruction *insn)
{
	return dpu_dma_request(thread->r, insn);
}

/* If the instruction faults, these do nothing but fill in the cause, value and size of @fault. */
void dpu_execute_access(struct dpu_core *core, struct dpu_thread *thread,
			const struct dpu_instruction *insn, struct dpu_fault_detail *fault);
void dpu_execute_dma(struct dpu_core *core, struct dpu_thread *thread,
		     const struct dpu_instruction *insn, struct dpu_fault_detail *fault);

#endif
