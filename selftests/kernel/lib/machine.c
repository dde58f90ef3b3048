// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/suspend_ioctls.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "selftests/kernel/lib/machine.h"

#define MAX_SETTINGS 16
#define SLABS "/sys/kernel/slab/"

struct changes {
	struct {
		char path[128];
		char value[64];
	} settings[MAX_SETTINGS];
	unsigned int nr_settings;
	bool fault, unbound, unplugged, reloaded;
};

static struct changes *changes;

/* How the machine was found. */
static char driver_path[PATH_MAX], device_path[PATH_MAX], module_arguments[128];

__attribute__((constructor)) static void survey_machine(void)
{
	int length;

	changes = mmap(NULL, sizeof(*changes), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	if (changes == MAP_FAILED)
		die("cannot map shared memory: %m");
	if (geteuid() != ROOT || !exists(RANK1) || !realpath(RANK0 "device", device_path) ||
	    !realpath(RANK0 "device/driver", driver_path))
		die("these tests need root in a guest with two ranks: use selftests/kernel/run");
	length = sprintf(module_arguments, "force=%.1s", read_text(PARAMETERS "force"));
	sprintf(module_arguments + length, " scrub=%.32s", read_text(PARAMETERS "scrub"));
}

s64 promised(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		die("%s is not set: use selftests/kernel/run", name);
	return strtoull(value, NULL, 0);
}

s64 counter(const char *name)
{
	return read_number(RANK0 "counters/%s", name);
}

bool state_is(const char *state)
{
	return !strcmp(read_text(RANK0 "state"), state);
}

s64 pages_ever_pinned(void)
{
	/* Each CPU holds back a part of the count until it is asked. */
	if (write_as(ROOT, "1", "/proc/sys/vm/stat_refresh"))
		die("cannot refresh /proc/vmstat");
	return read_field("/proc/vmstat", "nr_foll_pin_acquired ");
}

s64 pinned_pages(void)
{
	s64 acquired = pages_ever_pinned();

	return acquired - read_field("/proc/vmstat", "nr_foll_pin_released ");
}

/* Each entry is a line that starts with a count of objects, and then the stack that made them. */
static s64 count_allocations(const char *cache)
{
	s64 total = 0, objects = 0;
	char line[256], *end;
	FILE *file;
	int fd;

	/* KASAN holds on to freed objects until their cache is shrunk. */
	if (write_as(ROOT, "1", SLABS "%s/shrink", cache))
		die("cannot shrink %s", cache);
	fd = open_file(O_RDONLY, "/sys/kernel/debug/slab/%s/alloc_traces", cache);
	/* Before Linux 5.14 the list is here, and names only the direct caller. */
	if (fd < 0)
		fd = open_file(O_RDONLY, SLABS "%s/alloc_calls", cache);
	file = fdopen(fd, "r");
	if (!file)
		die("%s does not track allocations: boot with slub_debug=U", cache);
	while (fgets(line, sizeof(line), file)) {
		s64 number = strtoll(line, &end, 10);

		if (end != line && *end == ' ')
			objects = number;
		if (strstr(line, "[dpu]")) {
			total += objects;
			objects = 0;
		}
	}
	fclose(file);
	return total;
}

s64 driver_allocations(void)
{
	uid_t user = become(ROOT);
	s64 total = 0;
	glob_t caches;

	if (glob(SLABS "kmalloc-*", 0, NULL, &caches))
		die("no caches in " SLABS);
	for (size_t i = 0; i < caches.gl_pathc; i++)
		total += count_allocations(basename(caches.gl_pathv[i]));
	globfree(&caches);
	become(user);
	return total;
}

bool kernel_is_at_least(unsigned int major, unsigned int minor)
{
	struct utsname system;
	char version[32];

	uname(&system);
	snprintf(version, sizeof(version), "%u.%u", major, minor);
	return strverscmp(system.release, version) >= 0;
}

static void must_write(const char *path, const char *value)
{
	int err = write_as(ROOT, value, "%s", path);

	if (err)
		die("cannot write '%s' to %s: %s", value, path, strerror(-err));
}

void change_setting(const char *path, const char *value)
{
	uid_t user = become(ROOT);
	unsigned int i = 0;

	while (i < changes->nr_settings && strcmp(changes->settings[i].path, path))
		i++;
	if (i == MAX_SETTINGS)
		die("too many settings changed");
	if (i == changes->nr_settings) {
		snprintf(changes->settings[i].path, sizeof(changes->settings[i].path), "%s", path);
		snprintf(changes->settings[i].value, sizeof(changes->settings[i].value), "%s\n",
			 read_text("%s", path));
		changes->nr_settings++;
	}
	become(user);
	must_write(path, value);
}

static void run_as_root(const char *const command[])
{
	pid_t child = spawn();

	if (!child) {
		become(ROOT);
		if (!setuid(ROOT))
			execvp(command[0], (char *const *)command);
		die("cannot run %s: %m", command[0]);
	}
	if (reap(child))
		die("%s failed", command[0]);
}

static void ask_testbed(const char *request)
{
	run_as_root((const char *[]){ "testbed-fault", "0", request, NULL });
}

static void settle_nodes(void)
{
	run_as_root((const char *[]){ "testbed-settle", NULL });
}

void inject_fault(const char *fault)
{
	changes->fault = true;
	ask_testbed(fault);
}

void stall_dma(void)
{
	change_setting(PARAMETERS "timeout_ms", "600000");
	inject_fault("dma-hang");
}

void unbind_rank(void)
{
	changes->unbound = true;
	if (write_as(ROOT, basename(device_path), "%s/unbind", driver_path))
		die("cannot unbind %s", device_path);
}

int bind_rank(void)
{
	int err = write_as(ROOT, basename(device_path), "%s/bind", driver_path);

	if (!err)
		settle_nodes();
	return err;
}

void rebind_rank(void)
{
	unbind_rank();
	if (bind_rank())
		die("cannot bind %s again", device_path);
}

void unplug_rank(void)
{
	changes->unplugged = true;
	ask_testbed("unplug");
	if (!eventually(!exists("%s", device_path)))
		die("%s was not removed", device_path);
}

void plug_rank(void)
{
	ask_testbed("plug");
	changes->unplugged = false;
	changes->fault = false;
	if (!eventually(exists("/dev/dpu_rank0") && exists("/dev/dax_dpu0")))
		die("the rank did not come back");
	settle_nodes();
}

/* A snapshot runs the drivers' sleep callbacks, and needs no firmware, disk or wake-up event. */
void suspend_machine(void)
{
	uid_t user = become(ROOT);
	int fd = open_file(O_RDONLY, "/dev/snapshot"), in_suspend;
	int err = fd < 0 ? fd : call(fd, SNAPSHOT_FREEZE, NULL);

	err = err ?: call(fd, SNAPSHOT_CREATE_IMAGE, &in_suspend);
	if (err)
		die("cannot take a snapshot of the machine: %s", strerror(-err));
	close(fd);
	become(user);
}

int unload_module(void)
{
	uid_t user = become(ROOT);
	int err = syscall(SYS_delete_module, "dpu", O_NONBLOCK) ? -errno : 0;

	become(user);
	changes->reloaded |= !err;
	return err;
}

int load_module(const char *arguments)
{
	uid_t user = become(ROOT);
	int fd = open_file(O_RDONLY, "/dpu.ko"), err;
	char all[256];

	snprintf(all, sizeof(all), "%s %s", module_arguments, arguments ?: "");
	err = syscall(SYS_finit_module, fd, all, 0) ? -errno : 0;
	close(fd);
	become(user);
	settle_nodes();
	return err;
}

void machine_restore(void)
{
	/* A file may have gone with its rank or its module, and comes back with its default. */
	while (changes->nr_settings) {
		unsigned int i = --changes->nr_settings;

		if (exists("%s", changes->settings[i].path))
			must_write(changes->settings[i].path, changes->settings[i].value);
	}
	if (changes->unplugged)
		plug_rank();
	if (changes->fault)
		inject_fault("none");
	if (changes->reloaded) {
		unload_module();
		if (load_module(NULL))
			die("cannot load the module again");
	}
	/* A rank that was bound during a fault keeps the defects that its probe found. */
	if (changes->unbound && changes->fault && exists(RANK0))
		unbind_rank();
	if (changes->unbound && !exists(RANK0) && bind_rank())
		die("cannot bind %s again", device_path);
	memset(changes, 0, sizeof(*changes));
}
