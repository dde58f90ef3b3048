// SPDX-License-Identifier: MIT
/* Sets, the ranks and DPUs behind them, and their iterators. */
#include "libdpu-shim/rank/set.h"

dpu_error_t dpu_set_check(struct dpu_set_t set)
{
	if (set.kind != DPU_SET_RANKS && set.kind != DPU_SET_DPU)
		return dpu_fail(DPU_ERR_INTERNAL, "this is not a set: its kind is %d", set.kind);
	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++) {
		if (dpu_is_inherited(dpu_set_rank(set, i)))
			return dpu_fail(DPU_ERR_INVALID_DPU_SET, DPU_INHERITED);
	}
	if (set.kind == DPU_SET_DPU && !dpu_is_usable(set.dpu))
		return dpu_fail(DPU_ERR_DPU_DISABLED, DPU_NAME " is disabled",
				DPU_NAME_OF(set.dpu));
	return DPU_OK;
}

static dpu_error_t enter(struct dpu_set_t set)
{
	dpu_error_t error = dpu_set_check(set);

	if (!error)
		dpu_lock_rank(dpu_set_rank(set, 0));
	return error;
}

dpu_error_t dpu_enter_rank(struct dpu_rank_t *rank)
{
	return enter(dpu_set_from_rank(&rank));
}

dpu_error_t dpu_enter_dpu(struct dpu_t *dpu)
{
	return enter(dpu_set_from_dpu(dpu));
}

dpu_error_t dpu_leave(struct dpu_rank_t *rank, dpu_error_t result)
{
	dpu_unlock_rank(rank);
	return result;
}

dpu_error_t dpu_get_nr_dpus(struct dpu_set_t set, uint32_t *count)
{
	dpu_error_t error = dpu_set_check(set);

	if (error)
		return error;
	*count = 0;
	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++)
		*count += hweight64(dpu_set_dpus(set, i));
	return DPU_OK;
}

dpu_error_t dpu_get_nr_ranks(struct dpu_set_t set, uint32_t *count)
{
	dpu_error_t error = dpu_set_check(set);

	if (!error)
		*count = dpu_set_nr_ranks(set);
	return error;
}

/* Adds what is known of @dpus to @done and @fault. */
static dpu_error_t add_status(struct dpu_rank_t *rank, u64 dpus, bool *done, bool *fault)
{
	dpu_error_t error = DPU_OK;

	dpu_lock_rank(rank);
	/* The vendor has a thread that polls a launch all along, and programs count on it. */
	if (rank->awaited)
		error = dpu_rank_refresh(rank);
	*done &= !(rank->running & dpus);
	*fault |= !!(rank->faulted & dpus);
	rank->faults_shown |= rank->faulted & dpus;
	return dpu_leave(rank, error);
}

dpu_error_t dpu_set_status(struct dpu_set_t set, bool *done, bool *fault)
{
	dpu_error_t error = dpu_set_check(set);

	*done = true;
	*fault = false;
	for (u32 i = 0; !error && i < dpu_set_nr_ranks(set); i++)
		error = add_status(dpu_set_rank(set, i), dpu_set_dpus(set, i), done, fault);
	return error;
}

/* The first enabled DPU from number *@next on, or NULL. *@next moves past it. */
static struct dpu_t *next_enabled(struct dpu_rank_t *rank, u32 *next)
{
	u64 left = *next < DPU_NR_DPUS ? rank->enabled >> *next : 0;

	if (!left)
		return NULL;
	*next += __ffs64(left) + 1;
	return &rank->dpus[*next - 1];
}

/* Each iterator leaves its last element in place at the end: loops copy it once more. */

static void step_rank(struct dpu_set_rank_iterator_t *it)
{
	struct dpu_set_t set = *it->set;

	it->has_next = it->next_idx < dpu_set_nr_ranks(set);
	if (!it->has_next)
		return;
	it->next = set.kind == DPU_SET_DPU ? set : dpu_set_from_rank(&set.list.ranks[it->next_idx]);
	it->next_idx++;
}

struct dpu_set_rank_iterator_t dpu_set_rank_iterator_from(struct dpu_set_t *set)
{
	struct dpu_set_rank_iterator_t it = { .set = set };

	if (set->kind == DPU_SET_RANKS || set->kind == DPU_SET_DPU)
		step_rank(&it);
	return it;
}

void dpu_set_rank_iterator_next(struct dpu_set_rank_iterator_t *it)
{
	it->count++;
	step_rank(it);
}

static __attribute__((__noinline__)) void step_dpu(struct dpu_set_dpu_iterator_t *it)
{
	struct dpu_set_rank_iterator_t *ranks = &it->rank_iterator;
	struct dpu_t *dpu = NULL;

	while (ranks->has_next) {
		if (ranks->next.kind == DPU_SET_RANKS)
			dpu = next_enabled(ranks->next.list.ranks[0], &it->next_idx);
		else if (!it->next_idx++)
			dpu = ranks->next.dpu;
		if (dpu)
			break;
		dpu_set_rank_iterator_next(ranks);
		it->next_idx = 0;
	}
	it->has_next = dpu;
	if (dpu)
		it->next = dpu_set_from_dpu(dpu);
}

struct dpu_set_dpu_iterator_t dpu_set_dpu_iterator_from(struct dpu_set_t *set)
{
	struct dpu_set_dpu_iterator_t it = { .rank_iterator = dpu_set_rank_iterator_from(set) };

	step_dpu(&it);
	return it;
}

void dpu_set_dpu_iterator_next(struct dpu_set_dpu_iterator_t *it)
{
	typedef u64 two_words __attribute__((__vector_size__(16), __aligned__(8), __may_alias__));
	static const u64 step[2] = { 0, sizeof(struct dpu_t) };

	it->count++;
	if (!it->has_next || it->rank_iterator.next.kind != DPU_SET_RANKS ||
	    it->next_idx == DPU_NR_DPUS || !(it->next.dpu->rank->enabled >> it->next_idx & 1)) {
		step_dpu(it);
		return;
	}
	it->next_idx++;
	/* This is it->next.dpu++. The loop loads 16 bytes, and would stall on a narrower store. */
	_Static_assert(offsetof(struct dpu_set_t, dpu) == sizeof(u64), "a set's layout is ABI");
	*(two_words *)&it->next += *(const two_words *)step;
}

static void step_pointer(struct dpu_iterator_t *it)
{
	struct dpu_t *dpu = next_enabled(it->rank, &it->next_idx);

	it->has_next = dpu;
	if (dpu)
		it->next = dpu;
}

struct dpu_iterator_t dpu_iterator_from(struct dpu_rank_t *rank)
{
	struct dpu_iterator_t it = { .rank = rank };

	step_pointer(&it);
	return it;
}

void dpu_iterator_next(struct dpu_iterator_t *it)
{
	it->count++;
	step_pointer(it);
}

struct dpu_t *dpu_from_set(struct dpu_set_t set)
{
	return set.kind == DPU_SET_DPU ? set.dpu : NULL;
}

struct dpu_rank_t *dpu_rank_from_set(struct dpu_set_t set)
{
	return set.kind == DPU_SET_RANKS && set.list.nr_ranks == 1 ? set.list.ranks[0] : NULL;
}

struct dpu_set_t dpu_set_from_dpu(struct dpu_t *dpu)
{
	return (struct dpu_set_t){ .kind = DPU_SET_DPU, .dpu = dpu };
}

struct dpu_set_t dpu_set_from_rank(struct dpu_rank_t **rank)
{
	return (struct dpu_set_t){ .kind = DPU_SET_RANKS, .list = { 1, rank } };
}

struct dpu_t *dpu_get(struct dpu_rank_t *rank, dpu_slice_id_t ci, dpu_member_id_t member)
{
	if (ci >= DPU_NR_CIS || member >= DPU_NR_MEMBERS)
		return NULL;
	return &rank->dpus[dpu_number(ci, member)];
}

struct dpu_rank_t *dpu_get_rank(struct dpu_t *dpu)
{
	return dpu->rank;
}

dpu_slice_id_t dpu_get_slice_id(struct dpu_t *dpu)
{
	return dpu_ci_of(dpu->number);
}

dpu_member_id_t dpu_get_member_id(struct dpu_t *dpu)
{
	return dpu_member_of(dpu->number);
}

dpu_id_t dpu_get_id(struct dpu_t *dpu)
{
	return dpu->rank->id << 16 | dpu_get_slice_id(dpu) << 8 | dpu_get_member_id(dpu);
}

bool dpu_is_enabled(struct dpu_t *dpu)
{
	return dpu->rank->enabled & BIT_ULL(dpu->number);
}
