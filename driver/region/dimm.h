/* SPDX-License-Identifier: GPL-2.0 */
/* The backend for DIMMs in memory slots. */
#ifndef DPU_DRIVER_DIMM_H
#define DPU_DRIVER_DIMM_H

#include "driver/region/region.h"

#define DPU_DIMM_DEVICE "dpu_region_mem"

/* The platform data of a rank's device. */
struct dpu_dimm_range {
	phys_addr_t base;
	int node;
};

int dpu_dimm_init(void);
void dpu_dimm_exit(void);

/* srat.c: a platform device for each rank that the firmware lists, numbered by address. */
int dpu_srat_add_devices(void);
void dpu_srat_remove_devices(void);
unsigned int dpu_srat_nr_ranks(void);

/* mcu.c: returns the size of the answer, which may be less than @answer_size. */
int dpu_mcu_call(struct dpu_region *region, enum dpu_mcu_command command, const void *request,
		 size_t request_size, void *answer, size_t answer_size);

/* identity.c: fills in what the microcontroller knows of &dpu_region.info. */
int dpu_dimm_read_identity(struct dpu_region *region);
bool dpu_dimm_knows_firmware(const struct dpu_region *region);

/* dmi.c: the channel of the DIMM with this serial number, or DPU_CHANNEL_UNKNOWN. */
u8 dpu_dmi_channel(const char *serial_number);

/* prefetch.c: the prefetchers are off from the first hold to the last release. */
int dpu_prefetch_hold(void);
void dpu_prefetch_release(void);

#endif
