/* SPDX-License-Identifier: MIT */
/* A DPU's writes to a window. Zeros over zeros cost no memory, and little time. */
#ifndef DPU_MODEL_CORE_BLANK_H
#define DPU_MODEL_CORE_BLANK_H

#include "model/core/state.h"

void dpu_write_window(struct dpu_core *core, u32 address, const u8 *data, u32 size);
/* Call it after anything else may have written to the core's MRAM. */
void dpu_forget_blanks(struct dpu_core *core);

#endif
