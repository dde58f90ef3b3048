/* SPDX-License-Identifier: MIT */
/* Scatter-gather on random lists of blocks, checked against plain transfers. */
#ifndef DPU_SELFTESTS_LIBRARY_BLOCKS_H
#define DPU_SELFTESTS_LIBRARY_BLOCKS_H

#include "selftests/library/subject.h"

#define MAX_BLOCKS 48
#define SG_PROFILE "sgXferEnable=true,sgXferMaxBlocksPerDpu=" _STR(MAX_BLOCKS)

/* @set was allocated with SG_PROFILE. With @exact, the lists add up to @length and are checked. */
void check_random_blocks(struct dpu_set_t set, u32 length, bool exact, u64 *generator);

#endif
