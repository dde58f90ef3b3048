/* SPDX-License-Identifier: MIT */
/* The threads that share one rank's large copies with the thread that asks for them. */
#ifndef DPU_SHIM_TEAM_H
#define DPU_SHIM_TEAM_H

#include "libdpu-shim/transport/transport.h"

/* How many threads a copy of @size bytes for each of @dpus repays; 1, 2, 4 or 8. */
unsigned int dpu_team_size(struct dpu_transport *transport, u64 dpus, u32 size);

/* Calls @copy for each of @nr_parts, which dpu_team_size() gave, and returns when all are done. */
void dpu_team_run(struct dpu_transport *transport, unsigned int nr_parts,
		  void (*copy)(void *context, unsigned int part), void *context);

/* The lines of one part. Members m and m + 4 stay together while they can. */
u8 dpu_team_members(unsigned int part, unsigned int nr_parts);

/* @team may be NULL. */
void dpu_team_destroy(struct dpu_team *team);

#endif
