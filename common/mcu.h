/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Messages between the host and a DIMM's microcontroller (MCU) travel in NOP words, which the
 * chips leave alone. A chunk is one word on each CI. The receiver acknowledges a full chunk
 * before the next is written; a short one, empty if need be, ends the message.
 */
#ifndef DPU_COMMON_MCU_H
#define DPU_COMMON_MCU_H

#include "common/ci.h"

#define DPU_MCU_CHUNK_SIZE 48
#define DPU_MCU_MAX_MESSAGE 288
/* Set in each word that the host writes for the MCU. */
#define DPU_MCU_FROM_HOST BIT_ULL(55)

/* The size of a chunk that acknowledges the one before. */
#define DPU_MCU_ACK 0xff

struct dpu_mcu_chunk {
	bool from_host;
	u32 id;
	u8 size;
	u8 data[DPU_MCU_CHUNK_SIZE];
};

void dpu_mcu_pack(const struct dpu_mcu_chunk *chunk, u64 words[DPU_NR_CIS]);
/* Returns false unless @words are one whole chunk. */
bool dpu_mcu_unpack(struct dpu_mcu_chunk *chunk, const u64 words[DPU_NR_CIS]);

/* A message is a version 3 Chrome OS EC host command. None of these sets a voltage or flash. */
enum dpu_mcu_command {
	DPU_MCU_BUILD_INFO = 0x04,
	DPU_MCU_FLASH_READ = 0x11,
	DPU_MCU_CLOCK = 0xc1,
	DPU_MCU_LED = 0xc2,
	DPU_MCU_RANK = 0xc4,
	DPU_MCU_IDENTITY = 0xc5,
	DPU_MCU_SET_NAME = 0xc6,
};

/* The vital product data (VPD) lists a DIMM's dead and repaired DPUs. */
#define DPU_VPD_FLASH_OFFSET 0x1e000
#define DPU_VPD_MAX_SIZE 2048
#define DPU_VPD_MAGIC "UPMV"
#define DPU_VPD_VERSION 0x4000
#define DPU_VPD_MAX_RANKS 4
#define DPU_VPD_NEVER_TESTED 0xffff

struct dpu_vpd_rank {
	u64 disabled;
	u64 wram_repaired;
	u64 iram_repaired;
};

struct dpu_vpd_header {
	char magic[4];
	u32 version;
	u16 size;
	u8 nr_ranks;
	u8 pad0;
	u16 nr_repairs;
	u16 pad1;
	struct dpu_vpd_rank ranks[DPU_VPD_MAX_RANKS];
};

/* These follow the header. */
struct dpu_vpd_repair {
	u8 wram;
	u8 rank;
	u8 ci;
	u8 member;
	u8 bank;
	u8 pad;
	u16 address;
	u64 bad_bits;
};

/*
 * Finds the DPUs of rank @rank that are dead or need a repair, and so must not be handed out.
 * Returns -EINVAL for a damaged VPD, and -ENODATA for a DIMM that was never tested.
 */
int dpu_vpd_unusable(const void *vpd, size_t size, unsigned int rank, u64 *dpus);

#endif
