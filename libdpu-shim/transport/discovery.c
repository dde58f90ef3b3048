// SPDX-License-Identifier: MIT
/* Finds ranks with libudev, and reads what sysfs says of each. */
#include <fcntl.h>
#include <libudev.h>
#include <unistd.h>

#include "common/mcu.h"
#include "libdpu-shim/transport/hardware.h"
#include "uapi/dpu_vendor.h"

#define RANK_CLASS "dpu_rank"
#define MODULE_DIRECTORY "/sys/module/dpu"
#define UNKNOWN_CHANNEL 255

/* Returns the length read, or -1. libudev takes ten times the system calls, and only text. */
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

static bool read_line(int directory, const char *name, char text[32])
{
	ssize_t length = read_file(directory, name, text, 31);

	text[max_t(ssize_t, length, 0)] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return length > 0;
}

/* The vendor's driver has only some of our files. */
static u64 read_number(int directory, const char *name, u64 otherwise)
{
	char text[32];

	return read_line(directory, name, text) ? strtoull(text, NULL, 0) : otherwise;
}

bool dpu_vendor_version_known(char version[32])
{
	read_line(AT_FDCWD, MODULE_DIRECTORY "/version", version);
	return !strncmp(version, "7.", 2) && strtoul(version + 2, NULL, 10) >= 1;
}

/* The dax device that has the same parent as a rank, or NULL. The caller drops it. */
static struct udev_device *find_dax(struct udev *udev, unsigned int number)
{
	struct udev_enumerate *search = udev_enumerate_new(udev);
	struct udev_device *rank, *parent, *dax = NULL;
	struct udev_list_entry *found = NULL;
	char name[32];

	snprintf(name, sizeof(name), RANK_CLASS "%u", number);
	rank = udev_device_new_from_subsystem_sysname(udev, RANK_CLASS, name);
	parent = rank ? udev_device_get_parent(rank) : NULL;
	if (search && parent && udev_enumerate_add_match_parent(search, parent) >= 0 &&
	    udev_enumerate_add_match_sysname(search, "dax*") >= 0 &&
	    udev_enumerate_scan_devices(search) >= 0)
		found = udev_enumerate_get_list_entry(search);
	if (found)
		dax = udev_device_new_from_syspath(udev, udev_list_entry_get_name(found));
	udev_device_unref(rank);
	udev_enumerate_unref(search);
	return dax;
}

int dpu_open_dax(unsigned int number)
{
	struct udev *udev = udev_new();
	struct udev_device *dax = find_dax(udev, number);
	int fd = -1, cause = ENODEV;

	if (dax && udev_device_get_devnode(dax)) {
		fd = open(udev_device_get_devnode(dax), O_RDWR | O_CLOEXEC);
		cause = errno;
	}
	udev_device_unref(dax);
	udev_unref(udev);
	errno = cause;
	return fd;
}

static void read_vpd(int directory, struct dpu_site *site)
{
	u8 vpd[DPU_VPD_MAX_SIZE];
	ssize_t size = read_file(directory, "dimm_vpd", vpd, sizeof(vpd));
	int status = -EINVAL;

	if (size > 0)
		status = dpu_vpd_unusable(vpd, size, read_number(directory, "rank_index", U32_MAX),
					  &site->rank.dead_dpus);
	if (status == -ENODATA)
		site->vpd_problem = "the DIMM was never tested";
	else if (status)
		site->vpd_problem = "the DIMM's product data is missing or damaged";
}

/* Through the files that the vendor's driver has. It gives the node with the dax device. */
static void read_vendor_files(struct udev *udev, int directory, bool use_vpd, struct dpu_site *site)
{
	struct udev_device *dax = find_dax(udev, site->rank.number);
	const char *node = dax ? udev_device_get_sysattr_value(dax, "numa_node") : NULL;

	site->rank.numa_node = node ? atoi(node) : -1;
	udev_device_unref(dax);
	if (read_number(directory, "is_owned", 0))
		site->rank.state = DPU_SHIM_STATE_OWNED;
	if (use_vpd)
		read_vpd(directory, site);
}

static void read_own_files(int directory, const char *state, struct dpu_site *site)
{
	struct dpu_shim_rank *rank = &site->rank;

	rank->numa_node = read_number(directory, "numa_node", -1);
	rank->dead_dpus = read_number(directory, "disabled_dpus", 0);
	site->max_blocks = read_number(directory, "limits/max_blocks", 0);
	site->max_pinned_bytes = read_number(directory, "limits/max_pinned_bytes", 0);
	if (!strcmp(state, "offline")) {
		rank->state = DPU_SHIM_STATE_OFFLINE;
	} else if (strcmp(state, "free")) {
		rank->state = DPU_SHIM_STATE_OWNED;
		rank->owner_pid = read_number(directory, "owner_pid", 0) ?: U64_MAX;
		rank->owner_uid = read_number(directory, "owner_uid", -1);
	}
}

static u32 modes_of(u64 capabilities)
{
	return (capabilities & DPU_VENDOR_CAP_PERF ? BIT(DPU_SHIM_MODE_PERF) : 0) |
	       (capabilities & DPU_VENDOR_CAP_SAFE ? BIT(DPU_SHIM_MODE_SAFE) : 0) |
	       (capabilities & DPU_VENDOR_CAP_HYBRID_MRAM ? BIT(DPU_SHIM_MODE_HYBRID) : 0);
}

static bool read_site(struct udev *udev, int directory, const struct dpu_profile *profile,
		      struct dpu_site *site)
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
	snprintf(rank->path, sizeof(rank->path), "/dev/" RANK_CLASS "%u", rank->number);
	rank->access_error = eaccess(rank->path, R_OK | W_OK) ? errno : 0;

	if (!profile->vendor_abi && read_line(directory, "state", state))
		read_own_files(directory, state, site);
	else
		read_vendor_files(udev, directory, !profile->ignore_vpd, site);
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		if (!(site->cis & BIT(ci)))
			rank->dead_dpus |= (u64)DPU_ALL_MEMBERS << dpu_number(ci, 0);
	}

	chip = dpu_chip_from_id(rank->chip_id);
	if (chip)
		snprintf(rank->chip, sizeof(rank->chip), "%s", chip->name);
	return chip;
}

/* Returns false for a rank that has gone since the scan, or that has a chip we do not know. */
static bool read_path(struct udev *udev, const char *path, const struct dpu_profile *profile,
		      struct dpu_site *site)
{
	int directory;
	bool found;

	memset(site, 0, sizeof(*site));
	if (sscanf(basename(path), RANK_CLASS "%u", &site->rank.number) != 1)
		return false;
	directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (directory < 0)
		return false;
	found = read_site(udev, directory, profile, site);
	close(directory);
	return found;
}

static int by_number(const void *a, const void *b)
{
	const struct dpu_site *first = a, *second = b;

	return (int)first->rank.number - (int)second->rank.number;
}

static dpu_error_t read_sites(struct udev_enumerate *search, const struct dpu_profile *profile,
			      struct dpu_site **sites, u32 *count)
{
	struct udev_list_entry *first = udev_enumerate_get_list_entry(search), *entry;
	size_t nr_entries = 0;

	udev_list_entry_foreach(entry, first)
		nr_entries++;
	*sites = calloc(nr_entries + 1, sizeof(**sites));
	if (!*sites)
		return dpu_out_of_memory();
	udev_list_entry_foreach(entry, first) {
		if (read_path(udev_enumerate_get_udev(search), udev_list_entry_get_name(entry),
			      profile, *sites + *count))
			(*count)++;
	}
	qsort(*sites, *count, sizeof(**sites), by_number);
	return DPU_OK;
}

dpu_error_t dpu_discover(const struct dpu_profile *profile, struct dpu_site **sites, u32 *count)
{
	struct udev *udev = udev_new();
	struct udev_enumerate *search = udev_enumerate_new(udev);
	dpu_error_t error = DPU_OK;

	*sites = NULL;
	*count = 0;
	if (search && udev_enumerate_add_match_subsystem(search, RANK_CLASS) >= 0 &&
	    udev_enumerate_scan_devices(search) >= 0)
		error = read_sites(search, profile, sites, count);
	udev_enumerate_unref(search);
	udev_unref(udev);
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
