/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Users, files, memory and processes. A call whose failure a test may want to see returns a
 * negative errno; the others end the test with a message.
 */
#ifndef SELFTESTS_KERNEL_SYSTEM_H
#define SELFTESTS_KERNEL_SYSTEM_H

#include <sched.h>
#include <sys/types.h>
#include <unistd.h>

#include "common/types.h"

#define PAGE 4096UL
#define MIB (1UL << 20)
/* Page 0 is never mapped. */
#define BAD_POINTER ((void *)16)

#define ROOT 0
#define ALICE 1000
#define BOB 1001

/* Only a failing test waits this long, so it allows for a loaded host and for KASAN. */
#define PATIENCE_MS 60000

#define PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

PRINTF(1) _Noreturn void die(const char *format, ...);

/* Leaves root for ALICE, in the group that may open ranks, but keeps the way back. */
void log_in(void);
/* Changes the effective user of the calling thread alone, and returns the previous one. */
uid_t become(uid_t user);

/* The text has no final newline, and lasts until the thread's next call. */
PRINTF(1) const char *read_text(const char *path_format, ...);
PRINTF(1) s64 read_number(const char *path_format, ...);
/* The number after @key, on the first line of the file that starts with it. */
s64 read_field(const char *path, const char *key);
PRINTF(3) int write_as(uid_t user, const char *text, const char *path_format, ...);
PRINTF(1) bool exists(const char *path_format, ...);
PRINTF(2) int open_file(int flags, const char *path_format, ...);
int call(int fd, unsigned long request, const void *argument);

/* Zeroed pages, followed by one that cannot be accessed. They last as long as the test. */
void *allocate(size_t size);
/* The same, filled with bytes that depend on @seed and on their place. */
void *allocate_pattern(size_t size, u64 seed);
bool is_filled(const void *data, size_t size, u8 byte);
/* Returns the signal that a load, or a store of zero, raises; or 0. */
int try_load(const void *address);
int try_store(void *address);

static inline u64 to_u64(const void *pointer)
{
	return (uintptr_t)pointer;
}

/* @state is any three numbers to begin with. */
u64 random_below(unsigned short state[3], u64 limit);

u64 now_ms(void);

/* Polls until @condition holds, and gives false if it never does. */
#define eventually(condition)                                          \
	({                                                             \
		u64 deadline_ = now_ms() + PATIENCE_MS;                \
		bool held_;                                            \
		while (!(held_ = (condition)) && now_ms() < deadline_) \
			usleep(2000);                                  \
		held_;                                                 \
	})

/* fork() that cannot fail, and whose child does not outlive its parent. */
pid_t spawn(void);
/* Waits for @child, and returns its exit status, or the negated signal that ended it. */
int reap(pid_t child);
int kill_and_reap(pid_t child);
/* Returns what @function does, 0 or a negative errno, for this user in new @namespaces. */
int in_container(int namespaces, int (*function)(void));

#endif
