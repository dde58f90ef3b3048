/* SPDX-License-Identifier: MIT */
#ifndef DPU_SHIM_SIMULATOR_H
#define DPU_SHIM_SIMULATOR_H

#include "libdpu-shim/transport/transport.h"
#include "model/pages.h"

/* What a simulated rank maps, unless it has the layout of a window. */
struct dpu_flat_memory {
	u8 mrams[DPU_NR_DPUS][DPU_MRAM_SIZE];
	struct dpu_pages pages[DPU_NR_DPUS];
};

static inline struct dpu_pages *dpu_flat_pages(const struct dpu_transport *transport)
{
	return ((struct dpu_flat_memory *)transport->window.base)->pages;
}

/*
 * Data paths over the simulator's memory, which is at &dpu_transport.window.base in either layout.
 * They give -EBUSY, and move nothing, unless the host has the MRAM of every DPU concerned.
 */
extern const struct dpu_data_path dpu_flat_data, dpu_simulated_window_data;

#endif
