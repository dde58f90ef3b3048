/* SPDX-License-Identifier: MIT */
/* More facts about the chip. */
#ifndef __DPU_DPUCONST_H
#define __DPU_DPUCONST_H

#include <dpu_characteristics.h>

#define __DPU_MRAM_SIZE_LOG2 26
#define __DPU_NUMBER_OF_THREADS DPU_NR_THREADS

#endif
