// SPDX-License-Identifier: GPL-2.0
/* Opening and closing the rank node: who may have a rank, and in what state they get it. */
#include <linux/capability.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/rank/rank.h"

/* Each claim may pin pages, so their number is bounded too. */
#define MAX_CLAIMS 8

/* A defective rank is open to those who may talk to its microcontroller, to repair it. */
static bool is_available(struct dpu_rank *rank)
{
	if (rank->health == DPU_GONE || !rank->in_service || rank->pause)
		return false;
	return !dpu_is_defective(&rank->info) || (rank->info.reachable && capable(CAP_SYS_RAWIO));
}

static int check_sharing(struct dpu_rank *rank, const struct dpu_claim *claim)
{
	if (rank->health != DPU_ONLINE)
		return -ENODEV;
	if (rank->phase != DPU_OWNED || !rank->debug_mode ||
	    dpu_rank_count_claims(rank) == MAX_CLAIMS)
		return -EBUSY;
	if (dpu_user_same(&claim->user, &dpu_rank_owner(rank)->user))
		return 0;
	return capable(CAP_SYS_PTRACE) ? 0 : -EBUSY;
}

static int take_free_rank(struct dpu_rank *rank)
{
	int err = dpu_charge_rank(&rank->charge);

	if (err)
		return err;
	dpu_rank_set_phase(rank, DPU_PREPARING);
	if (rank->health == DPU_OFFLINE)
		dpu_rank_set_health(rank, DPU_ONLINE);
	return 0;
}

static int add_claim(struct dpu_rank *rank, struct dpu_claim *claim, bool *first)
{
	int err = -ENODEV;

	down_write(&rank->state_lock);
	*first = rank->phase == DPU_FREE;
	if (is_available(rank))
		err = *first ? take_free_rank(rank) : check_sharing(rank, claim);
	if (!err) {
		claim->id = ++rank->last_claim_id;
		list_add_tail(&claim->link, &rank->claims);
	}
	up_write(&rank->state_lock);
	return err;
}

void dpu_rank_finish_closing(struct dpu_rank *rank, bool keep_faults)
{
	bool kept = false;

	guard(mutex)(&rank->io_lock);
	if (READ_ONCE(rank->phase) != DPU_CLOSING)
		return;
	if (rank->region->started) {
		if (dpu_region_stop(rank->region, keep_faults ? &kept : NULL))
			dpu_rank_fail(rank, "the DPUs cannot be stopped");
		WRITE_ONCE(rank->post_mortem, kept);
	}

	down_write(&rank->state_lock);
	dpu_uncharge_rank(&rank->charge);
	WRITE_ONCE(rank->mode, DPU_RANK_MODE_NONE);
	WRITE_ONCE(rank->debug_mode, false);
	dpu_rank_set_phase(rank, DPU_FREE);
	up_write(&rank->state_lock);
}

/* Mappings go before the region stops, so that none can start a DPU again. */
static void remove_claim(struct dpu_rank *rank, struct dpu_claim *claim)
{
	bool last = false, was_owned;

	down_write(&rank->state_lock);
	was_owned = rank->phase == DPU_OWNED;
	if (!claim->revoked) {
		list_del(&claim->link);
		last = list_empty(&rank->claims);
		if (last)
			dpu_rank_set_phase(rank, DPU_CLOSING);
		else
			dpu_rank_revoke_mappings(rank);
	}
	up_write(&rank->state_lock);
	if (last)
		dpu_rank_finish_closing(rank, was_owned);
}

static enum dpu_start choose_start(struct dpu_rank *rank, const struct dpu_claim *claim)
{
	enum dpu_scrub_policy policy = dpu_param(scrub);
	bool scrub = policy == DPU_SCRUB_ALWAYS ||
		     (policy == DPU_SCRUB_OWNER_CHANGE &&
		      !dpu_user_same(&rank->data_owner, &claim->user));
	bool debugger = claim->file->f_flags & O_APPEND || READ_ONCE(rank->debug_mode);

	if (dpu_is_defective(&rank->info))
		return DPU_START_AS_IT_IS;
	if (rank->post_mortem && debugger && (!scrub || capable(CAP_SYS_PTRACE)))
		return DPU_START_AS_IT_IS;
	return scrub ? DPU_START_SCRUBBED : DPU_START_RESET;
}

static int start_region(struct dpu_rank *rank, const struct dpu_claim *claim)
{
	enum dpu_start how = choose_start(rank, claim);
	int err;

	/* A scrub by the DPUs does not reach the copies of MRAM in the caches either. */
	if (xchg(&rank->was_mapped, false) || how == DPU_START_SCRUBBED)
		atomic64_add(dpu_region_flush_caches(rank->region), &rank->counters.cache_flushes);

	err = dpu_region_start(rank->region, how);
	if (err == -EINTR || err == -ENOMEM)
		return err;
	if (err && !READ_ONCE(claim->revoked))
		dpu_rank_fail(rank, err == -ETIMEDOUT ? "no answer to a reset" : "a reset failed");
	if (err)
		return -ENODEV;

	if (how == DPU_START_SCRUBBED) {
		dpu_user_copy(&rank->data_owner, &claim->user);
		atomic64_inc(&rank->counters.scrubs);
	}
	WRITE_ONCE(rank->post_mortem, false);
	atomic_set(&rank->event_pending, 0);

	down_write(&rank->state_lock);
	if (claim->revoked)
		err = -ENODEV;
	else
		dpu_rank_set_phase(rank, DPU_OWNED);
	up_write(&rank->state_lock);
	return err;
}

static int admit(struct dpu_rank *rank, const struct dpu_claim *claim, bool first)
{
	int err = dpu_claim_begin_io(claim);

	if (err)
		return err;
	if (first)
		err = start_region(rank, claim);
	/*
	 * Whoever comes next, one of two users' data is not theirs. A scrub that was cut short
	 * counts too: its user must not get the rest.
	 */
	if (!dpu_user_same(&rank->data_owner, &claim->user))
		dpu_user_clear(&rank->data_owner);
	dpu_rank_end_io(rank);
	return err;
}

static void free_claim(struct dpu_claim *claim)
{
	mutex_destroy(&claim->pin_lock);
	dpu_user_clear(&claim->user);
	put_pid(claim->opener);
	kfree(claim);
}

int dpu_rank_open(struct inode *inode, struct file *file)
{
	struct dpu_rank *rank = container_of(inode->i_cdev, struct dpu_rank, node.cdev);
	struct dpu_claim *claim;
	bool first;
	int err;

	if (!(file->f_mode & FMODE_WRITE))
		return -EPERM;
	claim = dpu_try_alloc(kzalloc(sizeof(*claim), GFP_KERNEL_ACCOUNT));
	if (!claim)
		return -ENOMEM;
	claim->rank = rank;
	claim->file = file;
	claim->opener = get_pid(task_tgid(current));
	dpu_user_set_current(&claim->user);
	mutex_init(&claim->pin_lock);

	err = add_claim(rank, claim, &first);
	if (err)
		goto err_free;
	err = admit(rank, claim, first);
	if (err)
		goto err_remove;

	file->private_data = claim;
	file->f_mapping = rank->inode->i_mapping;
	return 0;

err_remove:
	remove_claim(rank, claim);
err_free:
	free_claim(claim);
	return err;
}

int dpu_rank_release(struct inode *inode, struct file *file)
{
	struct dpu_claim *claim = file->private_data;

	remove_claim(claim->rank, claim);
	free_claim(claim);
	return 0;
}
