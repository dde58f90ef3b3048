// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "common/link.h"

/* A structure and a frame. */
#define COMMANDS_PER_OPERATION 2

#define END_WITHOUT_RESULT (DPU_CI_END << 8 | DPU_CI_NO_RESULT)

#define ONLY_OPCODES DPU_CI_STRUCTURE(0, 0)
#define ONE_OPERAND DPU_CI_STRUCTURE(0x02, 0)
#define ONE_INSTRUCTION DPU_CI_STRUCTURE(0x3f, DPU_CI_END)
#define REGISTER_WRITE DPU_CI_STRUCTURE(0x3f, END_WITHOUT_RESULT)

static u64 order_frame(u8 opcode)
{
	return DPU_CI_FRAME(END_WITHOUT_RESULT << 8 | opcode);
}

static u64 set_frame(u8 opcode, u8 value)
{
	return DPU_CI_FRAME(END_WITHOUT_RESULT << 16 | value << 8 | opcode);
}

static u64 instruction_frame(u8 opcode, u64 instruction)
{
	return DPU_CI_FRAME((u64)opcode << 48 | dpu_ci_instruction(instruction));
}

/* Address and value travel one nibble to a byte, the high nibble first. */
static u64 register_frame(enum dpu_register_file file, u8 address, u8 value)
{
	u32 nibbles = address >> 4 | (address & 0xfU) << 8 | (value & 0xf0U) << 12 |
		      (value & 0xfU) << 24;

	return DPU_CI_FRAME((u64)DPU_CI_WRITE_DMA_CONTROL << 48 | (u64)file << 40 |
			    0x6060606060ULL | nibbles);
}

int dpu_link_run_on(struct dpu_link *link, struct dpu_port *port, struct dpu_command *commands,
		    unsigned int count)
{
	int err = 0;

	for (unsigned int i = 0; i < count && !err; i++)
		err = dpu_exchange(port, &link->colour, &commands[i]);
	return err;
}

static void run_queue(struct dpu_link *link)
{
	if (link->queued && !link->error)
		link->error = link->run(link, link->queue, link->queued);
	link->queued = 0;
}

int dpu_link_flush(struct dpu_link *link)
{
	int err;

	run_queue(link);
	err = link->error;
	link->error = 0;
	/* The record counts on commands that may never have run. */
	if (err)
		dpu_link_forget(link);
	return err;
}

void dpu_link_forget(struct dpu_link *link)
{
	memset(link->structure, 0, sizeof(link->structure));
	memset(link->selection, 0, sizeof(link->selection));
	link->mux_known = 0;
}

u64 dpu_link_dpus(const struct dpu_link *link)
{
	return dpu_chips(link->cis);
}

void dpu_link_reserve(struct dpu_link *link, unsigned int operations)
{
	if (link->capacity - link->queued < operations * COMMANDS_PER_OPERATION)
		run_queue(link);
}

static struct dpu_command *queue_word(struct dpu_link *link, u8 cis, u64 word)
{
	struct dpu_command *command;

	if (link->queued == link->capacity)
		run_queue(link);
	command = &link->queue[link->queued++];
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		command->words[ci] = cis & BIT(ci) ? word : DPU_CI_EMPTY;
		command->expect[ci] = 0;
	}
	return command;
}

struct dpu_command *dpu_link_word(struct dpu_link *link, u64 word)
{
	return queue_word(link, link->cis, word);
}

/* Brings each CI's entry of @record up to @words, with one command for those that differ. */
static void queue_changes(struct dpu_link *link, u64 record[DPU_NR_CIS], u8 cis,
			  const u64 words[DPU_NR_CIS])
{
	struct dpu_command *command = NULL;
	unsigned int ci;

	dpu_for_each_bit(ci, cis) {
		if (record[ci] == words[ci])
			continue;
		if (!command)
			command = queue_word(link, 0, DPU_CI_EMPTY);
		command->words[ci] = words[ci];
		record[ci] = words[ci];
	}
}

u64 dpu_link_select(struct dpu_link *link, u64 dpus)
{
	u64 structures[DPU_NR_CIS] = {}, frames[DPU_NR_CIS] = {};
	unsigned int ci;
	u8 changed = 0;

	link->selected = 0;
	dpu_for_each_bit(ci, dpu_cis_of(dpus) & link->cis) {
		u8 members = dpu_members_on(dpus, ci);

		structures[ci] = ONE_OPERAND;
		if (members == DPU_ALL_MEMBERS) {
			structures[ci] = ONLY_OPCODES;
			frames[ci] = order_frame(DPU_CI_SELECT_ALL);
		} else if (hweight8(members) > 1 && members == dpu_members_on(link->enabled, ci)) {
			frames[ci] = set_frame(DPU_CI_SELECT_GROUP, 0);
		} else {
			frames[ci] = set_frame(DPU_CI_SELECT_DPU, __ffs64(members));
			members &= -members;
		}
		link->selected |= (u64)members << dpu_number(ci, 0);
		if (frames[ci] != link->selection[ci])
			changed |= BIT(ci);
	}
	queue_changes(link, link->structure, changed, structures);
	queue_changes(link, link->selection, changed, frames);
	return link->selected;
}

u64 dpu_link_select_line(struct dpu_link *link, u64 dpus, unsigned int member)
{
	return dpu_link_select(link, dpus & dpu_lines(BIT(member)));
}

bool dpu_link_select_next(struct dpu_link *link, u64 *unselected)
{
	u64 selected = *unselected ? dpu_link_select(link, *unselected) : 0;

	*unselected &= ~selected;
	return selected;
}

struct dpu_command *dpu_link_frame(struct dpu_link *link, u64 structure, u64 frame)
{
	u8 cis = dpu_cis_of(link->selected);
	u64 structures[DPU_NR_CIS];

	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		structures[ci] = structure;
	queue_changes(link, link->structure, cis, structures);
	return queue_word(link, cis, frame);
}

void dpu_link_order(struct dpu_link *link, enum dpu_ci_opcode opcode)
{
	/* The one order that is framed like a read. */
	if (opcode == DPU_CI_REMOVE_REPLACEMENT)
		dpu_link_query(link, opcode);
	else
		dpu_link_frame(link, ONLY_OPCODES, order_frame(opcode));
}

struct dpu_command *dpu_link_query(struct dpu_link *link, enum dpu_ci_opcode opcode)
{
	return dpu_link_frame(link, ONLY_OPCODES, DPU_CI_FRAME(DPU_CI_END << 8 | opcode));
}

struct dpu_command *dpu_link_read_register(struct dpu_link *link, u64 dpus, unsigned int member)
{
	const u64 stream = DPU_CI_END << 24 | DPU_CI_READ_DMA_CONTROL << 16 | DPU_CI_SELECT_DPU;
	unsigned int ci;

	/* The vendor's driver of 2020 put both in one frame, but v1B chips came after it. */
	if (dpu_chip_from_id(link->chip_id)->v1b) {
		dpu_link_select_line(link, dpus, member);
		return dpu_link_query(link, DPU_CI_READ_DMA_CONTROL);
	}
	link->selected = dpus & dpu_lines(BIT(member)) & dpu_link_dpus(link);
	dpu_for_each_bit(ci, dpu_cis_of(link->selected))
		link->selection[ci] = 0;
	return dpu_link_frame(link, ONE_OPERAND, DPU_CI_FRAME(stream | member << 8));
}

void dpu_link_set(struct dpu_link *link, enum dpu_ci_opcode opcode, u8 value)
{
	dpu_link_frame(link, ONE_OPERAND, set_frame(opcode, value));
}

struct dpu_command *dpu_link_run_bit(struct dpu_link *link, u64 instruction, u8 bit)
{
	instruction |= (bit & 0xf) << 20 | (bit >> 4) << 16;
	return dpu_link_frame(link, ONE_INSTRUCTION,
			      instruction_frame(DPU_CI_THREAD_INSTRUCTION, instruction));
}

void dpu_link_replace(struct dpu_link *link, u64 instruction)
{
	dpu_link_frame(link, ONE_INSTRUCTION,
		       instruction_frame(DPU_CI_REPLACE_INSTRUCTIONS, instruction));
}

void dpu_link_register(struct dpu_link *link, enum dpu_register_file file, u8 address, u8 value)
{
	dpu_link_frame(link, REGISTER_WRITE, register_frame(file, address, value));
}

void dpu_link_register_flag(struct dpu_link *link, u8 address, u8 cis)
{
	struct dpu_command *command;
	unsigned int ci;

	command = dpu_link_frame(link, REGISTER_WRITE, register_frame(DPU_REGS_DMA, address, 0));
	dpu_for_each_bit(ci, cis & dpu_cis_of(link->selected))
		command->words[ci] = register_frame(DPU_REGS_DMA, address, 1);
}

void dpu_link_apply_registers(struct dpu_link *link)
{
	dpu_link_frame(link, REGISTER_WRITE, DPU_CI_FRAME((u64)DPU_CI_FLUSH_DMA_CONTROL << 48));
}

u64 dpu_result_dpus(const struct dpu_command *result)
{
	u64 dpus = 0;

	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		dpus |= (u64)dpu_ci_byte(result->words[ci], 0) << dpu_number(ci, 0);
	return dpus;
}
