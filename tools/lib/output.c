// SPDX-License-Identifier: MIT
#include "tools/lib/output.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void output_end_on_closed_pipe(void)
{
	sigset_t signals;

	signal(SIGPIPE, SIG_DFL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGPIPE);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

/* What the tools open themselves is closed on exec. */
static bool is_inherited_output(int fd, const struct stat *file)
{
	struct stat status;

	return !fstat(fd, &status) && status.st_dev == file->st_dev &&
	       status.st_ino == file->st_ino && !(fcntl(fd, F_GETFD) & FD_CLOEXEC) &&
	       (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* Returns -1 if there is none for @path. */
static int inherited_descriptor(const char *path)
{
	const struct dirent *entry;
	struct stat file;
	DIR *descriptors = stat(path, &file) ? NULL : opendir("/proc/self/fd");
	int found = -1;

	if (!descriptors)
		return -1;
	while (found < 0 && (entry = readdir(descriptors)))
		if (*entry->d_name != '.' && is_inherited_output(atoi(entry->d_name), &file))
			found = atoi(entry->d_name);
	closedir(descriptors);
	return found;
}

/* Whether a new file of the same name and permissions would be as good as @old. */
static bool is_replaceable(const char *path, const struct statx *old)
{
	char directory[PATH_MAX];

	snprintf(directory, sizeof(directory), "%.*s.", (int)(basename(path) - path), path);
	return S_ISREG(old->stx_mode) && old->stx_nlink == 1 && old->stx_uid == geteuid() &&
	       old->stx_gid == getegid() && !(old->stx_attributes & STATX_ATTR_MOUNT_ROOT) &&
	       !access(path, W_OK) && !access(directory, W_OK);
}

bool output_open(struct output *output, const char *path)
{
	int fd = inherited_descriptor(path);
	struct statx old;
	bool exists = !statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, &old);

	*output = (struct output){ .path = path };
	/* The output may be where standard output goes, and comes after what was printed. */
	fflush(stdout);
	if (fd >= 0) {
		output->stream = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w");
	} else if (exists && !is_replaceable(path, &old)) {
		output->stream = fopen(path, "we");
	} else {
		snprintf(output->temporary, sizeof(output->temporary), "%s.%d", path, getpid());
		output->stream = fopen(output->temporary, "wxe");
		if (exists && output->stream)
			fchmod(fileno(output->stream), old.stx_mode & ACCESSPERMS);
	}
	if (!output->stream)
		warn("cannot write '%s'", path);
	return output->stream;
}

bool output_commit(struct output *output)
{
	bool failed = ferror(output->stream);

	failed |= fclose(output->stream);
	if (!failed && !(*output->temporary && rename(output->temporary, output->path)))
		return true;
	warn("cannot write '%s'", output->path);
	unlink(output->temporary);
	return false;
}

void output_discard(struct output *output)
{
	fclose(output->stream);
	unlink(output->temporary);
}

bool output_can_write(const char *path)
{
	struct output output;
	struct stat status;

	/* Opening would empty a file, and closing would tell a pipe's reader that all is over. */
	if (lstat(path, &status) || (!stat(path, &status) && S_ISDIR(status.st_mode))) {
		if (!output_open(&output, path))
			return false;
		output_discard(&output);
	} else if (inherited_descriptor(path) < 0 && access(path, W_OK) && errno != ENOENT) {
		warn("cannot write '%s'", path);
		return false;
	}
	return true;
}
