/* SPDX-License-Identifier: MIT */
/* The ranks and DPUs behind a set. */
#ifndef DPU_MANAGEMENT_H
#define DPU_MANAGEMENT_H

#include <stdbool.h>
#include <stdint.h>

#include <dpu_description.h>
#include <dpu_error.h>
#include <dpu_macro_utils.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NULL unless @set is a single DPU, or exactly one rank. */
struct dpu_t *dpu_from_set(struct dpu_set_t set);
struct dpu_rank_t *dpu_rank_from_set(struct dpu_set_t set);

/* The other way. A set of one rank keeps the pointer @rank, which must outlive it. */
struct dpu_set_t dpu_set_from_dpu(struct dpu_t *dpu);
struct dpu_set_t dpu_set_from_rank(struct dpu_rank_t **rank);

/* The DPU at a position, enabled or not. NULL if there is no such position. */
struct dpu_t *dpu_get(struct dpu_rank_t *rank, dpu_slice_id_t ci, dpu_member_id_t member);
struct dpu_rank_t *dpu_get_rank(struct dpu_t *dpu);
dpu_slice_id_t dpu_get_slice_id(struct dpu_t *dpu);
dpu_member_id_t dpu_get_member_id(struct dpu_t *dpu);

/* False for a DPU that is dead, masked by the profile, or more than dpu_alloc() was asked for. */
bool dpu_is_enabled(struct dpu_t *dpu);

/* The id of a DPU is rank id << 16 | CI << 8 | member. dpu_target_macros.h splits a rank id. */
dpu_id_t dpu_get_id(struct dpu_t *dpu);
dpu_id_t dpu_get_rank_id(struct dpu_rank_t *rank);

/* Negative when the rank is on no particular node. */
int dpu_get_rank_numa_node(struct dpu_rank_t *rank);

/* Borrowed from the rank. To keep it longer, use dpu_acquire_description(). */
dpu_description_t dpu_get_description(struct dpu_rank_t *rank);

/* Describes the ranks that @profile would give. Drop the result with dpu_free_description(). */
dpu_error_t dpu_get_profile_description(const char *profile, dpu_description_t *description);

/* Takes one rank, without resetting it, and gives it back. */
dpu_error_t dpu_get_rank_of_type(const char *profile, struct dpu_rank_t **rank);
dpu_error_t dpu_free_rank(struct dpu_rank_t *rank);

/*
 * Keeps other threads off a rank across several low-level calls. The lock is recursive.
 * dpu_trylock_rank() returns 0 when it has taken it.
 */
void dpu_lock_rank(struct dpu_rank_t *rank);
int dpu_trylock_rank(struct dpu_rank_t *rank);
void dpu_unlock_rank(struct dpu_rank_t *rank);

/* STRUCT_DPU_FOREACH(rank, dpu[, index]) is DPU_FOREACH() for pointers. */
#define STRUCT_DPU_FOREACH(rank, ...) _DPU_LOOP(dpu_iterator, rank, __VA_ARGS__)

struct dpu_iterator_t {
	struct dpu_rank_t *rank;
	uint32_t count, next_idx;
	bool has_next;
	struct dpu_t *next;
};

struct dpu_iterator_t dpu_iterator_from(struct dpu_rank_t *rank);
void dpu_iterator_next(struct dpu_iterator_t *it);

#ifdef __cplusplus
}
#endif

#endif
