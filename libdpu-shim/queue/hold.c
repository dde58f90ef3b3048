// SPDX-License-Identifier: MIT
/*
 * A blocking callback holds the turn of its ranks. If it makes a synchronous call, it may come to
 * wait for itself: through its own ranks, or through callbacks on others. Such a call passes the
 * queue. In a cycle, the one to pass is the callback that was asked for first, so that it still
 * sees every job that was asked for before it.
 */
#include "libdpu-shim/queue/queue.h"

atomic_uint dpu_nr_holders;

bool dpu_holds(const struct dpu_entry *holder, const struct dpu_rank_t *rank)
{
	for (; holder; holder = holder->call->from) {
		dpu_for_each_entry(entry, holder->call) {
			if (entry->task.rank == rank &&
			    (entry == holder || dpu_has_flag(holder, DPU_JOB_MEETS)))
				return true;
		}
	}
	return false;
}

/* Whether @entry cannot end before @waiter, a task of a blocking callback's call, has run. */
static bool depends_on(struct dpu_entry *entry, const struct dpu_entry *waiter, u64 visit)
{
	struct dpu_call *awaited = entry->awaits;

	if (entry == waiter)
		return true;
	if (entry->stage == DPU_STAGE_DONE || entry->visit == visit)
		return false;
	entry->visit = visit;
	if (entry->stage == DPU_STAGE_WAITING && !entry->taken && !entry->at_once)
		return dpu_holds(waiter->call->from, entry->task.rank) ||
		       depends_on(TAILQ_FIRST(&dpu_queue_of(entry)->entries), waiter, visit);

	if (dpu_has_flag(entry, DPU_JOB_MEETS) && entry->stage == DPU_STAGE_HALFWAY)
		awaited = entry->call->nr_absent ? entry->call : entry->call->entries[0].awaits;
	for (u32 i = 0; awaited && i < awaited->nr_entries; i++) {
		if (depends_on(&awaited->entries[i], waiter, visit))
			return true;
	}
	return false;
}

bool dpu_must_pass(struct dpu_entry *entry)
{
	struct dpu_entry *head = TAILQ_FIRST(&dpu_queue_of(entry)->entries);
	const struct dpu_call *call = entry->call;
	static u64 nr_visits;

	if (dpu_holds(call->from, entry->task.rank))
		return true;
	return head != entry && head->call->place >= call->place &&
	       depends_on(head, entry, ++nr_visits);
}
