/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A region is the hardware of one rank. A backend finds it, fills in a struct dpu_region and
 * registers it. From then until it is unregistered, the rank layer makes one call into it at a
 * time; dpu_region_set_halted() is the exception.
 */
#ifndef DPU_DRIVER_REGION_H
#define DPU_DRIVER_REGION_H

#include <linux/device.h>
#include <linux/mm.h>
#include <linux/wait.h>

#include "common/control.h"
#include "common/copy.h"
#include "common/mcu.h"
#include "uapi/dpu_rank.h"

#define DPU_MAX_RANKS 256
#define DPU_CHANNEL_UNKNOWN 255
/* A copy has at most a thread for each line, and one of them is the caller. */
#define DPU_MAX_HELPERS (DPU_NR_MEMBERS - 1)

struct dpu_rank;
struct dpu_region;

/**
 * struct dpu_part - as much of a transfer as is pinned at a time
 * @transfer: its lists point into @pieces, and hold no more than @length
 * @address: in MRAM
 * @length: for each DPU
 * @pieces: the caller's blocks, cut at page boundaries, at their kernel addresses. None is empty.
 * @nr_pieces: how many
 * @nr_helpers: threads to use beside the caller, with DPU_RANK_FEATURE_THREADS
 */
struct dpu_part {
	struct dpu_transfer transfer;
	u32 address;
	u32 length;
	struct dpu_block *pieces;
	size_t nr_pieces;
	unsigned int nr_helpers;
};

static inline struct page *dpu_piece_page(const struct dpu_block *piece)
{
	return virt_to_page(piece->data);
}

/**
 * struct dpu_region_ops - what differs between backends
 * @enable: gets the hardware ready for use, whatever state a failure left it in
 * @disable: undoes @enable. Once it returns, the backend reports nothing more to the rank.
 * @drop_events: optional; nothing that has happened so far will be reported to the rank
 * @transfer: moves a part. Once it returns, however it ends, the hardware has no access to it.
 * @clear: optional; zeroes every memory and register
 * @set_led: optional; called while the region is enabled and has no owner
 */
struct dpu_region_ops {
	int (*enable)(struct dpu_region *region);
	void (*disable)(struct dpu_region *region);
	void (*drop_events)(struct dpu_region *region);
	int (*transfer)(struct dpu_region *region, struct dpu_part *part);
	int (*clear)(struct dpu_region *region);
	int (*set_led)(struct dpu_region *region, bool on);
};

/* What a region says about itself. */
struct dpu_region_info {
	/* The check that it failed, or empty. What comes after that check is then unknown. */
	char defect[128];
	/* The window is mapped, and commands may be written to it. */
	bool reachable;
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

static inline bool dpu_is_defective(const struct dpu_region_info *info)
{
	return info->defect[0];
}

/**
 * struct dpu_region - embed it, zeroed, and call dpu_region_init()
 * @dev: the bus's device, which owns the mappings and has the region as its driver data
 * @number: the rank's, which follows from where the hardware is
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
 * @flushes_at_stop: how many times the CPUs' caches had been flushed when it was last in use
 * @rank: set while registered
 */
struct dpu_region {
	struct device *dev;
	unsigned int number;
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
	u64 flushes_at_stop;
	struct dpu_rank *rank;
};

static inline bool dpu_region_has(const struct dpu_region *region, enum dpu_rank_features feature)
{
	return region->info.features & feature;
}

/*
 * For backends. Set the features before dpu_region_map(). A check that fails calls
 * dpu_region_reject(), which records the defect and returns @err. A defective region is still
 * registered, so that its reason can be seen and root can repair it.
 */
void dpu_region_init(struct dpu_region *region, struct device *dev, unsigned int number,
		     const struct dpu_region_ops *ops);
__printf(3, 4) int dpu_region_reject(struct dpu_region *region, int err, const char *format, ...);
int dpu_region_map(struct dpu_region *region, phys_addr_t base);
int dpu_region_set_clock(struct dpu_region *region, u32 fck_mhz, u32 divider);
int dpu_region_probe_chips(struct dpu_region *region);
int dpu_region_disable_dpus(struct dpu_region *region, u64 dpus);

/* cpu-copy.c */
int dpu_cpu_copy_init(void);
void dpu_cpu_copy_exit(void);
int dpu_region_cpu_transfer(struct dpu_region *region, struct dpu_part *part);
int dpu_region_zero_lines(struct dpu_region *region, u8 members);

/* Call between pieces of long work: yields, and gives -ENODEV or -EINTR if the work must end. */
int dpu_region_checkpoint(struct dpu_region *region);

enum dpu_start {
	DPU_START_AS_IT_IS,
	DPU_START_RESET,
	DPU_START_SCRUBBED,
};

/*
 * For the rank layer. A start that fails may leave the region started, and in need of a stop.
 * @kept is that of dpu_control_shutdown().
 */
int dpu_region_start(struct dpu_region *region, enum dpu_start how);
int dpu_region_stop(struct dpu_region *region, bool *kept);
/* Leaves nothing of a stopped region in the CPUs' caches. Returns whether that took a flush. */
bool dpu_region_flush_caches(struct dpu_region *region);
/* 0 below 50 degrees Celsius, and one more for each 10; or a negative errno. */
int dpu_region_temperature_band(struct dpu_region *region, unsigned int ci);
int dpu_region_set_led(struct dpu_region *region, bool on);
void dpu_region_set_halted(struct dpu_region *region, bool halted);

/* The rank layer provides the rest to backends. */
int dpu_rank_register(struct dpu_region *region);
void dpu_rank_unregister(struct dpu_region *region);
/* Takes the rank from its owner, stops it, and keeps everyone out until it is resumed. */
void dpu_rank_pause(struct dpu_region *region, const char *reason);
void dpu_rank_resume(struct dpu_region *region);
void dpu_rank_shutdown(struct dpu_region *region);
extern const struct dev_pm_ops dpu_rank_pm_ops;
/* From any context: the last DPU has stopped, or one has faulted. */
void dpu_rank_signal_event(struct dpu_rank *rank);
void dpu_rank_count_interrupt(struct dpu_rank *rank, bool lost);
/* Takes the rank offline. It may sleep, but never waits for a call into the region. */
void dpu_rank_fail(struct dpu_rank *rank, const char *reason);

#endif
