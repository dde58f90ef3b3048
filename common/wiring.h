/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A board may permute the data lines within each nibble, and swap the two nibbles of a byte. */
#ifndef DPU_COMMON_WIRING_H
#define DPU_COMMON_WIRING_H

#include "common/types.h"

/**
 * struct dpu_wiring - what a board does to each byte
 * @to_dpu: a nibble map for the host's low nibble, then one for its high nibble. Two-bit field
 *          i of a nibble map is the position to which bit i moves.
 * @to_cpu: the same for the way back
 * @swap: the nibbles change places after they are mapped
 */
struct dpu_wiring {
	u16 to_dpu;
	u16 to_cpu;
	bool swap;
};

#define DPU_WIRING_STRAIGHT 0xe4e4

/* Returns false if @to_dpu is not two permutations. */
bool dpu_wiring_init(struct dpu_wiring *wiring, u16 to_dpu, bool swap);
/* Reads the wiring off the payload of BIT_ORDER. Returns false if no wiring explains it. */
bool dpu_wiring_discover(struct dpu_wiring *wiring, u32 answer);

/* What each byte of @word becomes on its way. */
u64 dpu_wiring_to_dpu(const struct dpu_wiring *wiring, u64 word);
u64 dpu_wiring_to_cpu(const struct dpu_wiring *wiring, u64 word);

/* The BIT_ORDER command that makes a chip undo @wiring. */
u64 dpu_wiring_command(const struct dpu_wiring *wiring);

#endif
