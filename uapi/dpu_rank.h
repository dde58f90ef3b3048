/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_DPU_RANK_H
#define _UAPI_DPU_RANK_H

#include <linux/ioctl.h>
#include <linux/types.h>

/**
 * DOC: General ioctl format
 *
 * Opening /dev/dpu_rankN makes the caller the rank's owner, until the last close or until root
 * revokes the rank.
 *
 * Each ioctl takes a structure whose first member is its own size. A longer structure is accepted
 * if the part that the kernel does not know is zero. Flags that are not defined, and reserved
 * members, must be zero. Members named out_* are results.
 *
 * A DPU's number is 8 * CI + member, and a set of DPUs has that bit for each.
 *
 * An errno has one meaning:
 *
 * - ENOTTY: the kernel does not know this ioctl
 * - E2BIG: the structure has non-zero members that the kernel does not know, or over 4096 bytes
 * - EOPNOTSUPP: a flag or value that the kernel or the rank does not support
 * - EINVAL: a member is wrong: too short a size, a misaligned or out-of-range address
 * - EMSGSIZE: the request exceeds a limit of &struct dpu_rank_info, and must be split
 * - EFAULT: a pointer is bad
 * - EBUSY: the rank has another owner, or has already been given another mode
 * - EDQUOT: from open(): the user has as many ranks as one user may have
 * - EPERM: the mode, or the caller's privilege, forbids it
 * - ETIMEDOUT: the hardware did not answer in time, or a wait has expired
 * - EIO: the hardware reported a failure
 * - ENODEV: the rank is offline or gone, or has been revoked
 * - ENOMEM: out of memory
 * - EINTR: a signal ended the call
 */
#define DPU_RANK_IOCTL_TYPE 'd'

enum {
	DPU_RANK_CMD_BASE = 0x80,
	DPU_RANK_CMD_GET_INFO = DPU_RANK_CMD_BASE,
	DPU_RANK_CMD_SET_MODE,
	DPU_RANK_CMD_RUN_COMMANDS,
	DPU_RANK_CMD_TRANSFER,
	DPU_RANK_CMD_WAIT,
};

/**
 * enum dpu_rank_mode - what the owner may map
 * @DPU_RANK_MODE_NONE: not chosen yet
 * @DPU_RANK_MODE_PERF: the whole window
 * @DPU_RANK_MODE_SAFE: nothing
 * @DPU_RANK_MODE_HYBRID: the window, where a page whose offset has bit 17 set gives SIGBUS
 *
 * Mappings are MAP_SHARED, and the file offset is the offset in the window.
 */
enum dpu_rank_mode {
	DPU_RANK_MODE_NONE = 0,
	DPU_RANK_MODE_PERF = 1,
	DPU_RANK_MODE_SAFE = 2,
	DPU_RANK_MODE_HYBRID = 3,
};

/**
 * enum dpu_rank_features - what the hardware can do
 * @DPU_RANK_FEATURE_DMA: transfers use a DMA engine, not the CPU
 * @DPU_RANK_FEATURE_INTERRUPT: DPU_RANK_WAIT and poll() work
 * @DPU_RANK_FEATURE_COHERENT: the window needs no cache flushes
 * @DPU_RANK_FEATURE_SPLIT_COMMANDS: a command need not be one 64-byte store
 * @DPU_RANK_FEATURE_MUX_GATES_WRITES: a store to a lane whose MRAM is with its DPU is dropped
 * @DPU_RANK_FEATURE_THREADS: a transfer can use several threads
 */
enum dpu_rank_features {
	DPU_RANK_FEATURE_DMA = 1 << 0,
	DPU_RANK_FEATURE_INTERRUPT = 1 << 1,
	DPU_RANK_FEATURE_COHERENT = 1 << 2,
	DPU_RANK_FEATURE_SPLIT_COMMANDS = 1 << 3,
	DPU_RANK_FEATURE_MUX_GATES_WRITES = 1 << 4,
	DPU_RANK_FEATURE_THREADS = 1 << 5,
};

/**
 * struct dpu_rank_info - ioctl(DPU_RANK_GET_INFO)
 * @size: sizeof(struct dpu_rank_info)
 * @flags: must be 0
 * @out_features: a combination of enum dpu_rank_features
 * @out_allowed_modes: bit N is set if mode N may be chosen
 * @out_mode: the current enum dpu_rank_mode
 * @out_chip_id: as IDENTITY reports it
 * @out_fck_mhz: the chips' clock
 * @out_clock_divider: the smallest divider of that clock at which the DPUs work
 * @out_numa_node: the rank's node, or -1
 * @out_mram_size: bytes for each DPU
 * @out_disabled_dpus: the DPUs that do not work, and must not be used
 * @out_window_size: bytes that can be mapped
 * @out_max_pinned_bytes: the most that is pinned at a time. A larger transfer goes in parts.
 * @out_max_blocks: the most blocks in one transfer
 * @out_max_commands: the most commands in one batch
 */
struct dpu_rank_info {
	__u32 size;
	__u32 flags;
	__u32 out_features;
	__u32 out_allowed_modes;
	__u32 out_mode;
	__u32 out_chip_id;
	__u32 out_fck_mhz;
	__u32 out_clock_divider;
	__s32 out_numa_node;
	__u32 out_mram_size;
	__aligned_u64 out_disabled_dpus;
	__aligned_u64 out_window_size;
	__aligned_u64 out_max_pinned_bytes;
	__u32 out_max_blocks;
	__u32 out_max_commands;
};

#define DPU_RANK_GET_INFO _IO(DPU_RANK_IOCTL_TYPE, DPU_RANK_CMD_GET_INFO)

/**
 * struct dpu_rank_set_mode - ioctl(DPU_RANK_SET_MODE)
 * @size: sizeof(struct dpu_rank_set_mode)
 * @mode: an enum dpu_rank_mode other than DPU_RANK_MODE_NONE
 *
 * The mode lasts until the last close. The other ioctls work in every mode, and before one is
 * chosen.
 */
struct dpu_rank_set_mode {
	__u32 size;
	__u32 mode;
};

#define DPU_RANK_SET_MODE _IO(DPU_RANK_IOCTL_TYPE, DPU_RANK_CMD_SET_MODE)

/**
 * struct dpu_rank_command - one command for each control interface (CI)
 * @words: the commands, CI 0 first, not transposed; 0 leaves a CI out. Replaced by the results.
 * @expect: where not 0, that CI's result is awaited until its low byte has this value
 */
struct dpu_rank_command {
	__aligned_u64 words[8];
	__u8 expect[8];
};

/**
 * struct dpu_rank_commands - ioctl(DPU_RANK_RUN_COMMANDS)
 * @size: sizeof(struct dpu_rank_commands)
 * @flags: must be 0
 * @commands: pointer to an array of struct dpu_rank_command
 * @count: the length of that array
 * @colour: bit N is set if the next result of CI N will have the colour 0xff. A SOFT_RESET clears
 *          it, whatever it was. Updated on return.
 * @out_done: how many commands have finished
 * @__reserved: must be 0
 *
 * Commits each command in turn and waits for its result. @colour and @out_done are also written
 * when a command fails.
 */
struct dpu_rank_commands {
	__u32 size;
	__u32 flags;
	__aligned_u64 commands;
	__u32 count;
	__u32 colour;
	__u32 out_done;
	__u32 __reserved;
};

#define DPU_RANK_RUN_COMMANDS _IO(DPU_RANK_IOCTL_TYPE, DPU_RANK_CMD_RUN_COMMANDS)

/**
 * struct dpu_rank_block - a piece of the caller's memory, of any alignment
 * @address: its start
 * @length: in bytes; may be 0
 * @__reserved: must be 0
 */
struct dpu_rank_block {
	__aligned_u64 address;
	__u32 length;
	__u32 __reserved;
};

/**
 * struct dpu_rank_block_list - the blocks of one DPU
 * @first: index of the first in &dpu_rank_transfer.blocks
 * @count: how many
 *
 * DPUs that are to get the same data may have the same list, which is then pinned once.
 */
struct dpu_rank_block_list {
	__u32 first;
	__u32 count;
};

/**
 * enum dpu_rank_transfer_flags - flags of a transfer
 * @DPU_RANK_TRANSFER_TO_MRAM: write MRAM; without it, read
 */
enum dpu_rank_transfer_flags {
	DPU_RANK_TRANSFER_TO_MRAM = 1 << 0,
};

/**
 * struct dpu_rank_transfer - ioctl(DPU_RANK_TRANSFER)
 * @size: sizeof(struct dpu_rank_transfer)
 * @flags: a combination of enum dpu_rank_transfer_flags
 * @mram_address: where to start in each MRAM, a multiple of 8
 * @length: bytes for each DPU, a multiple of 8
 * @dpus: the DPUs that take part
 * @expendable_dpus: other DPUs whose lanes a write may overwrite, because they are unused or
 *                   their mux drops it. Without a DMA engine, preserving a lane costs a read.
 * @blocks: pointer to an array of struct dpu_rank_block
 * @nr_blocks: the length of that array
 * @__reserved: must be 0
 * @lists: by DPU number; only those of @dpus are read
 * @nr_threads: with DPU_RANK_FEATURE_THREADS, how many threads may copy, the caller included. The
 *              driver takes at most 8, no more than the caller has CPUs, and fewer for little data.
 * @__reserved2: must be 0
 *
 * Each DPU's blocks lie end to end in its MRAM. What they hold beyond @length is ignored. If they
 * hold less, the rest is written as zeros, or not read.
 *
 * The mux is the caller's: give the MRAMs to the host first. All blocks are checked before any
 * data moves, so a bad pointer changes nothing, unless the caller unmaps it during the call.
 */
struct dpu_rank_transfer {
	__u32 size;
	__u32 flags;
	__u32 mram_address;
	__u32 length;
	__aligned_u64 dpus;
	__aligned_u64 expendable_dpus;
	__aligned_u64 blocks;
	__u32 nr_blocks;
	__u32 __reserved;
	struct dpu_rank_block_list lists[64];
	__u32 nr_threads;
	__u32 __reserved2;
};

#define DPU_RANK_TRANSFER _IO(DPU_RANK_IOCTL_TYPE, DPU_RANK_CMD_TRANSFER)

/**
 * struct dpu_rank_wait - ioctl(DPU_RANK_WAIT)
 * @size: sizeof(struct dpu_rank_wait)
 * @timeout_ms: how long to wait at most; 0 only looks
 *
 * Waits for an event, and consumes it: the last running DPU has stopped, or one has faulted.
 * poll() gives POLLIN while an event is pending. An event may be left over from an earlier run,
 * so ask the control interfaces for the truth. Needs DPU_RANK_FEATURE_INTERRUPT.
 */
struct dpu_rank_wait {
	__u32 size;
	__u32 timeout_ms;
};

#define DPU_RANK_WAIT _IO(DPU_RANK_IOCTL_TYPE, DPU_RANK_CMD_WAIT)

#endif
