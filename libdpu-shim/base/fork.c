// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libdpu-shim/base/fork.h"

/* A debugger may stop a child before it has closed anything. */
#define CHILD_PATIENCE_MS 5000

struct descriptor {
	struct descriptor *next;
	int fd;
};

unsigned int dpu_generation;

static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;
/* A fork writes. Making a descriptor or a mapping reads, so several ranks can open at once. */
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;
static struct descriptor *descriptors;
/* The child closes this pipe after @descriptors. Until then it still owns the parent's ranks. */
static int handshake[2];

void dpu_lock_process(void)
{
	pthread_mutex_lock(&process_lock);
}

void dpu_unlock_process(void)
{
	pthread_mutex_unlock(&process_lock);
}

int dpu_open_uninherited(const char *path, int flags)
{
	struct descriptor *descriptor = malloc(sizeof(*descriptor));
	int fd;

	if (!descriptor)
		return -1;
	pthread_rwlock_rdlock(&fork_lock);
	fd = open(path, O_RDWR | O_CLOEXEC | flags);
	if (fd >= 0) {
		dpu_lock_process();
		*descriptor = (struct descriptor){ descriptors, fd };
		descriptors = descriptor;
		dpu_unlock_process();
	} else {
		free(descriptor);
	}
	pthread_rwlock_unlock(&fork_lock);
	return fd;
}

void dpu_close_uninherited(int fd)
{
	struct descriptor **link = &descriptors, *descriptor;

	pthread_rwlock_rdlock(&fork_lock);
	dpu_lock_process();
	while ((*link)->fd != fd)
		link = &(*link)->next;
	descriptor = *link;
	*link = descriptor->next;
	dpu_unlock_process();
	close(fd);
	pthread_rwlock_unlock(&fork_lock);
	free(descriptor);
}

void *dpu_map_uninherited(size_t size, int flags, int fd)
{
	void *memory;

	pthread_rwlock_rdlock(&fork_lock);
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);
	if (memory != MAP_FAILED)
		madvise(memory, size, MADV_DONTFORK);
	pthread_rwlock_unlock(&fork_lock);
	return memory == MAP_FAILED ? NULL : memory;
}

static void before_fork(void)
{
	pthread_rwlock_wrlock(&fork_lock);
	dpu_lock_process();
	if (!descriptors || pipe2(handshake, O_CLOEXEC))
		handshake[0] = -1;
}

static void in_parent(void)
{
	struct pollfd child = { .fd = handshake[0] };

	dpu_unlock_process();
	if (child.fd >= 0) {
		close(handshake[1]);
		TEMP_FAILURE_RETRY(poll(&child, 1, CHILD_PATIENCE_MS));
		close(child.fd);
	}
	pthread_rwlock_unlock(&fork_lock);
}

static void in_child(void)
{
	dpu_generation++;
	dpu_unlock_process();
	/* It knows its writer by thread id, which has changed. */
	pthread_rwlock_init(&fork_lock, NULL);
	while (descriptors)
		dpu_close_uninherited(descriptors->fd);
	if (handshake[0] >= 0) {
		close(handshake[0]);
		close(handshake[1]);
	}
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, in_parent, in_child);
}
