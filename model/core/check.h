/* SPDX-License-Identifier: MIT */
/* The checks for silent bugs. docs/simulator.md gives their rules. */
#ifndef DPU_MODEL_CORE_CHECK_H
#define DPU_MODEL_CORE_CHECK_H

#include "model/core/state.h"

/* Returns NULL when out of memory. */
struct dpu_checker *dpu_checker_create(void);
void dpu_checker_destroy(struct dpu_checker *checker);

void dpu_check_wram_written(struct dpu_checker *checker, u32 address, u32 size);
/* The host is about to set a run bit. */
void dpu_check_host_acted(struct dpu_core *core);

/* As dpu_execute(), for a core that has a checker. */
enum dpu_outcome dpu_execute_checked(struct dpu_core *core, struct dpu_thread *thread,
				     const struct dpu_instruction *insn);

#endif
