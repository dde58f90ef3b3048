// SPDX-License-Identifier: GPL-2.0
/* Opening and closing the rank node: who may have a rank, and in what state they get it. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/rank/rank.h"

static int check_sharing(struct dpu_rank *rank, const struct dpu_claim *claim)
{
	const struct dpu_claim *owner = list_first_entry(&rank->claims, struct dpu_claim, link);

	if (rank->health != DPU_ONLINE)
		return -ENODEV;
	if (rank->phase != DPU_OWNED || !rank->debug_mode)
		return -EBUSY;
	return uid_eq(claim->user, owner->user) || capable(CAP_SYS_PTRACE) ? 0 : -EBUSY;
}

static int add_claim(struct dpu_rank *rank, struct dpu_claim *claim, bool *first)
{
	int err = 0;

	down_write(&rank->state_lock);
	*first = list_empty(&rank->claims);
	if (rank->health == DPU_GONE) {
		err = -ENODEV;
	} else if (!*first) {
		err = check_sharing(rank, claim);
	} else {
		dpu_rank_set_phase(rank, DPU_PREPARING);
		if (rank->health == DPU_OFFLINE)
			dpu_rank_set_health(rank, DPU_ONLINE);
	}
	if (!err) {
		claim->id = ++rank->last_claim_id;
		list_add_tail(&claim->link, &rank->claims);
	}
	up_write(&rank->state_lock);
	return err;
}

static void stop_region(struct dpu_rank *rank)
{
	guard(mutex)(&rank->io_lock);
	if (rank->region && dpu_region_stop(rank->region))
		dpu_rank_fail(rank, "the DPUs cannot be stopped");
}

/* Mappings go before the region stops, so that none can start a DPU again. */
static void remove_claim(struct dpu_rank *rank, struct dpu_claim *claim)
{
	bool last;

	down_write(&rank->state_lock);
	last = list_is_singular(&rank->claims);
	if (last)
		dpu_rank_set_phase(rank, DPU_CLOSING);
	else
		list_del(&claim->link);
	dpu_rank_revoke_mappings(rank);
	up_write(&rank->state_lock);
	if (!last)
		return;

	stop_region(rank);

	down_write(&rank->state_lock);
	list_del(&claim->link);
	WRITE_ONCE(rank->mode, DPU_RANK_MODE_NONE);
	WRITE_ONCE(rank->debug_mode, false);
	dpu_rank_set_phase(rank, DPU_FREE);
	up_write(&rank->state_lock);
}

static int start_region(struct dpu_rank *rank, kuid_t user)
{
	enum dpu_scrub_policy policy = dpu_param(scrub);
	bool scrub = policy == DPU_SCRUB_ALWAYS ||
		     (policy == DPU_SCRUB_OWNER_CHANGE && !uid_eq(rank->data_owner, user));
	int err = dpu_region_start(rank->region, scrub);

	if (err == -EINTR || err == -ENOMEM)
		return err;
	if (err) {
		dpu_rank_fail(rank, err == -ETIMEDOUT ? "no answer to a reset" : "a reset failed");
		return -ENODEV;
	}

	if (scrub) {
		rank->data_owner = user;
		atomic64_inc(&rank->counters.scrubs);
	}
	atomic_set(&rank->event_pending, 0);
	down_write(&rank->state_lock);
	dpu_rank_set_phase(rank, DPU_OWNED);
	up_write(&rank->state_lock);
	return 0;
}

static int admit(struct dpu_rank *rank, kuid_t user, bool first)
{
	int err = dpu_rank_begin_io(rank);

	if (err)
		return err;
	if (first)
		err = start_region(rank, user);
	/* Whoever comes next, one of two users' data is not theirs. */
	if (!err && !uid_eq(rank->data_owner, user))
		rank->data_owner = INVALID_UID;
	dpu_rank_end_io(rank);
	return err;
}

static void free_claim(struct dpu_claim *claim)
{
	put_pid(claim->process);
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
	claim->process = get_pid(task_tgid(current));
	claim->user = file->f_cred->euid;

	err = add_claim(rank, claim, &first);
	if (err)
		goto err_free;
	err = admit(rank, claim->user, first);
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
