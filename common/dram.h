/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef DPU_COMMON_DRAM_H
#define DPU_COMMON_DRAM_H

#include "common/control.h"

/* Queues the part of a reset that makes MRAM work: DMA timing, wiring, waveforms and refresh. */
void dpu_dram_configure(struct dpu_link *link, const struct dpu_clock *clock);

#endif
