// SPDX-License-Identifier: GPL-2.0
/* Changes of a rank's state, and what follows from each. */
#include <linux/mm.h>

#include "driver/rank/rank.h"

#define CREATE_TRACE_POINTS
#include "driver/rank/trace.h"

const char *dpu_rank_reason(struct dpu_rank *rank)
{
	lockdep_assert_held(&rank->state_lock);
	if (dpu_is_defective(&rank->info))
		return rank->info.defect;
	if (!rank->in_service)
		return "taken out of service";
	return rank->pause ?: rank->health == DPU_OFFLINE ? rank->failure : NULL;
}

const char *dpu_rank_state_name(struct dpu_rank *rank)
{
	static const char *const phases[] = {
		[DPU_FREE] = "free",
		[DPU_PREPARING] = "preparing",
		[DPU_OWNED] = "owned",
		[DPU_CLOSING] = "closing",
	};

	if (rank->health != DPU_ONLINE || (rank->phase == DPU_FREE && dpu_rank_reason(rank)))
		return "offline";
	return phases[rank->phase];
}

unsigned int dpu_rank_count_claims(struct dpu_rank *rank)
{
	struct dpu_claim *claim;
	unsigned int count = 0;

	lockdep_assert_held(&rank->state_lock);
	list_for_each_entry(claim, &rank->claims, link)
		count++;
	return count;
}

void dpu_rank_revoke_mappings(struct dpu_rank *rank)
{
	lockdep_assert_held_write(&rank->state_lock);
	unmap_mapping_range(rank->inode->i_mapping, 0, 0, 1);
}

/* Tells user space, if the state has changed. */
void dpu_rank_announce(struct dpu_rank *rank)
{
	const char *state = dpu_rank_state_name(rank);

	lockdep_assert_held_write(&rank->state_lock);
	if (state == rank->announced)
		return;
	rank->announced = state;
	trace_dpu_state(rank->id, state);
	/* sysfs_notify() would take a lock of sysfs, under which a reader's page may fault. */
	if (rank->state_file)
		sysfs_notify_dirent(rank->state_file);
}

static void follow_change(struct dpu_rank *rank)
{
	bool halted = rank->health != DPU_ONLINE || rank->phase == DPU_CLOSING;

	dpu_region_set_halted(rank->region, halted);
	if (halted) {
		dpu_rank_revoke_mappings(rank);
		wake_up_all(&rank->wait);
	}
	dpu_rank_announce(rank);
}

void dpu_rank_set_health(struct dpu_rank *rank, enum dpu_health health)
{
	WRITE_ONCE(rank->health, health);
	follow_change(rank);
}

void dpu_rank_set_phase(struct dpu_rank *rank, enum dpu_phase phase)
{
	WRITE_ONCE(rank->phase, phase);
	follow_change(rank);
}

int dpu_rank_set_mode(struct dpu_rank *rank, u32 mode)
{
	lockdep_assert_held_write(&rank->state_lock);
	if (mode == DPU_RANK_MODE_NONE)
		return -EINVAL;
	if (mode > DPU_RANK_MODE_HYBRID)
		return -EOPNOTSUPP;
	if (rank->mode != DPU_RANK_MODE_NONE)
		return rank->mode == mode ? 0 : -EBUSY;
	if (!(rank->allowed_modes & BIT(mode)))
		return -EPERM;
	WRITE_ONCE(rank->mode, mode);
	return 0;
}

void dpu_rank_fail(struct dpu_rank *rank, const char *reason)
{
	down_write(&rank->state_lock);
	if (rank->health == DPU_ONLINE) {
		dev_err_ratelimited(&rank->node.dev, "offline: %s\n", reason);
		atomic64_inc(&rank->counters.failures);
		rank->failure = reason;
		dpu_rank_set_health(rank, DPU_OFFLINE);
	}
	up_write(&rank->state_lock);
}

void dpu_rank_signal_event(struct dpu_rank *rank)
{
	atomic_set(&rank->event_pending, 1);
	wake_up_all(&rank->wait);
}

void dpu_rank_count_interrupt(struct dpu_rank *rank, bool lost)
{
	atomic64_inc(lost ? &rank->counters.lost_interrupts : &rank->counters.interrupts);
}

int dpu_rank_begin_io(struct dpu_rank *rank)
{
	if (mutex_lock_killable(&rank->io_lock))
		return -EINTR;
	if (READ_ONCE(rank->health) == DPU_ONLINE && !READ_ONCE(rank->pause) &&
	    rank->info.reachable)
		return 0;
	mutex_unlock(&rank->io_lock);
	return -ENODEV;
}

int dpu_claim_begin_io(const struct dpu_claim *claim)
{
	int err = dpu_rank_begin_io(claim->rank);

	if (err || dpu_claim_alive(claim))
		return err;
	dpu_rank_end_io(claim->rank);
	return -ENODEV;
}

void dpu_rank_end_io(struct dpu_rank *rank)
{
	mutex_unlock(&rank->io_lock);
}
