// SPDX-License-Identifier: GPL-2.0 OR MIT
/* IRAM and WRAM, which the host reaches one word at a time through the control interfaces. */
#include "common/control.h"

/*
 * Reads are cut into parts that fit in an empty queue. A series of reads shares one structure, so
 * its results lie in a row, after this many commands at most: a selection and two structures.
 */
#define READ_OVERHEAD 3

/* Reads element @i of an array that may be unaligned, or NULL for zeros. */
static u64 element(const void *array, size_t i, size_t size)
{
	u64 value = 0;

	if (array)
		memcpy(&value, (const u8 *)array + i * size, size);
	return value;
}

/* A write is over when its result names the DPUs that took it. */
static struct dpu_command *queue_write(struct dpu_link *link, u64 structure, u64 frame)
{
	struct dpu_command *command = dpu_link_frame(link, structure, frame);

	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		command->expect[ci] = dpu_members_on(link->selected, ci);
	return command;
}

static void queue_iram_write(struct dpu_link *link, u32 index, u64 instruction)
{
	u32 tail = DPU_CI_END << 16 | DPU_CI_WRITE_IRAM << 8 | (index >> 8 & 0xff);
	u64 head = (u64)(index & 0xff) << 48 | (instruction & DPU_INSTRUCTION_MASK);

	queue_write(link, DPU_CI_STRUCTURE(0xff, tail), DPU_CI_FRAME(head));
}

int dpu_control_write_iram(struct dpu_link *link, u64 dpus, u32 index, const void *code, u32 count)
{
	dpu_for_each_selection(link, dpus)
		for (u32 i = 0; i < count; i++)
			queue_iram_write(link, index + i, element(code, i, sizeof(u64)));
	return dpu_link_flush(link);
}

static struct dpu_command *queue_iram_read(struct dpu_link *link, u16 index, unsigned int byte)
{
	u64 opcodes = DPU_CI_END << 8 | (DPU_CI_READ_IRAM + byte);

	return dpu_link_frame(link, DPU_CI_STRUCTURE(0x03, 0), DPU_CI_FRAME(opcodes << 16 | index));
}

static int read_iram_part(struct dpu_link *link, unsigned int dpu, u32 index, u8 *code, u32 count)
{
	const struct dpu_command *result;
	int err;

	dpu_link_select(link, BIT_ULL(dpu));
	result = queue_iram_read(link, index, 0);
	for (u32 i = 1; i < count * DPU_INSTRUCTION_BYTES; i++)
		queue_iram_read(link, index + i / DPU_INSTRUCTION_BYTES, i % DPU_INSTRUCTION_BYTES);
	err = dpu_link_flush(link);
	if (err)
		return err;

	memset(code, 0, count * sizeof(u64));
	for (u32 i = 0; i < count; i++, code += sizeof(u64))
		for (unsigned int byte = 0; byte < DPU_INSTRUCTION_BYTES; byte++)
			code[byte] = dpu_result_value(result++, dpu) & 0xff;
	return 0;
}

int dpu_control_read_iram(struct dpu_link *link, unsigned int dpu, u32 index, void *code, u32 count)
{
	u32 step = (link->capacity - READ_OVERHEAD) / DPU_INSTRUCTION_BYTES;
	int err = dpu_link_flush(link);

	for (u32 done = 0; done < count && !err; done += step)
		err = read_iram_part(link, dpu, index + done, (u8 *)code + done * sizeof(u64),
				     min_t(u32, step, count - done));
	return err;
}

/* The bits of a byte address that loads and stores encode alike: all but 7:4. */
static u64 spread_address(u32 address)
{
	u64 bits = (address & 0xf) << 20 | (address >> 12 & 0xfff);

	for (unsigned int i = 0; i < 4; i++)
		bits |= (address >> (8 + i) & 1) << (15 - i);
	return bits;
}

static struct dpu_command *queue_wram_write(struct dpu_link *link, u32 index, u32 value)
{
	u32 address = index * sizeof(u32);
	u64 store = dpu_ci_instruction(DPU_INSN_STORE_WORD | spread_address(address) |
				       (u64)(address >> 4 & 7) << 39 | (address >> 7 & 1) << 24);
	u64 tail = (u64)DPU_CI_WRAM_INSTRUCTION << 24 | store >> 24;

	return queue_write(link, DPU_CI_STRUCTURE(0x3ff, tail),
			   DPU_CI_FRAME((store & 0xffffff) << 32 | value));
}

static struct dpu_command *queue_wram_read(struct dpu_link *link, u32 index)
{
	u32 address = index * sizeof(u32);
	u64 load = DPU_INSN_LOAD_WORD | spread_address(address) | (address >> 4 & 0xf) << 16;
	u64 head = (u64)DPU_CI_WRAM_INSTRUCTION << 48 | dpu_ci_instruction(load);

	return dpu_link_frame(link, DPU_CI_STRUCTURE(0x3f, DPU_CI_END), DPU_CI_FRAME(head));
}

int dpu_control_broadcast_wram(struct dpu_link *link, u64 dpus, u32 index, const void *data,
			       u32 count)
{
	dpu_for_each_selection(link, dpus)
		for (u32 i = 0; i < count; i++)
			queue_wram_write(link, index + i, element(data, i, sizeof(u32)));
	return dpu_link_flush(link);
}

int dpu_control_write_wram(struct dpu_link *link, u64 dpus, u32 index,
			   void *const buffers[DPU_NR_DPUS], u32 count)
{
	unsigned int member, dpu;

	dpu_for_each_bit(member, dpu_members_of(dpus)) {
		u64 line = dpu_link_select_line(link, dpus, member);

		for (u32 i = 0; i < count; i++) {
			struct dpu_command *command = queue_wram_write(link, index + i, 0);

			dpu_for_each_bit(dpu, line)
				command->words[dpu_ci_of(dpu)] |= element(buffers[dpu], i,
									  sizeof(u32));
		}
	}
	return dpu_link_flush(link);
}

static int read_wram_part(struct dpu_link *link, u64 dpus, u32 index,
			  void *const buffers[DPU_NR_DPUS], u32 first, u32 count)
{
	const struct dpu_command *results[DPU_NR_MEMBERS] = {};
	unsigned int member, dpu;
	int err;

	dpu_for_each_bit(member, dpu_members_of(dpus)) {
		dpu_link_select_line(link, dpus, member);
		results[member] = queue_wram_read(link, index + first);
		for (u32 i = 1; i < count; i++)
			queue_wram_read(link, index + first + i);
	}
	err = dpu_link_flush(link);
	if (err)
		return err;

	dpu_for_each_bit(dpu, dpus) {
		for (u32 i = 0; i < count; i++) {
			u32 value = dpu_result_value(results[dpu_member_of(dpu)] + i, dpu);

			memcpy((u8 *)buffers[dpu] + (first + i) * sizeof(u32), &value, sizeof(u32));
		}
	}
	return 0;
}

int dpu_control_read_wram(struct dpu_link *link, u64 dpus, u32 index,
			  void *const buffers[DPU_NR_DPUS], u32 count)
{
	u32 step = link->capacity / max_t(u32, hweight8(dpu_members_of(dpus)), 1) - READ_OVERHEAD;
	int err = dpu_link_flush(link);

	for (u32 done = 0; done < count && !err; done += step)
		err = read_wram_part(link, dpus, index, buffers, done,
				     min_t(u32, step, count - done));
	return err;
}
