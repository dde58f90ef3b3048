/* SPDX-License-Identifier: MIT */
/* For programs that include this header. To load an executable, use dpu_load() from dpu.h. */
#ifndef DPU_LOADER_H
#define DPU_LOADER_H

#include <dpu_elf.h>
#include <dpu_error.h>
#include <dpu_types.h>

#endif
