/* SPDX-License-Identifier: MIT */
/* What both sides of the FIFO test know. */
#ifndef RUNTIME_SQUARER_H
#define RUNTIME_SQUARER_H

#define DEPTH_LOG2 2

enum method {
	BY_HAND,
	EACH_TASKLET,
	ALL_TASKLETS,
};

#endif
