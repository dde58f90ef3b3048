/* SPDX-License-Identifier: MIT */
/* For programs that include this header: see dpu_vpd.h. */
#ifndef DPU_VPD_STRUCTURES_H
#define DPU_VPD_STRUCTURES_H

#include <stdint.h>

#endif
