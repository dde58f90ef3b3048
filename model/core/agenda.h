/* SPDX-License-Identifier: MIT */
/*
 * The next event of each running thread, and which of them is first. It is a tournament tree,
 * because that needs no branch that depends on the data.
 */
#ifndef DPU_MODEL_CORE_AGENDA_H
#define DPU_MODEL_CORE_AGENDA_H

#include "model/core/rounds.h"

#define DPU_NO_EVENT U32_MAX

/**
 * struct dpu_agenda - the events to come
 * @base: no event is before this round
 * @tree: node i holds the lesser of nodes 2i and 2i + 1. The leaves are by place in the order, and
 *        hold the number of a slot, counted from @base.
 */
struct dpu_agenda {
	u64 base;
	u32 tree[2 * DPU_NR_PLACES];
};

static inline u32 agenda_slot(const struct dpu_agenda *agenda, u32 place, u64 round)
{
	return (round - agenda->base) * DPU_NR_PLACES + place;
}

static inline void agenda_set(struct dpu_agenda *agenda, u32 place, u32 slot)
{
	size_t node = DPU_NR_PLACES + place;

	agenda->tree[node] = slot;
#pragma GCC unroll 5
	for (int size = DPU_NR_PLACES; size > 1; size /= 2) {
		slot = min_t(u32, slot, agenda->tree[node ^ 1]);
		node /= 2;
		agenda->tree[node] = slot;
	}
}

/* Makes the thread's next instruction an event. */
static inline void agenda_add(struct dpu_agenda *agenda, const struct dpu_rounds *rounds, u8 thread)
{
	u32 place = rounds->place[thread];

	agenda_set(agenda, place, agenda_slot(agenda, place, rounds->due[thread]));
}

static inline void agenda_remove(struct dpu_agenda *agenda, const struct dpu_rounds *rounds,
				 u8 thread)
{
	agenda_set(agenda, rounds->place[thread], DPU_NO_EVENT);
}

/* Starts afresh, with every thread that has a place and is not in the mask @absent. */
static inline void agenda_fill(struct dpu_agenda *agenda, const struct dpu_rounds *rounds,
			       u32 absent)
{
	u32 *tree = agenda->tree, *leaves = tree + DPU_NR_PLACES, place;

	agenda->base = rounds->number;
	memset(leaves, 0xff, DPU_NR_PLACES * sizeof(*leaves));
	dpu_for_each_bit(place, rounds->taken) {
		u8 thread = rounds->order[place];

		if (!(absent & BIT(thread)))
			leaves[place] = agenda_slot(agenda, place, rounds->due[thread]);
	}
	for (size_t node = DPU_NR_PLACES - 1; node; node--)
		tree[node] = min_t(u32, tree[2 * node], tree[2 * node + 1]);
}

/* Of the first event. With none, it is further off than any run goes. */
static inline u64 agenda_round(const struct dpu_agenda *agenda)
{
	return agenda->base + agenda->tree[1] / DPU_NR_PLACES;
}

static inline u32 agenda_place(const struct dpu_agenda *agenda)
{
	return agenda->tree[1] % DPU_NR_PLACES;
}

#endif
