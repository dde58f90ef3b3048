// SPDX-License-Identifier: MIT
/* Opens a rank, chooses its mode and the paths that go with it, and waits for its runs. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libdpu-shim/base/text.h"
#include "libdpu-shim/base/thread.h"
#include "libdpu-shim/transport/hardware.h"

/* Polls follow each other at once for about as long as a sleep would take. */
#define SPIN_NS (50 * NSEC_PER_USEC)
/* With no interrupt, the end of a run is seen late by at most this fraction of its length. */
#define BACK_OFF_DIVISOR 16
#define MAX_BACK_OFF_NS (10 * NSEC_PER_MSEC)
/* Where a poll is slow, as under emulation, polling still takes only this fraction of a core. */
#define SLEEP_PER_POLL 40
/* An event can be taken by another waiter, and a debugger stops DPUs with none. */
#define EVENT_TIMEOUT_MS 100
#define RELAX_US 100

int dpu_device_ioctl(struct dpu_device *device, unsigned long request, void *argument)
{
	return ioctl(device->fd, request, argument) < 0 ? -errno : 0;
}

bool dpu_device_reserve(struct dpu_device *device, size_t size)
{
	void *grown;

	if (size <= device->scratch_size)
		return true;
	size = max_t(size_t, size, 2 * device->scratch_size);
	grown = realloc(device->scratch, size);
	if (!grown)
		return false;
	device->scratch = grown;
	device->scratch_size = size;
	return true;
}

static u64 back_off_ns(u64 waited_ns, u64 poll_ns)
{
	u64 prompt = min_t(u64, waited_ns / BACK_OFF_DIVISOR, MAX_BACK_OFF_NS);
	u64 frugal = min_t(u64, poll_ns * SLEEP_PER_POLL, waited_ns / 2);

	return max_t(u64, prompt, frugal);
}

static void hardware_wait(struct dpu_transport *transport, u64 waited_ns, u64 poll_ns)
{
	struct dpu_device *device = dpu_device_of(transport);
	bool interrupts = device->info.out_features & DPU_RANK_FEATURE_INTERRUPT;
	bool mapped = transport->usage.mode == DPU_SHIM_MODE_PERF;

	if (waited_ns < SPIN_NS && (mapped || !interrupts))
		return;
	if (interrupts) {
		struct dpu_rank_wait wait = { sizeof(wait), EVENT_TIMEOUT_MS };

		/* However it ends, the poll that follows tells the truth. */
		device->transport.wait_ioctls++;
		dpu_device_ioctl(device, DPU_RANK_WAIT, &wait);
	} else {
		usleep(back_off_ns(waited_ns, poll_ns) / NSEC_PER_USEC);
	}
}

static int relax(struct dpu_link *link __attribute__((unused)))
{
	usleep(RELAX_US);
	return 0;
}

/* Fills in @device->info, and finds out which ioctls to use. */
static dpu_error_t identify(struct dpu_device *device, const struct dpu_profile *profile,
			    const struct dpu_site *site)
{
	char version[32];

	device->info.size = sizeof(device->info);
	if (!profile->vendor_abi && !dpu_device_ioctl(device, DPU_RANK_GET_INFO, &device->info))
		return DPU_OK;

	device->transport.usage.vendor_abi = true;
	device->info.out_allowed_modes = site->rank.modes;
	device->info.out_features = DPU_RANK_FEATURE_MUX_GATES_WRITES;
	/* Every server that takes these DIMMs has AVX-512, so without it this is an emulator. */
	if (dpu_simd_available() < DPU_SIMD_AVX512)
		device->info.out_features |= DPU_RANK_FEATURE_SPLIT_COMMANDS;

	if (!profile->ignore_version && !dpu_vendor_version_known(version))
		return dpu_fail_quietly(
			DPU_ERR_ALLOCATION,
			"%s: the driver's version is \"%s\", not 7.1 or a later 7.x (ignoreVersion=true tries it anyway)",
			site->rank.path, version);
	if (site->vpd_problem)
		return dpu_fail_quietly(
			DPU_ERR_ALLOCATION,
			"%s: %s, so its dead DPUs are unknown (ignoreVpd=true uses them all)",
			site->rank.path, site->vpd_problem);
	return DPU_OK;
}

static dpu_error_t choose_mode(struct dpu_device *device, const struct dpu_profile *profile,
			       const char *path)
{
	static const u32 fastest_first[] = { DPU_SHIM_MODE_PERF, DPU_SHIM_MODE_HYBRID,
					     DPU_SHIM_MODE_SAFE };
	u32 allowed = device->info.out_allowed_modes, asked = profile->region_mode;
	const char *wanted = asked ? dpu_shim_mode_name(asked) : "auto";
	char choices[32] = "";

	/* Root may have chosen for the next owner. */
	if (device->info.out_mode)
		allowed = BIT(device->info.out_mode);

	for (size_t i = 0; i < ARRAY_SIZE(fastest_first); i++) {
		u32 mode = fastest_first[i];

		if (!(allowed & BIT(mode)))
			continue;
		if (!asked || asked == mode) {
			device->transport.usage.mode = mode;
			return DPU_OK;
		}
		dpu_append(choices, sizeof(choices), " %s", dpu_shim_mode_name(mode));
	}
	return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s does not allow regionMode=%s; it allows%s",
				path, wanted, *choices ? choices : " none");
}

/* Under the vendor's ioctls, the node that is mapped chooses the mode. Returns an errno. */
static int enter_mode(struct dpu_device *device, unsigned int number)
{
	struct dpu_shim_usage *usage = &device->transport.usage;
	struct dpu_rank_set_mode request = { sizeof(request), usage->mode };
	int fd = device->fd, cause;
	void *window;

	if (!usage->vendor_abi && dpu_device_ioctl(device, DPU_RANK_SET_MODE, &request))
		return errno;
	if (usage->mode == DPU_SHIM_MODE_SAFE)
		return 0;

	if (usage->vendor_abi && usage->mode == DPU_SHIM_MODE_PERF)
		fd = dpu_open_dax(number);
	if (fd < 0)
		return errno;
	window = mmap(NULL, DPU_WINDOW_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	cause = errno;
	if (fd != device->fd)
		close(fd);
	if (window == MAP_FAILED)
		return cause;
	device->transport.window.base = window;
	return 0;
}

static void choose_paths(struct dpu_device *device)
{
	struct dpu_transport *transport = &device->transport;
	u32 features = device->info.out_features, mode = transport->usage.mode;
	bool vendor = transport->usage.vendor_abi;
	bool by_dma = mode == DPU_SHIM_MODE_SAFE && features & DPU_RANK_FEATURE_DMA;

	if (mode == DPU_SHIM_MODE_PERF)
		dpu_use_mapped_control(transport);
	else if (vendor)
		dpu_use_vendor_control(transport);
	else
		dpu_use_ioctl_control(transport);
	transport->link.relax = relax;
	transport->data = vendor ? &dpu_vendor_data : &dpu_ioctl_data;
	if (mode != DPU_SHIM_MODE_SAFE)
		transport->data = &dpu_mapped_data;

	transport->window.coherent = features & DPU_RANK_FEATURE_COHERENT;
	transport->window.split_commands = features & DPU_RANK_FEATURE_SPLIT_COMMANDS;
	/* A DMA engine stores to the lanes that it is given, and to no other. */
	transport->masks_with_mux = features & DPU_RANK_FEATURE_MUX_GATES_WRITES && !by_dma;
}

static void hardware_close(struct dpu_transport *transport)
{
	struct dpu_device *device = dpu_device_of(transport);

	if (device->transport.window.base)
		munmap(device->transport.window.base, DPU_WINDOW_SIZE);
	if (device->fd >= 0)
		close(device->fd);
	free(device->scratch);
}

static dpu_error_t explain_refusal(const struct dpu_shim_rank *rank, int cause)
{
	if (cause == EACCES || cause == EPERM)
		return dpu_fail_quietly(
			DPU_ERR_ALLOCATION,
			"%s: user %u has no permission to read and write it (join the group that owns it)",
			rank->path, geteuid());
	if (rank->owner_pid > 0)
		return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s is held by process %d of user %d",
					rank->path, rank->owner_pid, rank->owner_uid);
	/* The vendor's driver says EINVAL. */
	if (cause == EBUSY || cause == EINVAL)
		return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s has another owner", rank->path);
	if (cause == ENODEV)
		return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s is offline", rank->path);
	return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s: %s", rank->path, strerror(cause));
}

static dpu_error_t hardware_open(struct dpu_transport *transport, const struct dpu_site *site)
{
	const struct dpu_profile *profile = transport->profile;
	struct dpu_device *device = dpu_device_of(transport);
	const struct dpu_shim_rank *rank = &site->rank;
	dpu_error_t error;
	int cause;

	device->fd = open(rank->path, O_RDWR | O_CLOEXEC);
	if (device->fd < 0)
		return explain_refusal(rank, errno);
	error = identify(device, profile, site) ?: choose_mode(device, profile, rank->path);
	if (error)
		return error;
	cause = enter_mode(device, rank->number);
	if (cause)
		return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s: cannot use regionMode=%s: %s",
					rank->path,
					dpu_shim_mode_name(device->transport.usage.mode),
					strerror(cause));
	choose_paths(device);
	return DPU_OK;
}

static int hardware_after_reset(struct dpu_transport *transport)
{
	return transport->usage.vendor_abi ? dpu_vendor_describe_slices(transport) : 0;
}

const struct dpu_backend dpu_hardware = {
	.list = dpu_discover,
	.size = sizeof(struct dpu_device),
	.open = hardware_open,
	.close = hardware_close,
	.wait = hardware_wait,
	.after_reset = hardware_after_reset,
};
