/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ioctls of UPMEM's own driver, which its library uses. They hold raw pointers, so only
 * 64-bit callers have them. New programs should use dpu_rank.h.
 */
#ifndef _UAPI_DPU_VENDOR_H
#define _UAPI_DPU_VENDOR_H

#include <linux/ioctl.h>
#include <linux/types.h>

/**
 * struct dpu_vendor_matrix - a transfer of the same MRAM range for several DPUs
 * @buffers: host addresses, indexed by 8 * member + CI; 0 skips that DPU. A write may still put
 *           zeros in its MRAM, unless that has been given to the DPU.
 * @mram_address: a multiple of 8
 * @length: bytes for each DPU, a multiple of 8
 */
struct dpu_vendor_matrix {
	__aligned_u64 buffers[64];
	__u32 mram_address;
	__u32 length;
};

/**
 * struct dpu_vendor_slice - the library's record of one chip
 * @__state: ignored
 * @enabled_dpus: the members in use
 * @all_enabled: 1 if that is all of them
 * @__reserved: ignored
 */
struct dpu_vendor_slice {
	__u8 __state[60];
	__u32 enabled_dpus;
	__u8 all_enabled;
	__u8 __reserved[7];
};

/* The size in each number is that of a pointer, whatever it points to. */
#define DPU_VENDOR_WRITE_TO_RANK _IOW('d', 0, __u64) /* struct dpu_vendor_matrix */
#define DPU_VENDOR_READ_FROM_RANK _IOW('d', 1, __u64) /* struct dpu_vendor_matrix */
#define DPU_VENDOR_COMMIT_COMMANDS _IOW('d', 2, __u64) /* __u64[8], CI 0 first */
#define DPU_VENDOR_UPDATE_COMMANDS _IOR('d', 3, __u64) /* __u64[8] to fill */
#define DPU_VENDOR_DEBUG_MODE _IOW('d', 4, __u64) /* the value itself, 0 or 1 */
#define DPU_VENDOR_SLICE_INFO _IOW('d', 5, __u64) /* struct dpu_vendor_slice[8] */

/* Bits of the sysfs file "capabilities". */
#define DPU_VENDOR_CAP_SAFE 0x1
#define DPU_VENDOR_CAP_PERF 0x2
#define DPU_VENDOR_CAP_HYBRID_CONTROL 0x4
#define DPU_VENDOR_CAP_HYBRID_MRAM 0x8

#endif
