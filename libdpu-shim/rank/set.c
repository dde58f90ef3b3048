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

/* The bits of @dpus from number @first on, as the lowest. */
static u64 dpus_from(u64 dpus, unsigned int first)
{
	return first < DPU_NR_DPUS ? dpus >> first : 0;
}

/* DPUs of one rank with consecutive numbers. An iterator steps through them with no search. */
struct row {
	struct dpu_t *first;
	u32 length;
};

/* Looks from DPU @number of the current rank on. The length is 0 if nothing is left. */
static struct row find_row(struct dpu_set_rank_iterator_t *ranks, unsigned int number)
{
	for (; ranks->has_next; dpu_set_rank_iterator_next(ranks), number = 0) {
		u64 dpus = dpus_from(dpu_set_dpus(ranks->next, 0), number), gaps;

		if (!dpus)
			continue;
		gaps = ~(dpus >> __ffs64(dpus));
		return (struct row){ &dpu_set_rank(ranks->next, 0)->dpus[number + __ffs64(dpus)],
				     gaps ? __ffs64(gaps) : DPU_NR_DPUS };
	}
	return (struct row){};
}

/* In this iterator, next_idx is the count at which the current row ends. */
struct dpu_set_dpu_iterator_t dpu_set_dpu_iterator_from(struct dpu_set_t *set)
{
	struct dpu_set_rank_iterator_t ranks = dpu_set_rank_iterator_from(set);
	struct row row = find_row(&ranks, 0);

	return (struct dpu_set_dpu_iterator_t){
		.rank_iterator = ranks,
		.next_idx = row.length,
		.has_next = row.length,
		.next = { .kind = row.length ? DPU_SET_DPU : DPU_SET_RANKS, .dpu = row.first },
	};
}

static __attribute__((__noinline__)) void leave_row(struct dpu_set_dpu_iterator_t *it)
{
	struct row row = find_row(&it->rank_iterator, it->has_next ? it->next.dpu->number + 1 : 0);

	it->has_next = row.length;
	it->next_idx += row.length;
	if (row.length)
		it->next.dpu = row.first;
}

void dpu_set_dpu_iterator_next(struct dpu_set_dpu_iterator_t *it)
{
	typedef u64 two_words __attribute__((__vector_size__(16), __aligned__(8), __may_alias__));
	static const u64 step[2] = { 0, sizeof(struct dpu_t) };

	/* This is it->next.dpu++. The loop loads 16 bytes, and would stall on a narrower store. */
	_Static_assert(offsetof(struct dpu_set_t, dpu) == sizeof(u64), "a set's layout is ABI");
	if (__builtin_expect(++it->count < it->next_idx, true))
		*(two_words *)&it->next += *(const two_words *)step;
	else
		leave_row(it);
}

static void step_pointer(struct dpu_iterator_t *it)
{
	u64 dpus = dpus_from(it->rank->enabled, it->next_idx);

	it->has_next = dpus;
	if (!dpus)
		return;
	it->next_idx += __ffs64(dpus) + 1;
	it->next = &it->rank->dpus[it->next_idx - 1];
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
