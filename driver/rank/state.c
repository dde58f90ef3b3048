// SPDX-License-Identifier: GPL-2.0
/* Changes of a rank's state, and what follows from each. */
#include <linux/mm.h>

#include "driver/rank/rank.h"

#define CREATE_TRACE_POINTS
#include "driver/rank/trace.h"

const char *dpu_rank_state_name(struct dpu_rank *rank)
{
	static const char *const phases[] = {
		[DPU_FREE] = "free",
		[DPU_PREPARING] = "preparing",
		[DPU_OWNED] = "owned",
		[DPU_CLOSING] = "closing",
	};

	lockdep_assert_held(&rank->state_lock);
	return rank->health == DPU_ONLINE ? phases[rank->phase] : "offline";
}

void dpu_rank_revoke_mappings(struct dpu_rank *rank)
{
	lockdep_assert_held_write(&rank->state_lock);
	unmap_mapping_range(rank->inode->i_mapping, 0, 0, 1);
}

void dpu_rank_set_health(struct dpu_rank *rank, enum dpu_health health)
{
	WRITE_ONCE(rank->health, health);
	dpu_region_set_halted(rank->region, health != DPU_ONLINE);
	dpu_rank_revoke_mappings(rank);
	wake_up_all(&rank->wait);
	trace_dpu_state(rank->id, dpu_rank_state_name(rank));
}

void dpu_rank_set_phase(struct dpu_rank *rank, enum dpu_phase phase)
{
	lockdep_assert_held_write(&rank->state_lock);
	WRITE_ONCE(rank->phase, phase);
	trace_dpu_state(rank->id, dpu_rank_state_name(rank));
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

void dpu_rank_set_debug_mode(struct dpu_rank *rank, bool on)
{
	down_write(&rank->state_lock);
	WRITE_ONCE(rank->debug_mode, on);
	up_write(&rank->state_lock);
}

void dpu_rank_fail(struct dpu_rank *rank, const char *reason)
{
	down_write(&rank->state_lock);
	if (rank->health == DPU_ONLINE) {
		dev_err_ratelimited(&rank->node.dev, "offline: %s\n", reason);
		atomic64_inc(&rank->counters.failures);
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
	if (dpu_rank_online(rank))
		return 0;
	mutex_unlock(&rank->io_lock);
	return -ENODEV;
}

void dpu_rank_end_io(struct dpu_rank *rank)
{
	mutex_unlock(&rank->io_lock);
}
