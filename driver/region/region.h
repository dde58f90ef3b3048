/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A region is the hardware of one rank. A backend finds it, fills in a struct dpu_region and
 * registers it. From then until it is unregistered, the rank layer makes one call into it at a
 * time; dpu_region_set_halted() is the exception.
 */
#ifndef DPU_DRIVER_REGION_H
#define DPU_DRIVER_REGION_H

#include <linux/device.h>
#include <linux/wait.h>

#include "common/control.h"
#include "common/copy.h"
#include "common/mcu.h"
#include "uapi/dpu_rank.h"

#define DPU_MAX_RANKS 256
#define DPU_CHANNEL_UNKNOWN 255

struct dpu_rank;
struct dpu_region;

/**
 * struct dpu_region_ops - what differs between backends
 * @enable: gets the hardware ready for use, whatever state a failure left it in
 * @disable: undoes @enable. Once it returns, the backend reports nothing more to the rank.
 * @drop_events: optional; nothing that has happened so far will be reported to the rank
 * @transfer: moves @length bytes at MRAM @address. Each block lies within one pinned page. Once
 *            it returns, however it ends, the hardware has no access to them.
 * @clear: optional; zeroes every memory and register
 * @set_led: optional; called while the region is enabled and has no owner
 */
struct dpu_region_ops {
	int (*enable)(struct dpu_region *region);
	void (*disable)(struct dpu_region *region);
	void (*drop_events)(struct dpu_region *region);
	int (*transfer)(struct dpu_region *region, struct dpu_transfer *transfer, u32 address,
			u32 length);
	int (*clear)(struct dpu_region *region);
	int (*set_led)(struct dpu_region *region, bool on);
};

/* What a region says about itself. */
struct dpu_region_info {
	u32 features;
	bool write_back;
	u8 chip_id;
	struct dpu_clock clock;
	u64 disabled_dpus;
	u64 byte_order[DPU_NR_CIS];
	u8 rank_index;
	u8 rank_count;
	u8 channel;
	char mcu_version[128];
	char part_number[24];
	char serial_number[16];
	size_t vpd_size;
	union {
		struct dpu_vpd_header vpd_header;
		u8 vpd[DPU_VPD_MAX_SIZE];
	};
};

/**
 * struct dpu_region - embed it, zeroed, and call dpu_region_init()
 * @dev: the bus's device, which owns the mappings
 * @ops: the backend
 * @info: see above
 * @base: the window's physical address
 * @window: the kernel's view of it
 * @port: raw access to the control interfaces
 * @link: the driver's own commands
 * @queue: of @link
 * @wait: where a backend sleeps for its hardware, so that halting wakes it
 * @halted: work in progress must end with -ENODEV
 * @started: between dpu_region_start() and dpu_region_stop()
 * @rank: set while registered
 */
struct dpu_region {
	struct device *dev;
	const struct dpu_region_ops *ops;
	struct dpu_region_info info;
	phys_addr_t base;
	struct dpu_window window;
	struct dpu_port port;
	struct dpu_link link;
	struct dpu_command queue[DPU_LINK_MIN_CAPACITY];
	wait_queue_head_t wait;
	bool halted;
	bool started;
	struct dpu_rank *rank;
};

static inline bool dpu_region_has(const struct dpu_region *region, enum dpu_rank_features feature)
{
	return region->info.features & feature;
}

/* For backends. Set the features before dpu_region_map(). */
void dpu_region_init(struct dpu_region *region, struct device *dev,
		     const struct dpu_region_ops *ops);
int dpu_region_map(struct dpu_region *region, phys_addr_t base);
int dpu_region_set_clock(struct dpu_region *region, u32 fck_mhz, u32 divider);
int dpu_region_probe_chips(struct dpu_region *region);
int dpu_region_cpu_transfer(struct dpu_region *region, struct dpu_transfer *transfer, u32 address,
			    u32 length);

/* Call between pieces of long work: yields, and gives -ENODEV or -EINTR if the work must end. */
int dpu_region_checkpoint(struct dpu_region *region);

/* For the rank layer. A start that fails needs a stop too, and a needless stop is harmless. */
int dpu_region_start(struct dpu_region *region, bool scrub);
int dpu_region_stop(struct dpu_region *region);
int dpu_region_set_led(struct dpu_region *region, bool on);
void dpu_region_set_halted(struct dpu_region *region, bool halted);

int dpu_region_zero_mram(struct dpu_region *region);

/* The rank layer provides the rest to backends. */
int dpu_rank_register(struct dpu_region *region);
void dpu_rank_unregister(struct dpu_region *region);
/* From any context: the last DPU has stopped, or one has faulted. */
void dpu_rank_signal_event(struct dpu_rank *rank);
void dpu_rank_count_interrupt(struct dpu_rank *rank, bool lost);
/* Takes the rank offline. It may sleep, but never waits for a call into the region. */
void dpu_rank_fail(struct dpu_rank *rank, const char *reason);

#endif
