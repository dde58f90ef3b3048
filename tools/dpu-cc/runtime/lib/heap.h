/* SPDX-License-Identifier: MIT */
#ifndef RUNTIME_HEAP_H
#define RUNTIME_HEAP_H

#include "types.h"

/* Whether buddy_init() has taken its arena since the last mem_reset(). */
extern bool __buddy_has_arena;

#endif
