/* SPDX-License-Identifier: MIT */
#ifndef DPU_MODEL_CORE_FAST_H
#define DPU_MODEL_CORE_FAST_H

#include "model/core/state.h"

/*
 * Takes a core that can run through at most @nr_rounds, and leaves it as the exact schedule would
 * have it at some point on the way. Returns false if the program gains nothing from that just now,
 * or if there is no memory for it.
 */
bool dpu_run_fast(struct dpu_core *core, u32 nr_rounds);

#endif
