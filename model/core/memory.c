// SPDX-License-Identifier: MIT
#include "model/core/memory.h"

#include "common/copy.h"
#include "model/core/blank.h"
#include "model/core/rounds.h"
#include "model/pages.h"

static bool refuse(struct dpu_fault_detail *fault, enum dpu_fault_cause cause, u32 value, u32 size)
{
	fault->cause = cause;
	fault->value = value;
	fault->size = size;
	return false;
}

static bool access_allowed(const struct dpu_core *core, const struct dpu_instruction *insn,
			   u32 pointer, u32 address, struct dpu_fault_detail *fault)
{
	u32 size = access_size(insn->opcode);

	if (insn->bounded && address + (size == 1 ? 0 : size) >= pointer >> 16)
		return refuse(fault, DPU_CAUSE_OUT_OF_BOUNDS, pointer, size);
	if (address >= core->chip.wram_size)
		return refuse(fault, DPU_CAUSE_OUTSIDE_WRAM, address, size);
	if (address & (size - 1))
		return refuse(fault, DPU_CAUSE_MISALIGNED, address, size);
	return true;
}

static u64 stored_value(const struct dpu_thread *thread, const struct dpu_instruction *insn)
{
	u64 immediate = (s32)insn->immediate;

	if (insn->opcode >= DPU_OP_SB_ID)
		return immediate | thread->id;
	if (insn->rb == DPU_REG_IMMEDIATE)
		return immediate;
	return insn->opcode == DPU_OP_SD ? read_pair(&thread->r[insn->rb]) : thread->r[insn->rb];
}

void dpu_execute_access(struct dpu_core *core, struct dpu_thread *thread,
			const struct dpu_instruction *insn, struct dpu_fault_detail *fault)
{
	u32 address = access_address(thread, insn);
	unsigned int unused_bits = 64 - 8 * access_size(insn->opcode);
	unsigned int position = address % sizeof(u64) * 8;
	u64 mask = U64_MAX >> unused_bits, word, item;
	u8 *place;

	if (!access_allowed(core, insn, thread->r[insn->ra], address, fault))
		return;

	/* An aligned item lies within one 8-byte word, so one fixed size serves them all. */
	place = core->machine.wram + (address & -sizeof(word));
	memcpy(&word, place, sizeof(word));
	item = is_load(insn->opcode) ? word >> position & mask : stored_value(thread, insn) & mask;
	if (insn->big_endian)
		item = __builtin_bswap64(item) >> unused_bits;
	if (is_load(insn->opcode)) {
		write_loaded(&thread->r[insn->rc], insn->opcode, insn->destination, item);
	} else {
		word = (word & ~(mask << position)) | item << position;
		memcpy(place, &word, sizeof(word));
	}
}

static bool dma_allowed(const struct dpu_core *core, bool to_iram, const struct dpu_dma *dma,
			struct dpu_fault_detail *fault)
{
	if (to_iram && dma->local + dma->size > core->chip.iram_size * sizeof(*core->iram))
		return refuse(fault, DPU_CAUSE_DMA_OUTSIDE_IRAM, dma->local, dma->size);
	if (!to_iram && dma->local + dma->size > core->chip.wram_size)
		return refuse(fault, DPU_CAUSE_DMA_OUTSIDE_WRAM, dma->local, dma->size);
	if (dma->mram > DPU_MRAM_SIZE - dma->size)
		return refuse(fault, DPU_CAUSE_DMA_OUTSIDE_MRAM, dma->mram, dma->size);
	if (!core->mram_connected)
		return refuse(fault, DPU_CAUSE_MRAM_NOT_CONNECTED, dma->mram, dma->size);
	return true;
}

/* GCC makes a memcpy() of bounded size into `rep movs`, which is slow to start. */
static void read_mram(const struct dpu_core_config *config, u32 address, void *data, u32 size)
{
	if (config->window)
		dpu_lane_read(config->mram, config->dpu, address, data, size);
	else if (config->pages)
		dpu_pages_read(config->pages, address, data, size);
	else
		memmove(data, config->mram + address, size);
}

static void write_mram(struct dpu_core *core, u32 address, const void *data, u32 size)
{
	const struct dpu_core_config *config = &core->config;

	if (config->window)
		dpu_write_window(core, address, data, size);
	else if (config->pages)
		dpu_pages_write(config->pages, address, data, size);
	else
		memmove(config->mram + address, data, size);
}

static void load_instructions(struct dpu_core *core, const struct dpu_dma *dma)
{
	u64 word;

	for (u32 done = 0; done < dma->size; done += sizeof(word)) {
		read_mram(&core->config, dma->mram + done, &word, sizeof(word));
		dpu_core_write_iram(core, (dma->local + done) / sizeof(word), word);
	}
}

void dpu_execute_dma(struct dpu_core *core, struct dpu_thread *thread,
		     const struct dpu_instruction *insn, struct dpu_fault_detail *fault)
{
	struct dpu_core_counts *counts = &core->machine.counts;
	struct dpu_dma dma = dma_request(thread, insn);

	dma.local = dma_round(dma.local);
	dma.mram = dma_round(dma.mram);
	if (!dma_allowed(core, insn->opcode == DPU_OP_LDMAI, &dma, fault))
		return;

	dpu_wait_for_dma(&core->machine, thread->id, dma.size, insn->opcode == DPU_OP_SDMA);
	if (insn->opcode == DPU_OP_SDMA) {
		write_mram(core, dma.mram, core->machine.wram + dma.local, dma.size);
		counts->mram_writes++;
		counts->mram_write_bytes += dma.size;
		return;
	}
	if (insn->opcode == DPU_OP_LDMAI)
		load_instructions(core, &dma);
	else
		read_mram(&core->config, dma.mram, core->machine.wram + dma.local, dma.size);
	counts->mram_reads++;
	counts->mram_read_bytes += dma.size;
}
