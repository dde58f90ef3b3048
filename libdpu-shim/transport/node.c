// SPDX-License-Identifier: MIT
/*
 * Device nodes. A node is known by its device number, never by its name: a container may give a
 * rank any name, and the name of the vendor's dax node may belong to real persistent memory.
 */
#include <dirent.h>
#include <sys/stat.h>

#include "libdpu-shim/base/fork.h"
#include "libdpu-shim/transport/hardware.h"

bool dpu_is_node(const char *path, dev_t device)
{
	struct stat node;

	return !stat(path, &node) && S_ISCHR(node.st_mode) && node.st_rdev == device;
}

static bool try_name(const char *name, dev_t device, char path[DPU_NODE_PATH_SIZE])
{
	return snprintf(path, DPU_NODE_PATH_SIZE, "/dev/%s", name) < DPU_NODE_PATH_SIZE &&
	       dpu_is_node(path, device);
}

bool dpu_find_node(dev_t device, const char *usual_name, char path[DPU_NODE_PATH_SIZE])
{
	bool found = try_name(usual_name, device, path);
	DIR *directory = found ? NULL : opendir("/dev");

	for (struct dirent *entry; directory && !found && (entry = readdir(directory));)
		found = try_name(entry->d_name, device, path);
	if (directory)
		closedir(directory);
	if (!found)
		*path = '\0';
	return found;
}

int dpu_open_node(const char *path, dev_t device, int flags)
{
	int fd = dpu_open_uninherited(path, flags);
	struct stat node;

	/* The name may have passed to another device since it was looked up. */
	if (fd < 0 || (!fstat(fd, &node) && S_ISCHR(node.st_mode) && node.st_rdev == device))
		return fd;
	dpu_close_uninherited(fd);
	errno = ENOENT;
	return -1;
}
