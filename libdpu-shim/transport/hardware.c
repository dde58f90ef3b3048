// SPDX-License-Identifier: MIT
/* Opens a rank, chooses its mode and the paths that go with it, and waits for its runs. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libdpu-shim/base/fork.h"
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

static dpu_error_t read_product_data(struct dpu_transport *transport, const char *name)
{
	int status = dpu_read_dead_dpus(transport->number, &transport->dead_dpus);

	if (status)
		return dpu_fail_quietly(
			DPU_ERR_ALLOCATION,
			"%s: the DIMM%s, so its dead DPUs are unknown (ignoreVpd=true uses them all)",
			name,
			status == -ENODATA ? " was never tested" :
					     "'s product data is missing or damaged");
	if (!~(transport->dead_dpus | transport->profile->disabled_mask))
		return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s has no DPU to use", name);
	/* A chip whose DPUs are all dead may not answer at all. */
	transport->link.cis &= dpu_cis_of(~transport->dead_dpus);
	return DPU_OK;
}

/* Opens the node, and fills in @device->info. */
static dpu_error_t take(struct dpu_device *device, const struct dpu_site *site, const char *name)
{
	struct dpu_transport *transport = &device->transport;
	const struct dpu_profile *profile = transport->profile;
	const char *path = site->named ? profile->rank_path : site->rank.path;

	/* With O_APPEND, our driver does not reset a rank that it has kept for a post-mortem. */
	device->fd = dpu_open_node(path, site->device, profile->disable_reset ? O_APPEND : 0);
	if (device->fd < 0)
		return dpu_explain_refusal(site, errno);
	device->info.size = sizeof(device->info);
	if (!site->vendor_abi) {
		if (dpu_device_ioctl(device, DPU_RANK_GET_INFO, &device->info))
			return dpu_explain_refusal(site, errno);
		/* The driver hands over a defective rank as it is. */
		if (site->rank.state != DPU_SHIM_STATE_OFFLINE)
			transport->reset_with = (struct dpu_clock){ site->rank.fck_mhz,
								    site->rank.clock_divider };
		return DPU_OK;
	}

	device->info.out_features = DPU_RANK_FEATURE_MUX_GATES_WRITES;
	/* Every server that takes these DIMMs has AVX-512, so without it this is an emulator. */
	if (dpu_simd_available() < DPU_SIMD_AVX512)
		device->info.out_features |= DPU_RANK_FEATURE_SPLIT_COMMANDS;
	return profile->ignore_vpd ? DPU_OK : read_product_data(transport, name);
}

/* A mode cannot be changed once it is chosen, and opening costs a reset: so find out before. */
static bool has_room_for_window(void)
{
	void *room = mmap(NULL, DPU_WINDOW_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return room != MAP_FAILED && !munmap(room, DPU_WINDOW_SIZE);
}

/* Under the vendor's ioctls, the node that is mapped chooses the mode. Returns 0 or an errno. */
static int enter_mode(struct dpu_device *device, u32 mode)
{
	struct dpu_rank_set_mode request = { sizeof(request), mode };
	bool vendor_abi = device->transport.usage.vendor_abi;
	int fd = device->fd, cause;

	device->transport.usage.mode = mode;
	if (!vendor_abi && dpu_device_ioctl(device, DPU_RANK_SET_MODE, &request))
		return errno;
	if (mode == DPU_SHIM_MODE_SAFE)
		return 0;

	if (vendor_abi && mode == DPU_SHIM_MODE_PERF)
		fd = dpu_open_dax(device->transport.number);
	if (fd < 0)
		return errno;
	device->transport.window.base = dpu_map_uninherited(DPU_WINDOW_SIZE, MAP_SHARED, fd);
	cause = device->transport.window.base ? 0 : errno;
	if (fd != device->fd)
		dpu_close_uninherited(fd);
	return cause;
}

static const char *explain_mapping(int cause)
{
	if (cause == ENOMEM)
		return "its mapping needs 8 GiB of address space (see ulimit -v)";
	return cause == ENOENT ? "/dev has no node for its dax device" : strerror(cause);
}

static void give_back(struct dpu_device *device)
{
	if (device->fd >= 0)
		dpu_close_uninherited(device->fd);
	device->fd = -1;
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
	if (transport->window.base)
		munmap(transport->window.base, DPU_WINDOW_SIZE);
	give_back(dpu_device_of(transport));
	free(dpu_device_of(transport)->scratch);
}

static dpu_error_t hardware_open(struct dpu_transport *transport, const struct dpu_site *site)
{
	const struct dpu_profile *profile = transport->profile;
	struct dpu_device *device = dpu_device_of(transport);
	char buffer[DPU_NODE_PATH_SIZE], why[DPU_REFUSAL_SIZE] = "";
	const char *name = dpu_site_name(site, buffer);
	u32 mode = DPU_SHIM_MODE_NONE;

	device->fd = -1;
	transport->usage.vendor_abi = site->vendor_abi;
	while ((mode = dpu_next_mode(profile, site->modes, mode))) {
		int cause = ENOMEM;

		if (mode == DPU_SHIM_MODE_SAFE || has_room_for_window()) {
			dpu_error_t error = take(device, site, name);

			if (error)
				return error;
			cause = enter_mode(device, mode);
		}
		if (!cause) {
			choose_paths(device);
			return DPU_OK;
		}
		give_back(device);
		snprintf(why, sizeof(why), "%s: cannot use regionMode=%s: %s", name,
			 dpu_shim_mode_name(mode), explain_mapping(cause));
		dpu_info("%s", why);
	}
	return dpu_fail_quietly(DPU_ERR_ALLOCATION, "%s", why);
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
