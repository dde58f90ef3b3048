/* SPDX-License-Identifier: MIT */
/* What the tests of the copy code run on. */
#ifndef DPU_SELFTESTS_COPY_RIG_H
#define DPU_SELFTESTS_COPY_RIG_H

#include "common/copy.h"
#include "selftests/harness/test.h"

/* A window as the code under test is given it, and the memory that the DPUs see behind it. */
struct rig {
	struct dpu_window window;
	u8 *dimm;
};

/* From native.c or fake-cache.c. Skips the test if the engine cannot run. */
struct rig rig_open(enum dpu_simd simd);
void rig_close(struct rig *rig);

u8 *map_window(int protection);
/* Where a byte of MRAM is, worked out a bit at a time with nothing from common/. */
u64 defined_offset(unsigned int dpu, u32 address);

#endif
