/* SPDX-License-Identifier: MIT */
/* A meeting of two tasklets: whichever comes first sleeps until the other does. */
#ifndef __DPU_HANDSHAKE_H
#define __DPU_HANDSHAKE_H

#include <sysdef.h>

/*
 * Meets the next handshake_notify() of tasklet @__notifier, and returns 0. If another tasklet is
 * waiting for that one already, returns EALREADY at once, and sets errno to it.
 */
int handshake_wait_for(sysname_t __notifier);

/* Meets the tasklet that waits for the caller. */
void handshake_notify(void);

#endif
