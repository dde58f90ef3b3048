/* SPDX-License-Identifier: GPL-2.0 */
/* An ioctl in a thread of its own, for things to happen to while it is in the kernel. */
#ifndef SELFTESTS_KERNEL_BACKGROUND_H
#define SELFTESTS_KERNEL_BACKGROUND_H

#include <pthread.h>
#include <stdatomic.h>

#include "selftests/kernel/lib/system.h"

/**
 * struct background - set the first four members
 * @fd: for the ioctl
 * @request: its number
 * @argument: its argument
 * @repeat: call it until it fails
 * @thread: the thread
 * @tid: the kernel's name for it
 * @calls: how many calls have returned
 * @result: of the last
 */
struct background {
	int fd;
	unsigned long request;
	void *argument;
	bool repeat;

	pthread_t thread;
	atomic_int tid;
	atomic_uint calls;
	int result;
};

void background_start(struct background *job);
/* Waits for the thread, and returns the last result. */
int background_finish(struct background *job);

/* Whether a thread or a process is asleep in system call @number. */
bool sleeps_in(pid_t tid, long number);

#endif
