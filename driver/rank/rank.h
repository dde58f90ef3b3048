/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A rank is a region as user space sees it. This comment is the driver's model of lifetime and
 * locking.
 *
 * Lifetime
 *
 * A region lives from its backend's probe to its remove. A rank is counted by its struct device,
 * which open files hold through the cdev and mappings through their file, so it may outlive the
 * region. Removal never waits for user space: it marks the rank gone, revokes the mappings, makes
 * calls in progress end, waits for them, and stops the hardware. After that nothing follows
 * &dpu_rank.region. To follow it, hold state_lock or io_lock, and see that the rank is not gone.
 *
 * Each open file of the rank node is a claim. The first claim starts the region, the last stops
 * it, and more than one exist only in debug mode. Meanwhile the claim is already, or still, on the
 * list, which is what keeps others out while no lock is held. Ending a claim needs no memory and
 * cannot fail.
 *
 * A mapping names the claim under which it was made, by a number that is never reused. Pages are
 * inserted only by faults, which check that the claim exists and the rank is online. So revoking
 * is changing one of these and zapping the one address_space that both nodes share; mappings that
 * are still valid fault their pages back in.
 *
 * A failure of the hardware makes a rank offline. For its claims that is the same as gone. Only a
 * new first claim brings it back.
 *
 * Locks, outermost first
 *
 * pin_lock     One transfer at a time pins memory, which bounds what a rank holds. Removal does
 *              not take it, since a fault in user memory can take for ever.
 * io_lock      One call into the region at a time. Every wait under it is bounded and, unless it
 *              stops the hardware, ends early for a fatal signal or a halted region. User memory
 *              is never touched under it: data is copied or pinned before, so a buffer may be
 *              anything, the rank's own mapping too.
 * (mmap_lock, and the lock of one mapping)
 * state_lock   Health, phase, claims and mode. Faults read-lock it. Nothing under it touches user
 *              memory or waits for the hardware.
 */
#ifndef DPU_DRIVER_RANK_H
#define DPU_DRIVER_RANK_H

#include <linux/cdev.h>
#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/uidgid.h>

#include "driver/region/region.h"

#define DPU_MAX_COMMANDS 4096
#define DPU_ALL_MODES \
	(BIT(DPU_RANK_MODE_PERF) | BIT(DPU_RANK_MODE_SAFE) | BIT(DPU_RANK_MODE_HYBRID))

enum dpu_health {
	DPU_ONLINE,
	DPU_OFFLINE,
	DPU_GONE,
};

enum dpu_phase {
	DPU_FREE,
	DPU_PREPARING,
	DPU_OWNED,
	DPU_CLOSING,
};

struct dpu_counters {
	atomic64_t ioctls;
	atomic64_t commands;
	atomic64_t dma_transfers;
	atomic64_t cpu_transfers;
	atomic64_t bytes_to_mram;
	atomic64_t bytes_from_mram;
	atomic64_t page_faults;
	atomic64_t huge_faults;
	atomic64_t interrupts;
	atomic64_t lost_interrupts;
	atomic64_t scrubs;
	atomic64_t failures;
};

/* One device and its character special file. */
struct dpu_node {
	struct device dev;
	struct cdev cdev;
};

struct dpu_rank {
	struct dpu_node node;
	/* Holds a reference to @node. */
	struct dpu_node dax;
	unsigned int id;
	/* Of every open file of either node. */
	struct inode *inode;
	struct dentry *debugfs;
	struct dpu_region *region;
	/* A copy of the region's, which outlives it. */
	struct dpu_region_info info;
	struct dpu_counters counters;

	/* Woken by an event, and by a change of health. */
	wait_queue_head_t wait;
	atomic_t event_pending;

	struct mutex pin_lock; /* guards no data */

	struct mutex io_lock; /* guards the hardware, and: */
	/* Whose data the memories may hold, or INVALID_UID for anyone's. */
	kuid_t data_owner;

	struct rw_semaphore state_lock; /* guards the rest, each of which may be peeked at */
	enum dpu_health health;
	enum dpu_phase phase;
	/* The oldest, which is the owner's, comes first. */
	struct list_head claims;
	unsigned long last_claim_id;
	enum dpu_rank_mode mode;
	u32 allowed_modes;
	bool debug_mode;
};

/* The private data of an open file of the rank node. Constant but for @link. */
struct dpu_claim {
	struct dpu_rank *rank;
	struct list_head link;
	unsigned long id;
	struct pid *process;
	kuid_t user;
};

static inline struct dpu_rank *dpu_rank_of(struct file *file)
{
	struct dpu_claim *claim = file->private_data;

	return claim->rank;
}

static inline bool dpu_rank_online(struct dpu_rank *rank)
{
	return READ_ONCE(rank->health) == DPU_ONLINE;
}

/* rank.c */
int dpu_rank_init(void);
void dpu_rank_exit(void);

/* state.c. The first five need state_lock, for writing but for the first. */
const char *dpu_rank_state_name(struct dpu_rank *rank);
void dpu_rank_set_health(struct dpu_rank *rank, enum dpu_health health);
void dpu_rank_set_phase(struct dpu_rank *rank, enum dpu_phase phase);
int dpu_rank_set_mode(struct dpu_rank *rank, u32 mode);
void dpu_rank_revoke_mappings(struct dpu_rank *rank);
void dpu_rank_set_debug_mode(struct dpu_rank *rank, bool on);
/* Takes io_lock if the rank is online; else gives -ENODEV, or -EINTR. */
int dpu_rank_begin_io(struct dpu_rank *rank);
void dpu_rank_end_io(struct dpu_rank *rank);

/* claim.c */
int dpu_rank_open(struct inode *inode, struct file *file);
int dpu_rank_release(struct inode *inode, struct file *file);

/* mmap.c */
int dpu_rank_mmap(struct file *file, struct vm_area_struct *vma);
extern const struct file_operations dpu_dax_fops;

/* ioctl.c, and vendor.c for the numbers that it does not know */
long dpu_rank_ioctl(struct file *file, unsigned int number, unsigned long argument);
long dpu_vendor_ioctl(struct dpu_rank *rank, unsigned int number, unsigned long argument);

/* commands.c */
int dpu_rank_run_commands(struct dpu_rank *rank, struct dpu_rank_commands *request);
int dpu_rank_commit(struct dpu_rank *rank, const u64 words[DPU_NR_CIS]);
int dpu_rank_update(struct dpu_rank *rank, u64 words[DPU_NR_CIS]);

/* transfer.c. dpu_rank_move() takes a checked request, and its blocks in kernel memory. */
int dpu_rank_transfer(struct dpu_rank *rank, const struct dpu_rank_transfer *request);
bool dpu_is_mram_range(u32 address, u32 length);
int dpu_rank_move(struct dpu_rank *rank, const struct dpu_rank_transfer *request,
		  const struct dpu_rank_block *blocks);

/* sysfs.c */
extern const struct attribute_group *dpu_rank_groups[];
extern const struct attribute_group *dpu_dax_groups[];

#endif
