// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "common/geometry.h"

/* Within a version, ids tell simulators, test chips, DIMMs and FPGAs apart. */
#define LAST_VARIANT 8

static const struct dpu_chip chip_v1a = {
	.name = "v1A",
	.nr_threads = 24,
	.nr_run_bits = 64,
	.nr_atomic_bits = 256,
	.iram_size = 4096,
	.wram_size = 65536,
};

static const struct dpu_chip chip_v1b = {
	.name = "v1B",
	.v1b = true,
	.nr_threads = 16,
	.nr_run_bits = 16,
	.nr_atomic_bits = 64,
	.iram_size = 3968,
	.wram_size = 63488,
};

const struct dpu_chip *dpu_chip_from_id(u32 chip_id)
{
	if (chip_id <= LAST_VARIANT)
		return &chip_v1a;
	if (chip_id >= (DPU_CHIP_ID_V1B | DPU_CHIP_ID_SIMULATOR) &&
	    chip_id <= (DPU_CHIP_ID_V1B | LAST_VARIANT))
		return &chip_v1b;
	return NULL;
}
