/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The words that a control interface (CI) takes and gives. docs/protocol.md explains them. */
#ifndef DPU_COMMON_CI_H
#define DPU_COMMON_CI_H

#include "common/geometry.h"

/* Byte 7 of a command. */
enum dpu_ci_kind {
	DPU_CI_KIND_EMPTY = 0x00,
	DPU_CI_KIND_CHIP = 0x01,
	DPU_CI_KIND_STRUCTURE = 0x11,
	DPU_CI_KIND_FRAME = 0x33,
	DPU_CI_KIND_BYTE_ORDER = 0x77,
	DPU_CI_KIND_NOP = 0xff,
};

static inline u8 dpu_ci_byte(u64 word, unsigned int index)
{
	return word >> (8 * index) & 0xff;
}

static inline u8 dpu_ci_kind(u64 word)
{
	return dpu_ci_byte(word, 7);
}

#define DPU_CI_EMPTY 0ULL
#define DPU_CI_NOP 0xff00000000000000ULL
#define DPU_CI_BYTE_ORDER 0x7777777777777777ULL
#define DPU_CI_BYTE_ORDER_ANSWER 0x000103ff0f8fcfefULL
#define DPU_CI_BIT_ORDER 0x0100000000000000ULL
#define DPU_CI_BIT_ORDER_ANSWER 0x0f884422U
#define DPU_CI_IDENTITY 0x01ff000000000000ULL

/* These take a value in byte 0. */
#define DPU_CI_SOFT_RESET 0x01ff00000000ff00ULL
#define DPU_CI_THERMAL 0x01ff000000ff0000ULL
#define DPU_CI_NEXT_COMMAND_DURATION 0x01ff000000ffff00ULL
#define DPU_CI_NEXT_RESULT_DURATION 0x01ff0000ff000000ULL
#define DPU_CI_NEXT_RESULT_SAMPLING 0x01ff0000ff00ff00ULL

/* A finished result has a zero byte 7, a colour, a valid byte, and a payload in the low half. */
#define DPU_CI_RESULT_COLOUR 0x00ff000000000000ULL
#define DPU_CI_RESULT_VALID 0x000000ff00000000ULL
/* This byte of it has no bit set below 50 degrees Celsius, and one more for each 10 from there. */
#define DPU_CI_TEMPERATURE_BYTE 5

static inline bool dpu_ci_is_result(u64 word)
{
	return !dpu_ci_kind(word) && (word & DPU_CI_RESULT_VALID) == DPU_CI_RESULT_VALID;
}

/* Opcodes in the stream of bytes that a structure and a frame spell together. */
enum dpu_ci_opcode {
	DPU_CI_END = 0x02,
	DPU_CI_COMMAND_DURATION = 0x04,
	DPU_CI_COMMAND_SAMPLING = 0x05,
	DPU_CI_APPLY_COMMAND_TIMING = 0x07,
	DPU_CI_SELECT_ALL = 0x08,
	DPU_CI_SELECT_GROUP = 0x09,
	DPU_CI_SELECT_DPU = 0x0a,
	DPU_CI_JOIN_GROUP = 0x0c,
	DPU_CI_READ_DMA_CONTROL = 0x10,
	DPU_CI_READ_DMA_FAULT_THREAD = 0x11,
	DPU_CI_READ_BREAKPOINT_THREAD = 0x12,
	DPU_CI_READ_MEMORY_FAULT_THREAD = 0x13,
	DPU_CI_READ_PC_LOW = 0x14,
	DPU_CI_READ_PC_HIGH = 0x15,
	DPU_CI_READ_PC_MODE = 0x16,
	DPU_CI_READ_IRAM = 0x40, /* plus the byte to read, 0 to 5 */
	DPU_CI_WRITE_IRAM = 0x47,
	DPU_CI_READ_FAULT_STATE = 0x80,
	DPU_CI_TAKE_DMA_FAULT = 0x82,
	DPU_CI_READ_RUNNING = 0x84,
	DPU_CI_CLEAR_FAULT_STATE = 0x86,
	DPU_CI_SET_FAULT_AND_STEP = 0x87,
	DPU_CI_REPAIR_AB_HIGH = 0x90,
	DPU_CI_REPAIR_AB_LOW = 0x91,
	DPU_CI_REPAIR_CD_HIGH = 0x92,
	DPU_CI_REPAIR_CD_LOW = 0x93,
	DPU_CI_REPAIR_EVEN_COLUMN = 0x96,
	DPU_CI_REPAIR_ODD_COLUMN = 0x97,
	DPU_CI_THREAD_INSTRUCTION = 0x98,
	DPU_CI_WRAM_INSTRUCTION = 0x99,
	DPU_CI_REMOVE_REPLACEMENT = 0x9c,
	DPU_CI_REPLACE_INSTRUCTIONS = 0x9e,
	DPU_CI_WRITE_PC_MODE = 0xa4,
	DPU_CI_REGISTER_FILE_TIMING = 0xa5,
	DPU_CI_FLUSH_DMA_CONTROL = 0xa6,
	DPU_CI_WRITE_DMA_CONTROL = 0xa7,
	DPU_CI_READ_BREAKPOINT = 0xb0,
	DPU_CI_CLEAR_BREAKPOINT = 0xb2,
	DPU_CI_SET_BREAKPOINT = 0xb3,
	DPU_CI_READ_POISON = 0xb4,
	DPU_CI_CLEAR_POISON = 0xb6,
	DPU_CI_SET_POISON = 0xb7,
	DPU_CI_CLEAR_STACK_UP = 0xf0,
	DPU_CI_SET_STACK_UP = 0xf2,
	DPU_CI_TAKE_MEMORY_FAULT = 0xf4,
	DPU_CI_RESULT_DURATION = 0xf6,
	DPU_CI_APPLY_RESULT_TIMING = 0xf7,
	DPU_CI_NO_RESULT = 0xff,
};

#define DPU_CI_PC_LOW_BITS 6

/*
 * A stream has up to 11 bytes. The frame carries the first 7. The structure carries the rest, and
 * a mask with a bit for each byte that is data and not an opcode.
 */
#define DPU_CI_STREAM_SIZE 11
#define DPU_CI_FRAME_SIZE 7
#define DPU_CI_FRAME(head) ((u64)DPU_CI_KIND_FRAME << 56 | (head))
#define DPU_CI_STRUCTURE(data_mask, tail) \
	((u64)DPU_CI_KIND_STRUCTURE << 56 | (u64)(tail) << 16 | (data_mask))

/* An instruction that is to be executed travels as its bytes 2, 5, 4, 0, 1 and 3. */
static inline u64 dpu_ci_instruction(u64 instruction)
{
	return (instruction >> 16 & 0xff) | (instruction >> 40 & 0xff) << 8 |
	       (instruction >> 32 & 0xff) << 16 | (instruction & 0xffff) << 24 |
	       (instruction >> 24 & 0xff) << 40;
}

/* The DPU instructions that travel in commands, with their operands zero. */
#define DPU_INSN_LOAD_WORD 0x706344000000ULL
#define DPU_INSN_STORE_WORD 0x7c6044000000ULL
#define DPU_INSN_BOOT 0x7de320000000ULL
#define DPU_INSN_RESUME 0x7d6320000000ULL
#define DPU_INSN_CLEAR_RUN 0x7ce320000000ULL
#define DPU_INSN_READ_RUN 0x7c6330000000ULL
#define DPU_INSN_STOP 0x7ef320000000ULL
#define DPU_INSN_STOP_AT 0x7ef321000000ULL /* plus the PC at which to resume */
#define DPU_INSN_NOP 0x7c6300000000ULL

/* The last data byte of DPU_CI_WRITE_DMA_CONTROL picks one of these. */
enum dpu_register_file {
	DPU_REGS_DMA = 0x20,
	DPU_REGS_WRAM_REPAIR = 0x40,
};

/* Each DPU's DMA-control registers. */
enum dpu_dma_register {
	DPU_DMA_WIRING = 0x10, /* 5 registers */
	DPU_DMA_TIMING = 0x20, /* 6 */
	DPU_DMA_CLOCK_GATING = 0x30,
	DPU_DMA_MUX_BANK = 0x80,
	DPU_DMA_MUX_RESET = 0x81,
	DPU_DMA_MUX_WRITE = 0x82,
	DPU_DMA_REFRESH_ENABLE = 0x83,
	DPU_DMA_MUX_REFRESH = 0x84,
	DPU_DMA_COUNTERS_ENABLE = 0x90,
	DPU_DMA_COUNTERS_SELECT = 0x91,
	DPU_DMA_COUNTER_EVENT = 0x92, /* 2 */
	DPU_DMA_COUNTERS_STOP = 0x94,
	DPU_DMA_WAVEFORMS = 0xc0, /* 8 signals of 4 */
	DPU_DMA_ACCESS_TIMING = 0xe0, /* 4 */
	DPU_DMA_REFRESH_TIMING = 0xe4, /* 4 */
	DPU_DMA_SAMPLING = 0xe8, /* 5 */
	DPU_DMA_REFRESH_CONTROL = 0xfc, /* 3 */
	DPU_DMA_READ_SELECT = 0xff,
};

/* Values of DPU_DMA_READ_SELECT: what DPU_CI_READ_DMA_CONTROL gives. */
#define DPU_DMA_READ_MUX 0x02
#define DPU_DMA_READ_COUNTER 0x04

#define DPU_MUX_STATUS_HOST 0x00
#define DPU_MUX_STATUS_DPU 0x03
#define DPU_MUX_STATUS_REFRESH 0x04
#define DPU_MUX_STATUS_COLLISION 0x80

/* In DPU_DMA_COUNTERS_SELECT, beside the byte to read back. */
#define DPU_COUNTERS_64_BIT 0x80

/* DPU_DMA_COUNTER_EVENT takes the bit of one of these, or 0 for none. */
enum dpu_bank_event {
	DPU_BANK_LDMA,
	DPU_BANK_SDMA,
	DPU_BANK_READS,
	DPU_BANK_WRITES,
	DPU_BANK_HOST_ACTIVATES,
	DPU_BANK_HOST_REFRESHES,
	DPU_BANK_ROW_HAMMER_REFRESHES,
	DPU_BANK_CYCLES,
};

#endif
