/* SPDX-License-Identifier: MIT */
/* Ranks behind a kernel driver: ours, or the vendor's. */
#ifndef DPU_SHIM_HARDWARE_H
#define DPU_SHIM_HARDWARE_H

#include "libdpu-shim/transport/transport.h"
#include "uapi/dpu_rank.h"

#define DPU_RANK_CLASS "dpu_rank"
#define DPU_CLASS_DIRECTORY "/sys/class/" DPU_RANK_CLASS

/**
 * struct dpu_device - an open /dev/dpu_rankN
 * @transport: the common part
 * @fd: its open node, or -1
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

/* node.c */
bool dpu_is_node(const char *path, dev_t device);
/* Looks in /dev. If there is none, returns false and empties @path. */
bool dpu_find_node(dev_t device, const char *usual_name, char path[DPU_NODE_PATH_SIZE]);
/* As dpu_open_uninherited(), but only if @path is @device. */
int dpu_open_node(const char *path, dev_t device, int flags);

/* discovery.c */
dpu_error_t dpu_discover(const struct dpu_profile *profile, struct dpu_site **sites, u32 *count);
/* As dpu_open_node(), for the dax device that has the same parent as rank @number. */
int dpu_open_dax(unsigned int number);
/* Whether the driver's version is one whose vendor ioctls we know. @version receives its text. */
bool dpu_vendor_version_known(char version[32]);
/*
 * Reads the dead DPUs from the DIMM's product data, and returns 0 or a negative errno. The caller
 * must own the rank: the vendor's driver sends it commands for each read, whoever is using it.
 */
int dpu_read_dead_dpus(unsigned int number, u64 *dead_dpus);

/* refusal.c */
/* Fills in &dpu_shim_rank.access_error and &dpu_shim_rank.no_access, for the node at @path. */
void dpu_check_access(struct dpu_shim_rank *rank, const char *path);
/* Of the modes that are @allowed and that @profile accepts, the fastest after @last; or none. */
u32 dpu_next_mode(const struct dpu_profile *profile, u32 allowed, u32 last);
/* Fills in &dpu_site.refusal. */
void dpu_foresee_refusal(struct dpu_site *site, const struct dpu_profile *profile);
/* Fails quietly, as &dpu_backend.open does, for the errno of open(). */
dpu_error_t dpu_explain_refusal(const struct dpu_site *site, int cause);

void dpu_use_ioctl_control(struct dpu_transport *transport);
void dpu_use_vendor_control(struct dpu_transport *transport);
extern const struct dpu_data_path dpu_ioctl_data, dpu_vendor_data;

/* Tells the vendor's driver which DPUs are enabled. */
int dpu_vendor_describe_slices(struct dpu_transport *transport);

#endif
