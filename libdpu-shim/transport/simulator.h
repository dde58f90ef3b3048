/* SPDX-License-Identifier: MIT */
#ifndef DPU_SHIM_SIMULATOR_H
#define DPU_SHIM_SIMULATOR_H

#include "libdpu-shim/transport/transport.h"

/*
 * Data paths over the simulator's memory, which is at &dpu_transport.window.base in either layout.
 * They give -EBUSY, and move nothing, unless the host has the MRAM of every DPU concerned.
 */
extern const struct dpu_data_path dpu_flat_data, dpu_simulated_window_data;

#endif
