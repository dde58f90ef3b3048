/* SPDX-License-Identifier: MIT */
/* A test checks with assert() on every tasklet, and ends with `return finish()`. */
#ifndef RUNTIME_TEST_H
#define RUNTIME_TEST_H

#include <assert.h>
#include <barrier.h>
#include <defs.h>
#include <stdint.h>
#include <stdio.h>

BARRIER_INIT(everyone, NR_TASKLETS);

static inline void meet(void)
{
	barrier_wait(&everyone);
}

/* A different length of time for each @seed, so that tasklets overtake each other. */
static inline void dawdle(uint32_t seed)
{
	for (volatile uint32_t left = (seed ^ seed >> 2 ^ seed << 1) % 8; left; left--)
		;
}

/* Loses counts unless the caller holds a lock. */
static inline void slowly_increment(volatile uint32_t *counter)
{
	uint32_t before = *counter;

	dawdle(before + me());
	*counter = before + 1;
}

/* Xorshift. @state must not be 0. */
static inline uint32_t next_random(uint32_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 17;
	*state ^= *state << 5;
	return *state;
}

/* A tasklet that never wakes up does not make a launch fail, but it keeps this line away. */
static inline int finish(void)
{
	meet();
	if (me() == NR_TASKLETS - 1)
		puts("passed");
	return 0;
}

#endif
