// SPDX-License-Identifier: GPL-2.0
/* Taking a rank from its owner: at root's word, or because the hardware is about to change. */
#include <linux/pm.h>

#include "driver/rank/rank.h"

void dpu_rank_revoke(struct dpu_rank *rank, const char *reason)
{
	struct dpu_claim *claim, *next;

	down_write(&rank->state_lock);
	if (!list_empty(&rank->claims)) {
		dev_warn(&rank->node.dev, "taken from its owner: %s\n", reason);
		list_for_each_entry_safe(claim, next, &rank->claims, link) {
			WRITE_ONCE(claim->revoked, true);
			list_del(&claim->link);
		}
		dpu_rank_set_phase(rank, DPU_CLOSING);
	}
	up_write(&rank->state_lock);
	dpu_rank_finish_closing(rank, false);
}

void dpu_rank_set_in_service(struct dpu_rank *rank, bool in_service)
{
	down_write(&rank->state_lock);
	WRITE_ONCE(rank->in_service, in_service);
	/* Libraries pass over a rank that has failed, so nothing else would give it a new try. */
	if (in_service && rank->health == DPU_OFFLINE && rank->phase == DPU_FREE)
		dpu_rank_set_health(rank, DPU_ONLINE);
	dpu_rank_announce(rank);
	up_write(&rank->state_lock);
	if (!in_service)
		dpu_rank_revoke(rank, "it is taken out of service");
}

static void set_pause(struct dpu_rank *rank, const char *reason)
{
	down_write(&rank->state_lock);
	WRITE_ONCE(rank->pause, reason);
	dpu_rank_announce(rank);
	up_write(&rank->state_lock);
}

void dpu_rank_pause(struct dpu_region *region, const char *reason)
{
	struct dpu_rank *rank = region->rank;

	set_pause(rank, reason);
	dpu_rank_revoke(rank, reason);

	/* Another kernel may use the rank before this one wakes up. */
	guard(mutex)(&rank->io_lock);
	dpu_user_clear(&rank->data_owner);
	WRITE_ONCE(rank->post_mortem, false);
}

void dpu_rank_resume(struct dpu_region *region)
{
	set_pause(region->rank, NULL);
}

void dpu_rank_shutdown(struct dpu_region *region)
{
	dpu_rank_pause(region, "the system is shutting down");
}

static int suspend(struct device *dev)
{
	dpu_rank_pause(dev_get_drvdata(dev), "the system is going to sleep");
	return 0;
}

static int resume(struct device *dev)
{
	dpu_rank_resume(dev_get_drvdata(dev));
	return 0;
}

DEFINE_SIMPLE_DEV_PM_OPS(dpu_rank_pm_ops, suspend, resume);
