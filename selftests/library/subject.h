/* SPDX-License-Identifier: MIT */
/* Drives subject.s, and lets a test decide when a run or a callback ends. */
#ifndef DPU_SELFTESTS_LIBRARY_SUBJECT_H
#define DPU_SELFTESTS_LIBRARY_SUBJECT_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "selftests/library/fixture.h"

#define SUBJECT "selftests/library/subject"
#define ECHO_SIZE 256
#define BUFFER_SIZE (1U << 20)

#define ALL_WRAM ((struct dpu_symbol_t){ 0, 0x08000000 })
#define ALL_MRAM ((struct dpu_symbol_t){ 0x08000000, 0x78000000 })
#define ALL_IRAM ((struct dpu_symbol_t){ 0x80000000, 0x08000000 })

/* Written out, as the numbers are what programs see. */
#define TAGGED(job, code) ((dpu_error_t)(0x80000000 | (job) << 16 | (code)))

struct dpu_set_t take_loaded(u32 nr_dpus, const char *profile);

/* Starts a run that lasts until open_gate(), which goes past the queue. */
void launch_gated(struct dpu_set_t set);
void open_gate(struct dpu_set_t set);
/* A variable of one DPU, read past the queue. */
u32 peek(struct dpu_set_t dpu, const char *name);

/* Keeps a queue busy: blocker() posts @entered, waits for @release, and returns @result. */
struct blocker {
	sem_t entered;
	sem_t release;
	dpu_error_t result;
};

struct blocker *new_blocker(dpu_error_t result);
dpu_error_t blocker(struct dpu_set_t set, u32 index, void *arg);
/* Queues blocker() on one rank, and returns once it has been called. */
struct blocker *block_queue(struct dpu_set_t rank, dpu_error_t result);

/* A callback that adds 1 to the atomic_uint at @arg. */
dpu_error_t count_call(struct dpu_set_t set, u32 index, void *arg);

/* These give up after a minute, and return false. Any thread may use them. */
bool wait_for(sem_t *semaphore);
bool wait_for_count(atomic_uint *count, unsigned int value);
/* Gives something that must not happen the time to happen. */
void linger(void);

/* A call made by another thread. */
struct waiter {
	pthread_t thread;
	atomic_int tid;
	dpu_error_t (*call)(struct dpu_set_t set);
	struct dpu_set_t set;
	dpu_error_t result;
	atomic_uint returned;
};

/* Starts @call, and returns once it is asleep in the library. */
struct waiter *start_blocked(dpu_error_t (*call)(struct dpu_set_t), struct dpu_set_t set);
dpu_error_t finish(struct waiter *waiter);

/* Waits until a rank has failed with nobody waiting, and returns what it keeps. */
dpu_error_t kept_error(struct dpu_set_t set);

/* Moves @size bytes for each DPU, whose buffers lie end to end in @data. */
dpu_error_t push_all(struct dpu_set_t set, dpu_xfer_t direction, struct dpu_symbol_t symbol,
		     u32 offset, void *data, size_t size);
void *random_bytes(u64 *generator, size_t size);

#endif
