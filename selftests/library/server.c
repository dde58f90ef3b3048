// SPDX-License-Identifier: MIT
/* This file defines open(), which the fortified header would define too. */
#undef _FORTIFY_SOURCE

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

#include "selftests/library/server.h"

#define TEXT_SIZE (1 << 16)

void (*before_open)(const char *path);

static int watcher = -1;
static int node_watches[FIXTURE_NR_RANKS], data_watches[FIXTURE_NR_RANKS];

const char *read_text(const char *path)
{
	char *text = take_memory(TEXT_SIZE);
	FILE *file = fopen(path, "r");

	assert_non_null(file);
	assert_true(fread(text, 1, TEXT_SIZE - 1, file) > 0);
	fclose(file);
	return text;
}

u64 read_number(const char *path)
{
	return strtoull(read_text(path), NULL, 0);
}

void write_text(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

int restore_server(void **state)
{
	assert_int_equal(seteuid(0), 0);
	assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }), 0);
	before_open = NULL;
	if (watcher >= 0)
		close(watcher);
	watcher = -1;
	/* Only the guest's own /dev has this. */
	if (access("/dev/null", F_OK))
		assert_int_equal(umount2("/dev", MNT_DETACH), 0);
	umount(CLASS "dpu_rank2/ci_mask");

	write_text(SYSFS "allowed_modes", "perf safe hybrid");
	write_text(SYSFS "in_service", "1");
	write_text(PARAMETERS "max_blocks", "1048576");
	write_text(PARAMETERS "max_ranks_per_user", "0");
	return fixture_teardown(state);
}

static int watch(const char *path)
{
	/* The closes keep two opens of one file from being merged into one event. */
	int number = inotify_add_watch(watcher, path, IN_OPEN | IN_CLOSE);

	assert_true(number >= 0);
	return number;
}

void watch_opens(void)
{
	char path[64];

	watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	for (int rank = 0; rank < FIXTURE_NR_RANKS; rank++) {
		snprintf(path, sizeof(path), "/dev/dpu_rank%d", rank);
		node_watches[rank] = watch(path);
		snprintf(path, sizeof(path), CLASS "dpu_rank%d/dimm_vpd", rank);
		data_watches[rank] = watch(path);
	}
}

const char *opened(void)
{
	char *list = take_memory(TEXT_SIZE), *end = list;
	struct inotify_event event;

	while (read(watcher, &event, sizeof(event)) > 0) {
		for (int rank = 0; event.mask & IN_OPEN && rank < FIXTURE_NR_RANKS; rank++) {
			if (event.wd == node_watches[rank] || event.wd == data_watches[rank])
				end += sprintf(end, "%s%d",
					       event.wd == data_watches[rank] ? "v" : "", rank);
		}
	}
	return list;
}

/* The library calls one of these two, and creates no file with them. */
int __open_2(const char *path, int flags);

int __open_2(const char *path, int flags)
{
	if (before_open && strstr(path, "/dev/dpu_rank") == path)
		before_open(path);
	return openat(AT_FDCWD, path, flags, 0);
}

int open(const char *path, int flags, ...)
{
	return __open_2(path, flags);
}
