// SPDX-License-Identifier: MIT
/* Finds ranks in sysfs, and reads what it says of each. */
#include <fcntl.h>
#include <glob.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "common/mcu.h"
#include "libdpu-shim/transport/hardware.h"
#include "uapi/dpu_vendor.h"

#define RANK_DIRECTORY DPU_CLASS_DIRECTORY "/" DPU_RANK_CLASS
#define MODULE_DIRECTORY "/sys/module/dpu"
#define UNKNOWN_CHANNEL 255

/* Returns the length read, or -1. */
static ssize_t read_file(int directory, const char *name, void *data, size_t size)
{
	int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	if (fd < 0)
		return -1;
	length = read(fd, data, size);
	close(fd);
	return length;
}

static bool read_line(int directory, const char *name, char *text, size_t size)
{
	ssize_t length = read_file(directory, name, text, size - 1);

	text[max_t(ssize_t, length, 0)] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return length > 0;
}

/* The vendor's driver has only some of our files. */
static u64 read_number(int directory, const char *name, u64 otherwise)
{
	char text[32];

	return read_line(directory, name, text, sizeof(text)) ? strtoull(text, NULL, 0) : otherwise;
}

bool dpu_vendor_version_known(char version[32])
{
	read_line(AT_FDCWD, MODULE_DIRECTORY "/version", version, 32);
	return !strncmp(version, "7.", 2) && strtoul(version + 2, NULL, 10) >= 1;
}

static dev_t read_device_number(int directory)
{
	unsigned int major, minor;
	char text[32];

	read_line(directory, "dev", text, sizeof(text));
	return sscanf(text, "%u:%u", &major, &minor) == 2 ? makedev(major, minor) : 0;
}

/* Opens the directory of the dax device that has the same parent as a rank, or returns -1. */
static int find_dax(unsigned int number, char name[DPU_NODE_PATH_SIZE])
{
	char pattern[DPU_NODE_PATH_SIZE];
	int directory = -1;
	glob_t found;

	snprintf(pattern, sizeof(pattern), RANK_DIRECTORY "%u/device/dpu_dax/*", number);
	if (!glob(pattern, 0, NULL, &found)) {
		snprintf(name, DPU_NODE_PATH_SIZE, "%s", basename(found.gl_pathv[0]));
		directory = open(found.gl_pathv[0], O_PATH | O_DIRECTORY | O_CLOEXEC);
	}
	globfree(&found);
	return directory;
}

int dpu_open_dax(unsigned int number)
{
	char name[DPU_NODE_PATH_SIZE], path[DPU_NODE_PATH_SIZE];
	int directory = find_dax(number, name);

	if (directory >= 0) {
		dev_t device = read_device_number(directory);

		close(directory);
		if (dpu_find_node(device, name, path))
			return dpu_open_node(path, device, 0);
	}
	errno = ENOENT;
	return -1;
}

int dpu_read_dead_dpus(unsigned int number, u64 *dead_dpus)
{
	char path[DPU_NODE_PATH_SIZE];
	u8 vpd[DPU_VPD_MAX_SIZE];
	int directory, status = -EINVAL;
	ssize_t size;

	snprintf(path, sizeof(path), RANK_DIRECTORY "%u", number);
	directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (directory < 0)
		return -errno;
	size = read_file(directory, "dimm_vpd", vpd, sizeof(vpd));
	if (size > 0)
		status = dpu_vpd_unusable(vpd, size, read_number(directory, "rank_index", U32_MAX),
					  dead_dpus);
	close(directory);
	return status;
}

/* Through the files that the vendor's driver has. It gives the node with the dax device. */
static void read_vendor_files(int directory, struct dpu_site *site)
{
	char name[DPU_NODE_PATH_SIZE];
	int dax = find_dax(site->rank.number, name);

	site->vendor_abi = true;
	site->rank.dead_dpus_unknown = true;
	site->rank.numa_node = read_number(dax, "numa_node", -1);
	if (dax >= 0)
		close(dax);
	if (read_number(directory, "is_owned", 0))
		site->rank.state = DPU_SHIM_STATE_OWNED;
}

static void read_own_files(int directory, const char *state, struct dpu_site *site)
{
	struct dpu_shim_rank *rank = &site->rank;

	rank->numa_node = read_number(directory, "numa_node", -1);
	rank->dead_dpus = read_number(directory, "disabled_dpus", 0);
	read_line(directory, "reason", rank->reason, sizeof(rank->reason));
	site->opens_slowly = true;
	site->max_blocks = read_number(directory, "limits/max_blocks", 0);
	site->max_pinned_bytes = read_number(directory, "limits/max_pinned_bytes", 0);
	if (strcmp(state, "free")) {
		rank->state = strcmp(state, "offline") ? DPU_SHIM_STATE_OWNED :
							 DPU_SHIM_STATE_OFFLINE;
		rank->owner_pid = (pid_t)read_number(directory, "owner_pid", 0) ?: -1;
		rank->owner_uid = read_number(directory, "owner_uid", -1);
	}
}

static u32 modes_of(u64 capabilities)
{
	return (capabilities & DPU_VENDOR_CAP_PERF ? BIT(DPU_SHIM_MODE_PERF) : 0) |
	       (capabilities & DPU_VENDOR_CAP_SAFE ? BIT(DPU_SHIM_MODE_SAFE) : 0) |
	       (capabilities & DPU_VENDOR_CAP_HYBRID_MRAM ? BIT(DPU_SHIM_MODE_HYBRID) : 0);
}

static void find_node(int directory, const char *name, const struct dpu_profile *profile,
		      struct dpu_site *site)
{
	struct dpu_shim_rank *rank = &site->rank;

	site->device = read_device_number(directory);
	site->named = dpu_is_node(profile->rank_path, site->device);
	if (!dpu_find_node(site->device, name, rank->path) && site->named &&
	    strlen(profile->rank_path) < sizeof(rank->path))
		strcpy(rank->path, profile->rank_path);
	dpu_check_access(rank, site->named ? profile->rank_path : rank->path);
}

static void read_site(int directory, const struct dpu_profile *profile, struct dpu_site *site)
{
	struct dpu_shim_rank *rank = &site->rank;
	u64 channel = read_number(directory, "channel_id", UNKNOWN_CHANNEL);
	const struct dpu_chip *chip;
	char state[32];

	site->cis = read_number(directory, "ci_mask", DPU_ALL_CIS);
	rank->size = sizeof(*rank);
	rank->backend = HW;
	rank->chip_id = read_number(directory, "dpu_chip_id", U32_MAX);
	rank->fck_mhz = read_number(directory, "fck_frequency", 0);
	rank->clock_divider = read_number(directory, "clock_division", 0);
	rank->channel = channel == UNKNOWN_CHANNEL ? -1 : (int)channel;
	rank->modes = modes_of(read_number(directory, "capabilities", 0));
	rank->mode = read_number(directory, "mode", DPU_SHIM_MODE_NONE);
	rank->owner_pid = -1;
	rank->owner_uid = -1;

	if (!profile->vendor_abi && read_line(directory, "state", state, sizeof(state)))
		read_own_files(directory, state, site);
	else
		read_vendor_files(directory, site);
	/* If a free rank has a mode, root has chosen it for the next owner. */
	site->modes = rank->mode && rank->state == DPU_SHIM_STATE_FREE ? BIT(rank->mode) :
									 rank->modes;
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		if (!(site->cis & BIT(ci)))
			rank->dead_dpus |= (u64)DPU_ALL_MEMBERS << dpu_number(ci, 0);
	}

	chip = dpu_chip_from_id(rank->chip_id);
	if (chip)
		snprintf(rank->chip, sizeof(rank->chip), "%s", chip->name);
}

/* Returns false for a rank that has gone since the scan. */
static bool read_path(const char *path, const struct dpu_profile *profile, struct dpu_site *site)
{
	int directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	bool found = directory >= 0 &&
		     sscanf(basename(path), DPU_RANK_CLASS "%u", &site->rank.number) == 1;

	if (found) {
		read_site(directory, profile, site);
		find_node(directory, basename(path), profile, site);
		dpu_foresee_refusal(site, profile);
	}
	if (directory >= 0)
		close(directory);
	return found;
}

static bool may_pass_limits(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(CAP_SYS_RESOURCE)].effective & CAP_TO_MASK(CAP_SYS_RESOURCE);
}

/* A forecast, so that a request past the limit opens nothing. The driver has the last word. */
static void read_quota(struct dpu_site *sites, u32 count)
{
	u32 limit = read_number(AT_FDCWD, MODULE_DIRECTORY "/parameters/max_ranks_per_user", 0);
	bool applies = limit && !may_pass_limits();
	u32 nr_held = 0;

	for (u32 i = 0; i < count; i++)
		nr_held += sites[i].rank.owner_uid == (s32)geteuid();
	for (u32 i = 0; i < count; i++) {
		sites[i].quota_applies = applies;
		sites[i].max_ranks = limit;
		sites[i].nr_held = nr_held;
	}
}

static int by_number(const void *a, const void *b)
{
	const struct dpu_site *first = a, *second = b;

	return (int)first->rank.number - (int)second->rank.number;
}

static dpu_error_t read_sites(const glob_t *paths, const struct dpu_profile *profile,
			      struct dpu_site **sites, u32 *count)
{
	*sites = calloc(paths->gl_pathc, sizeof(**sites));
	if (!*sites)
		return dpu_out_of_memory();
	for (size_t i = 0; i < paths->gl_pathc; i++)
		*count += read_path(paths->gl_pathv[i], profile, *sites + *count);
	qsort(*sites, *count, sizeof(**sites), by_number);
	read_quota(*sites, *count);
	return DPU_OK;
}

dpu_error_t dpu_discover(const struct dpu_profile *profile, struct dpu_site **sites, u32 *count)
{
	dpu_error_t error = DPU_OK;
	glob_t paths;

	*sites = NULL;
	*count = 0;
	if (!glob(RANK_DIRECTORY "*", GLOB_NOSORT, NULL, &paths))
		error = read_sites(&paths, profile, sites, count);
	globfree(&paths);
	if (error || *count)
		return error;

	free(*sites);
	if (access(MODULE_DIRECTORY, F_OK))
		return dpu_fail_quietly(
			DPU_ERR_ALLOCATION,
			"there is no rank: the kernel module is not loaded (on a PIM server, run `modprobe dpu`)");
	return dpu_fail_quietly(
		DPU_ERR_ALLOCATION,
		"there is no rank: the kernel module is loaded, but has no device (`dmesg | grep dpu` may say why)");
}
