// SPDX-License-Identifier: GPL-2.0
/* The ioctls of UPMEM's own driver, in terms of ours. */
#include <linux/compat.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/rank/rank.h"
#include "uapi/dpu_vendor.h"

/* Too large for the stack. A DPU's one block has its number as index. */
struct matrix_transfer {
	struct dpu_vendor_matrix matrix;
	struct dpu_rank_transfer request;
	struct dpu_rank_block blocks[DPU_NR_DPUS];
};

/* Moves @length bytes from @offset on in each buffer. */
static int move_part(struct dpu_rank *rank, struct matrix_transfer *job, u32 offset, u32 length)
{
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		u64 buffer = job->matrix.buffers[dpu_matrix_index(dpu)];

		if (!buffer)
			continue;
		job->request.dpus |= BIT_ULL(dpu);
		job->request.lists[dpu] = (struct dpu_rank_block_list){ .first = dpu, .count = 1 };
		job->blocks[dpu] = (struct dpu_rank_block){ buffer + offset, length };
	}
	job->request.mram_address = job->matrix.mram_address + offset;
	job->request.length = length;
	return dpu_rank_move(rank, &job->request, job->blocks);
}

static int transfer(struct dpu_rank *rank, const void __user *user, u32 flags)
{
	struct matrix_transfer *job __free(kfree) =
		dpu_try_alloc(kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT));
	/* This ABI knows no limit, so go in parts. A misaligned buffer spans one more page. */
	u32 part = dpu_max_pinned_bytes() / DPU_NR_DPUS - PAGE_SIZE;
	int err = 0;

	if (!job)
		return -ENOMEM;
	if (copy_from_user(&job->matrix, user, sizeof(job->matrix)))
		return -EFAULT;
	if (!dpu_is_mram_range(job->matrix.mram_address, job->matrix.length))
		return -EINVAL;

	job->request.flags = flags;
	/* The vendor's library protects the other lanes by giving their MRAM to their DPUs. */
	if (rank->info.features & DPU_RANK_FEATURE_MUX_GATES_WRITES)
		job->request.expendable_dpus = DPU_ALL_DPUS;
	for (u32 offset = 0; offset < job->matrix.length && !err; offset += part)
		err = move_part(rank, job, offset, min(part, job->matrix.length - offset));
	return err;
}

static int commit(struct dpu_rank *rank, const void __user *user)
{
	u64 words[DPU_NR_CIS];

	if (copy_from_user(words, user, sizeof(words)))
		return -EFAULT;
	return dpu_rank_commit(rank, words);
}

static int update(struct dpu_rank *rank, void __user *user)
{
	u64 words[DPU_NR_CIS];
	int err = dpu_rank_update(rank, words);

	if (err)
		return err;
	return copy_to_user(user, words, sizeof(words)) ? -EFAULT : 0;
}

/* The vendor's driver needs the groups to stop a rank. Ours stops it from any state. */
static int slice_info(const void __user *user)
{
	struct dpu_vendor_slice slices[DPU_NR_CIS];

	return copy_from_user(slices, user, sizeof(slices)) ? -EFAULT : 0;
}

long dpu_vendor_ioctl(struct dpu_rank *rank, unsigned int number, unsigned long argument)
{
	void __user *user = (void __user *)argument;

	if (in_compat_syscall())
		return -ENOTTY;

	switch (number) {
	case DPU_VENDOR_WRITE_TO_RANK:
		return transfer(rank, user, DPU_RANK_TRANSFER_TO_MRAM);
	case DPU_VENDOR_READ_FROM_RANK:
		return transfer(rank, user, 0);
	case DPU_VENDOR_COMMIT_COMMANDS:
		return commit(rank, user);
	case DPU_VENDOR_UPDATE_COMMANDS:
		return update(rank, user);
	case DPU_VENDOR_DEBUG_MODE:
		if (argument > 1)
			return -EINVAL;
		dpu_rank_set_debug_mode(rank, argument);
		return 0;
	case DPU_VENDOR_SLICE_INFO:
		return slice_info(user);
	default:
		return -ENOTTY;
	}
}
