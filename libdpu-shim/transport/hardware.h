/* SPDX-License-Identifier: MIT */
/* Ranks behind a kernel driver: ours, or the vendor's. */
#ifndef DPU_SHIM_HARDWARE_H
#define DPU_SHIM_HARDWARE_H

#include "libdpu-shim/transport/transport.h"
#include "uapi/dpu_rank.h"

/**
 * struct dpu_device - an open /dev/dpu_rankN
 * @transport: the common part
 * @fd: the ownership
 * @info: what the driver says of it; made up where it has only the vendor's ioctls
 * @scratch: what a data path keeps from one transfer to the next
 * @scratch_size: in bytes
 */
struct dpu_device {
	struct dpu_transport transport;
	int fd;
	struct dpu_rank_info info;
	void *scratch;
	size_t scratch_size;
};

static inline struct dpu_device *dpu_device_of(struct dpu_transport *transport)
{
	return container_of(transport, struct dpu_device, transport);
}

/* Returns 0 or a negative errno. */
int dpu_device_ioctl(struct dpu_device *device, unsigned long request, void *argument);
/* Grows @device->scratch, keeping its contents. Returns false when out of memory. */
bool dpu_device_reserve(struct dpu_device *device, size_t size);

dpu_error_t dpu_discover(const struct dpu_profile *profile, struct dpu_site **sites, u32 *count);
/* Opens the dax node that has the same parent as rank @number. Returns -1 with errno set. */
int dpu_open_dax(unsigned int number);
/* Whether the driver's version is one whose vendor ioctls we know. @version receives its text. */
bool dpu_vendor_version_known(char version[32]);

void dpu_use_ioctl_control(struct dpu_transport *transport);
void dpu_use_vendor_control(struct dpu_transport *transport);
extern const struct dpu_data_path dpu_ioctl_data, dpu_vendor_data;

/* Tells the vendor's driver which DPUs are enabled. */
int dpu_vendor_describe_slices(struct dpu_transport *transport);

#endif
