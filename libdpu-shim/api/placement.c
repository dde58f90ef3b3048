// SPDX-License-Identifier: MIT
/* Which ranks an allocation takes, and which of their DPUs it leaves out. */
#include "libdpu-shim/api/allocation.h"

/*
 * Ranks on one memory channel share its bandwidth, and ranks on one node its CPUs. The lower this
 * is, the fewer of each a rank shares with those in use.
 */
static u64 crowding(const struct dpu_shim_rank *rank, const struct dpu_site *all, u32 count)
{
	u64 on_node = 0, on_channel = 0;

	if (rank->state != DPU_SHIM_STATE_FREE)
		return U64_MAX;
	if (rank->numa_node < 0 && rank->channel < 0)
		return 0;
	for (u32 i = 0; i < count; i++) {
		const struct dpu_shim_rank *other = &all[i].rank;

		if (other->state != DPU_SHIM_STATE_OWNED || other->numa_node != rank->numa_node)
			continue;
		on_node++;
		on_channel += rank->channel >= 0 && other->channel == rank->channel;
	}
	return on_node << 32 | on_channel;
}

void dpu_pick_site(struct dpu_site *sites, u32 nr_passed, u32 count)
{
	u64 least = crowding(&sites[nr_passed].rank, sites, count);
	u32 best = nr_passed;
	struct dpu_site site;

	for (u32 i = nr_passed + 1; least && i < count; i++) {
		u64 score = crowding(&sites[i].rank, sites, count);

		if (score < least) {
			least = score;
			best = i;
		}
	}
	/* The rest keep their order, so that a tie goes to the lowest number. */
	site = sites[best];
	memmove(&sites[nr_passed + 1], &sites[nr_passed], (best - nr_passed) * sizeof(site));
	sites[nr_passed] = site;
}

/*
 * Whole lines go first, since a transfer costs the same for a line with one DPU as for a full one.
 * So the next DPU comes from the emptiest line that is still in use; on a tie, from the fullest
 * rank, then the last rank, then the highest line. No rank is emptied.
 */
static void disable_one(struct dpu_allocation *allocation)
{
	unsigned int best_score = 0;
	u64 *best = NULL, best_line = 0;

	for (u32 i = 0; i < allocation->nr_ranks; i++) {
		u64 *enabled = &allocation->ranks[i]->enabled;
		unsigned int nr_enabled = hweight64(*enabled), member;

		if (nr_enabled == 1)
			continue;
		dpu_for_each_bit(member, dpu_members_of(*enabled)) {
			u64 line = *enabled & dpu_lines(BIT(member));
			unsigned int score = (DPU_NR_CIS - hweight64(line)) << 8 | nr_enabled;

			if (score >= best_score) {
				best_score = score;
				best = enabled;
				best_line = line;
			}
		}
	}
	/* The highest CI of that line. */
	*best &= ~BIT_ULL(63 - __builtin_clzll(best_line));
}

void dpu_disable_surplus(struct dpu_allocation *allocation, u32 surplus)
{
	allocation->nr_dpus -= surplus;
	while (surplus--)
		disable_one(allocation);
}
