/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A rank is a region as user space sees it. This comment is the driver's model of lifetime and
 * locking.
 *
 * Lifetime
 *
 * A region lives from its backend's probe to its remove. A rank is counted by its struct device,
 * which open files hold through the cdev and mappings through their file, so it may outlive the
 * region. Removal never waits for user space: it marks the rank gone, revokes it, and clears
 * &dpu_rank.region under both io_lock and state_lock. To follow that pointer, hold either.
 *
 * Each open file of the rank node is a claim. The first claim starts the region, and more than one
 * exist only in debug mode. The phase, not a lock, keeps others out meanwhile:
 *
 *   free -> preparing -> owned -> closing -> free
 *
 * A rank is closing once it has no claims left, because the last was closed or all were revoked.
 * That drops its mappings and ends the calls in progress. Whoever then gets io_lock first stops the
 * region and frees the rank, which needs no memory and cannot fail. A revoked claim stays with its
 * file, but can do nothing.
 *
 * A mapping names the claim under which it was made, by a number that is never reused. Pages are
 * inserted only by faults, which check that the rank has that claim and is online. So ending a
 * mapping is changing one of these and zapping the one address_space that both nodes share;
 * mappings that are still valid fault their pages back in.
 *
 * A failure of the hardware makes a rank offline. Its claims can then do nothing either, but keep
 * it until they are closed or revoked. A new first claim brings it back.
 *
 * Locks, outermost first
 *
 * pin_lock     One transfer of a claim pins memory at a time. Only transfers take it, since a fault
 *              in user memory can take for ever.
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

#include "driver/rank/user.h"
#include "driver/region/region.h"

#define DPU_MAX_COMMANDS 4096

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
	atomic64_t copy_helpers;
	atomic64_t bytes_to_mram;
	atomic64_t bytes_from_mram;
	atomic64_t page_faults;
	atomic64_t huge_faults;
	atomic64_t interrupts;
	atomic64_t lost_interrupts;
	atomic64_t scrubs;
	atomic64_t cache_flushes;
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
	struct device *hwmon;
	struct dentry *debugfs;
	struct dpu_region *region;
	/* A copy of the region's, which outlives it. */
	struct dpu_region_info info;
	struct dpu_counters counters;

	/* Woken by an event, and by the end of a claim's use. */
	wait_queue_head_t wait;
	atomic_t event_pending;

	/* Guards the hardware, @data_owner and @post_mortem. */
	struct mutex io_lock;
	/* The only user whose data the memories may hold. If cleared, they may hold anyone's. */
	struct dpu_user data_owner;
	/* The last owner left a DPU in fault, and nothing has been reset since. */
	bool post_mortem;

	/* Guards the members below. READ_ONCE() of a single one needs no lock. */
	struct rw_semaphore state_lock;
	enum dpu_health health;
	/* Why it last went offline. */
	const char *failure;
	bool in_service;
	/* Why the hardware must be left alone for now, or NULL. */
	const char *pause;
	enum dpu_phase phase;
	/* The file "state" in sysfs, and what it was last said to hold. */
	struct kernfs_node *state_file;
	const char *announced;
	/* The oldest, which is the owner's, comes first. */
	struct list_head claims;
	unsigned long last_claim_id;
	/* In force unless the rank is free. */
	struct dpu_charge charge;
	enum dpu_rank_mode mode;
	u32 allowed_modes;
	bool debug_mode;
	/* Set by mmap(), and cleared by the next first claim, when no mapping can exist. */
	bool was_mapped;
};

/* The private data of an open file of the rank node. state_lock guards @link and @revoked. */
struct dpu_claim {
	struct dpu_rank *rank;
	struct file *file;
	struct list_head link;
	bool revoked;
	unsigned long id;
	struct pid *opener;
	struct dpu_user user;
	struct mutex pin_lock; /* guards no data */
};

static inline bool dpu_claim_alive(const struct dpu_claim *claim)
{
	return !READ_ONCE(claim->revoked) && READ_ONCE(claim->rank->health) == DPU_ONLINE;
}

static inline struct dpu_claim *dpu_rank_owner(struct dpu_rank *rank)
{
	lockdep_assert_held(&rank->state_lock);
	return list_first_entry_or_null(&rank->claims, struct dpu_claim, link);
}

/* rank.c */
int dpu_rank_init(void);
void dpu_rank_exit(void);

/* state.c: with state_lock held. The reason is NULL unless ordinary users are refused the rank. */
const char *dpu_rank_state_name(struct dpu_rank *rank);
const char *dpu_rank_reason(struct dpu_rank *rank);
unsigned int dpu_rank_count_claims(struct dpu_rank *rank);

/* state.c: with state_lock held for writing. */
void dpu_rank_announce(struct dpu_rank *rank);
void dpu_rank_set_health(struct dpu_rank *rank, enum dpu_health health);
void dpu_rank_set_phase(struct dpu_rank *rank, enum dpu_phase phase);
int dpu_rank_set_mode(struct dpu_rank *rank, u32 mode);
void dpu_rank_revoke_mappings(struct dpu_rank *rank);

/* state.c: take io_lock for the driver itself, or for a claim; or give -ENODEV or -EINTR. */
int dpu_rank_begin_io(struct dpu_rank *rank);
int dpu_claim_begin_io(const struct dpu_claim *claim);
void dpu_rank_end_io(struct dpu_rank *rank);

/* claim.c */
int dpu_rank_open(struct inode *inode, struct file *file);
int dpu_rank_release(struct inode *inode, struct file *file);
/* Frees a rank that is closing, unless someone else has. */
void dpu_rank_finish_closing(struct dpu_rank *rank, bool keep_faults);

/* service.c. When a revocation returns, the claims that it found have no more effect. */
void dpu_rank_revoke(struct dpu_rank *rank, const char *reason);
void dpu_rank_set_in_service(struct dpu_rank *rank, bool in_service);

/* holder.c: a process that has the claim's file and that the caller can see, or 0. */
pid_t dpu_claim_holder(const struct dpu_claim *claim);

/* hwmon.c */
int dpu_hwmon_add(struct dpu_rank *rank);
void dpu_hwmon_remove(struct dpu_rank *rank);

/* mmap.c */
int dpu_rank_mmap(struct file *file, struct vm_area_struct *vma);
extern const struct file_operations dpu_dax_fops;

/* ioctl.c, and vendor.c for the numbers that it does not know */
long dpu_rank_ioctl(struct file *file, unsigned int number, unsigned long argument);
long dpu_vendor_ioctl(struct dpu_claim *claim, unsigned int number, unsigned long argument);

/* commands.c */
int dpu_rank_run_commands(struct dpu_claim *claim, struct dpu_rank_commands *request);
int dpu_rank_commit(struct dpu_claim *claim, const u64 words[DPU_NR_CIS]);
int dpu_rank_update(struct dpu_claim *claim, u64 words[DPU_NR_CIS]);

/* transfer.c. dpu_rank_move() takes a checked request, and its blocks in kernel memory. */
int dpu_rank_transfer(struct dpu_claim *claim, const struct dpu_rank_transfer *request);
bool dpu_is_mram_range(u32 address, u32 length);
int dpu_rank_move(struct dpu_claim *claim, const struct dpu_rank_transfer *request,
		  const struct dpu_rank_block *blocks);

/* sysfs.c */
extern const struct attribute_group *dpu_rank_groups[];
extern const struct attribute_group *dpu_dax_groups[];

#endif
