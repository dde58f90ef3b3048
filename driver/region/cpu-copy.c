// SPDX-License-Identifier: GPL-2.0
/* MRAM through the CPU. Vector code runs with preemption off, so the work goes in short pieces. */
#include <asm/fpu/api.h>

#include "driver/region/region.h"

/* Members m and m + 4 share cache-line pairs in the window, so they are moved together. */
#define FIRST_NEIGHBOURS 0x11
#define NR_NEIGHBOUR_PAIRS 4

static int transfer_run(struct dpu_region *region, struct dpu_transfer *transfer, u32 address,
			u32 size)
{
	for (unsigned int pair = 0; pair < NR_NEIGHBOUR_PAIRS; pair++) {
		u8 members = dpu_members_of(transfer->dpus) & FIRST_NEIGHBOURS << pair;
		int err;

		if (!members)
			continue;
		err = dpu_region_checkpoint(region);
		if (err)
			return err;
		kernel_fpu_begin();
		dpu_window_transfer(&region->window, transfer, members, address, size);
		kernel_fpu_end();
	}
	return 0;
}

int dpu_region_cpu_transfer(struct dpu_region *region, struct dpu_transfer *transfer, u32 address,
			    u32 length)
{
	u32 end = address + length;
	int err = 0;

	while (address < end && !err) {
		u32 size = min(end - address, DPU_RUN_SIZE - address % DPU_RUN_SIZE);

		err = transfer_run(region, transfer, address, size);
		address += size;
	}
	return err;
}

int dpu_region_zero_mram(struct dpu_region *region)
{
	for (u32 address = 0; address < DPU_MRAM_SIZE; address += DPU_RUN_SIZE) {
		int err = dpu_region_checkpoint(region);

		if (err)
			return err;
		kernel_fpu_begin();
		dpu_window_broadcast(&region->window, DPU_ALL_DPUS, 0, address, NULL, DPU_RUN_SIZE);
		kernel_fpu_end();
	}
	return 0;
}
