// SPDX-License-Identifier: MIT
/* Finds DMA addresses that are rounded down by mistake, and reads of MRAM that nobody wrote. */
#include "model/core/checker.h"
#include "model/core/memory.h"

/* How far an address may be from one whose remainder is known: the longest transfer. */
#define KNOWN_DISTANCE 2048
/* How many instructions after a DMA a thread may take the remainder. */
#define PATIENCE 16

static bool word_written(const struct dpu_checker *checker, u32 address)
{
	u32 word = address / DPU_MRAM_ALIGN;

	return checker->mram_written[word / 64] & BIT_ULL(word % 64);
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

void dpu_check_load(struct dpu_core *core, u32 address, u32 size)
{
	const struct unwritten_word *word = &core->checker->unwritten[address / DPU_MRAM_ALIGN];

	if ((word->bytes & byte_mask(address, size)) == byte_mask(address, size))
		dpu_report(core, DPU_FINDING_UNWRITTEN_MRAM, word->thread, word->pc, word->mram);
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
	struct stack stack = dpu_stack_of(core, thread);

	return uses_scratch(core->checker, thread, dma) ||
	       (dma->size == DPU_MRAM_ALIGN && dma->local - stack.base < stack.size);
}

void dpu_check_remainder(struct dpu_core *core, const struct dpu_thread *before,
			 const struct dpu_instruction *insn)
{
	struct rounding *rounding = &core->checker->roundings[before->id];
	u32 value = before->r[insn->ra], remainder = value % DPU_MRAM_ALIGN;
	u32 mask = dpu_operand_b(before, insn);

	if (insn->opcode == DPU_OP_AND && mask >= DPU_MRAM_ALIGN / 2 && mask < DPU_MRAM_ALIGN) {
		rounding->known[remainder] = value;
		/* The value may be an index that the address was made from. */
		if (rounding->patience && rounding->address % DPU_MRAM_ALIGN == remainder) {
			rounding->meant = rounding->address;
			rounding->patience = 0;
		}
	}
	if (!rounding->patience)
		return;
	rounding->patience--;
	if (is_dma(insn->opcode) || !dpu_thread_runs(core, before->id))
		rounding->patience = 0;
	if (!rounding->patience)
		dpu_report(core, DPU_FINDING_MRAM_ROUNDED, before->id, rounding->pc,
			   rounding->address);
}

static void check_rounding(struct dpu_core *core, const struct dpu_thread *before,
			   const struct dpu_dma *dma)
{
	struct rounding *rounding = &core->checker->roundings[before->id];
	u32 *known = &rounding->known[dma->mram % DPU_MRAM_ALIGN];

	if (dma->local % DPU_MRAM_ALIGN)
		dpu_report(core, DPU_FINDING_WRAM_ROUNDED, before->id, before->pc, dma->local);
	if (!(dma->mram % DPU_MRAM_ALIGN) || uses_scratch(core->checker, before->id, dma))
		return;
	if (*known && dma->mram - *known + KNOWN_DISTANCE <= 2 * KNOWN_DISTANCE) {
		*known = dma->mram;
		rounding->meant = dma->mram;
	}
	if (dma->mram == rounding->meant)
		return;
	rounding->address = dma->mram;
	rounding->pc = before->pc;
	rounding->patience = PATIENCE;
}

void dpu_check_dma(struct dpu_core *core, const struct dpu_thread *before,
		   const struct dpu_instruction *insn)
{
	struct dpu_checker *checker = core->checker;
	struct dpu_dma dma = dma_request(before, insn);
	u32 mram = dma_round(dma.mram);
	bool any_written = false;

	check_rounding(core, before, &dma);
	if (insn->opcode != DPU_OP_LDMAI)
		dpu_check_race(core, before,
			       insn->opcode == DPU_OP_LDMA ? ACCESS_WRITE : ACCESS_READ,
			       dma_round(dma.local), dma.size);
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
		dpu_report(core, DPU_FINDING_UNWRITTEN_MRAM, before->id, before->pc, mram);
}
