/* SPDX-License-Identifier: MIT */
/*
 * For programs that include this header. The library has no call that reads or rewrites the vital
 * product data in a DIMM's flash. dpu_is_enabled() tells which DPUs work.
 */
#ifndef DPU_VPD_H
#define DPU_VPD_H

#include <dpu_vpd_structures.h>

#endif
