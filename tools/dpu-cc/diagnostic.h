/* SPDX-License-Identifier: MIT */
/* Messages about the program being compiled, in the form that editors know from clang. */
#ifndef DPU_CC_DIAGNOSTIC_H
#define DPU_CC_DIAGNOSTIC_H

#include <glib.h>

#include "common/types.h"

/* @file is interned, so its address identifies it. It is NULL where the place is unknown. */
struct location {
	const char *file;
	unsigned int line;
};

#define NOWHERE ((struct location){})

/* Ends the process. Nothing needs undoing, because outputs are written last. */
G_NORETURN G_GNUC_PRINTF(2, 3) void fail_at(struct location where, const char *format, ...);
G_GNUC_PRINTF(2, 3) void warn_at(struct location where, const char *format, ...);

#define fail(...) fail_at(NOWHERE, __VA_ARGS__)

#endif
