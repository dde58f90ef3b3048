/* SPDX-License-Identifier: MIT */
/* Reaching MRAM through pointers needs no set-up: __mram_ptr is all that it takes. */
#ifndef __DPU_SOFT_CACHE_H
#define __DPU_SOFT_CACHE_H

#include <attributes.h>

#endif
