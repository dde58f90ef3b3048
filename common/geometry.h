/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The shape of a rank.
 *
 * A rank is 8 chips. Each has one control interface (CI) and 8 DPUs, its members. A line is the
 * 8 DPUs with one member number; each of them is a lane of that line, numbered by its CI.
 * Members 2k and 2k + 1 of a chip are a pair, and share an MRAM mux.
 *
 * A DPU's number is 8 * CI + member, and a set of DPUs is a u64 with that bit for each.
 */
#ifndef DPU_COMMON_GEOMETRY_H
#define DPU_COMMON_GEOMETRY_H

#include "common/types.h"

#define DPU_NR_CIS 8
#define DPU_NR_MEMBERS 8
#define DPU_NR_DPUS 64
#define DPU_ALL_DPUS U64_MAX
#define DPU_ALL_CIS 0xff
#define DPU_ALL_MEMBERS 0xff

#define DPU_MRAM_SIZE (64U << 20)
#define DPU_MRAM_ALIGN 8
#define DPU_NR_REGISTERS 24
#define DPU_INSTRUCTION_BYTES 6
#define DPU_INSTRUCTION_MASK (BIT_ULL(48) - 1)

/* The largest of each chip's sizes, for arrays. */
#define DPU_MAX_THREADS 24
#define DPU_MAX_IRAM_SIZE 4096
#define DPU_MAX_WRAM_SIZE 65536
#define DPU_MAX_ATOMIC_BITS 256

#define DPU_CHIP_ID_V1B 0x40
#define DPU_CHIP_ID_SIMULATOR 0x02
#define DPU_CHIP_ID_DIMM 0x04

/**
 * struct dpu_chip - what differs between the two versions of the chip
 * @name: "v1A" or "v1B", as executables spell it
 * @v1b: has bank counters and a second performance counter; an EMPTY word erases a result
 * @nr_threads: hardware threads
 * @nr_run_bits: one per thread, then the notify bits
 * @nr_atomic_bits: bits for acquire and release
 * @iram_size: in instructions
 * @wram_size: in bytes
 */
struct dpu_chip {
	const char *name;
	bool v1b;
	u8 nr_threads;
	u8 nr_run_bits;
	u16 nr_atomic_bits;
	u16 iram_size;
	u32 wram_size;
};

/* Returns NULL for an id that no chip has. */
const struct dpu_chip *dpu_chip_from_id(u32 chip_id);

static inline unsigned int dpu_number(unsigned int ci, unsigned int member)
{
	return ci * DPU_NR_MEMBERS + member;
}

static inline unsigned int dpu_ci_of(unsigned int dpu)
{
	return dpu / DPU_NR_MEMBERS;
}

static inline unsigned int dpu_member_of(unsigned int dpu)
{
	return dpu % DPU_NR_MEMBERS;
}

/* The vendor's transfer matrices count the other way round. This maps in both directions. */
static inline unsigned int dpu_matrix_index(unsigned int dpu)
{
	return dpu_member_of(dpu) * DPU_NR_CIS + dpu_ci_of(dpu);
}

/* The DPUs of all the lines in @members. */
static inline u64 dpu_lines(u8 members)
{
	return 0x0101010101010101ULL * members;
}

/* The DPUs of all the chips in @cis. */
static inline u64 dpu_chips(u8 cis)
{
	unsigned int ci;
	u64 dpus = 0;

	dpu_for_each_bit(ci, cis)
		dpus |= (u64)DPU_ALL_MEMBERS << dpu_number(ci, 0);
	return dpus;
}

/* The members of chip @ci that are in @dpus. */
static inline u8 dpu_members_on(u64 dpus, unsigned int ci)
{
	return dpus >> (ci * DPU_NR_MEMBERS) & DPU_ALL_MEMBERS;
}

/* The lanes of line @member that are in @dpus. */
static inline u8 dpu_lanes_of(u64 dpus, unsigned int member)
{
	return ((dpus >> member) & dpu_lines(1)) * 0x0102040810204080ULL >> 56;
}

/* The lines that have a DPU in @dpus. */
static inline u8 dpu_members_of(u64 dpus)
{
	dpus |= dpus >> 32;
	dpus |= dpus >> 16;
	return (dpus | dpus >> 8) & DPU_ALL_MEMBERS;
}

/* The chips that have a DPU in @dpus. */
static inline u8 dpu_cis_of(u64 dpus)
{
	dpus |= dpus >> 4;
	dpus |= dpus >> 2;
	return dpu_lanes_of(dpus | dpus >> 1, 0);
}

/* @dpus and the DPUs that share a mux with them. */
static inline u64 dpu_with_pairs(u64 dpus)
{
	return ((dpus | dpus >> 1) & dpu_lines(0x55)) * 3;
}

#endif
