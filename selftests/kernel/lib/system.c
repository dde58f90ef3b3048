// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "selftests/kernel/lib/system.h"

#define format_into(text, format)                                 \
	do {                                                      \
		va_list arguments;                                \
		va_start(arguments, format);                      \
		vsnprintf(text, sizeof(text), format, arguments); \
		va_end(arguments);                                \
	} while (0)

void die(const char *format, ...)
{
	char message[PATH_MAX];

	format_into(message, format);
	fprintf(stderr, "# %s\n", message);
	_exit(EXIT_FAILURE);
}

void log_in(void)
{
	struct stat node;

	if (stat("/dev/dpu_rank0", &node) || setgroups(1, &node.st_gid) ||
	    setresgid(ALICE, ALICE, ALICE) || setresuid(ALICE, ALICE, ROOT))
		die("cannot become an ordinary user of /dev/dpu_rank0: %m");
}

/* The C library's wrapper would interrupt every thread, and change them all. */
uid_t become(uid_t user)
{
	uid_t previous = geteuid();

	if (syscall(SYS_setresuid, -1, ROOT, -1) || syscall(SYS_setresuid, -1, user, -1))
		die("cannot act as user %u: %m", user);
	return previous;
}

int open_file(int flags, const char *path_format, ...)
{
	char path[PATH_MAX];
	int fd;

	format_into(path, path_format);
	fd = open(path, flags | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

const char *read_text(const char *path_format, ...)
{
	static __thread char text[1 << 16];
	char path[PATH_MAX];
	size_t length = 0;
	ssize_t got;
	int fd;

	format_into(path, path_format);
	fd = open_file(O_RDONLY, "%s", path);
	if (fd < 0)
		die("cannot open %s: %m", path);
	while ((got = read(fd, text + length, sizeof(text) - 1 - length)) > 0)
		length += got;
	if (got < 0)
		die("cannot read %s: %m", path);
	close(fd);
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return text;
}

s64 read_number(const char *path_format, ...)
{
	char path[PATH_MAX], *end;
	const char *text;
	s64 number;

	format_into(path, path_format);
	text = read_text("%s", path);
	number = strtoull(text, &end, 0);
	if (end == text || *end)
		die("%s holds '%s', which is not a number", path, text);
	return number;
}

s64 read_field(const char *path, const char *key)
{
	const char *text = read_text("%s", path);

	for (const char *at = text; (at = strstr(at, key)); at++)
		if (at == text || at[-1] == '\n')
			return strtoll(at + strlen(key), NULL, 10);
	die("%s has no %s", path, key);
}

int write_as(uid_t user, const char *text, const char *path_format, ...)
{
	uid_t previous = become(user);
	char path[PATH_MAX];
	int fd, err;

	format_into(path, path_format);
	fd = open_file(O_WRONLY | O_TRUNC, "%s", path);
	err = fd;
	if (fd >= 0) {
		err = write(fd, text, strlen(text)) < 0 ? -errno : 0;
		close(fd);
	}
	become(previous);
	return err;
}

bool exists(const char *path_format, ...)
{
	char path[PATH_MAX];

	format_into(path, path_format);
	return !faccessat(AT_FDCWD, path, F_OK, AT_EACCESS);
}

int call(int fd, unsigned long request, const void *argument)
{
	int result = ioctl(fd, request, argument);

	return result < 0 ? -errno : result;
}

void *allocate(size_t size)
{
	size_t rounded = DIV_ROUND_UP(size, PAGE) * PAGE;
	u8 *pages = mmap(NULL, rounded + PAGE, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (pages == MAP_FAILED || mprotect(pages + rounded, PAGE, PROT_NONE))
		die("cannot map %zu bytes: %m", size);
	return pages;
}

void *allocate_pattern(size_t size, u64 seed)
{
	u64 *words = allocate(size);

	for (size_t i = 0; i < DIV_ROUND_UP(size, sizeof(*words)); i++) {
		seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
		words[i] = seed ^ seed >> 32;
	}
	return words;
}

bool is_filled(const void *data, size_t size, u8 byte)
{
	const u8 *bytes = data;

	return !size || (bytes[0] == byte && !memcmp(bytes, bytes + 1, size - 1));
}

static __thread void *recovery;

static void recover(int number)
{
	if (recovery)
		siglongjmp(recovery, number);
	/* Not our access: it faults again, and ends the test. */
	signal(number, SIG_DFL);
}

static int try_access(const void *address, bool store)
{
	sigjmp_buf here;
	int number;

	signal(SIGBUS, recover);
	signal(SIGSEGV, recover);
	number = sigsetjmp(here, true);
	if (!number) {
		recovery = here;
		if (store)
			asm volatile("movb $0, (%0)" : : "r"(address) : "memory");
		else
			asm volatile("cmpb $0, (%0)" : : "r"(address) : "memory", "cc");
	}
	recovery = NULL;
	return number;
}

int try_load(const void *address)
{
	return try_access(address, false);
}

int try_store(void *address)
{
	return try_access(address, true);
}

u64 random_below(unsigned short state[3], u64 limit)
{
	u64 high = (u32)jrand48(state);

	return (high << 32 | (u32)jrand48(state)) % limit;
}

u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

pid_t spawn(void)
{
	pid_t child = fork();

	if (child < 0)
		die("cannot fork: %m");
	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

int reap(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child)
		die("cannot wait for process %d: %m", child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int kill_and_reap(pid_t child)
{
	kill(child, SIGKILL);
	return reap(child);
}

int in_container(int namespaces, int (*function)(void))
{
	pid_t child = spawn();
	uid_t user;

	if (child)
		return -reap(child);
	user = become(ROOT);
	if (unshare(namespaces & ~CLONE_NEWUSER))
		die("cannot make namespaces: %m");
	become(user);
	if (unshare(namespaces & CLONE_NEWUSER))
		die("cannot make a user namespace: %m");
	/* Only children enter a new PID namespace. */
	child = spawn();
	_exit(child ? reap(child) : -function());
}
