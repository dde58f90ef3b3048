// SPDX-License-Identifier: GPL-2.0
/* The ioctls of UPMEM's own driver, in terms of ours. */
#include <linux/compat.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "driver/debug.h"
#include "driver/rank/rank.h"
#include "uapi/dpu_vendor.h"

/* Too large for the stack. A DPU's one block has its number as index. */
struct matrix_transfer {
	struct dpu_vendor_matrix matrix;
	struct dpu_rank_transfer request;
	struct dpu_rank_block blocks[DPU_NR_DPUS];
};

static void describe_matrix(struct matrix_transfer *job)
{
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		u64 buffer = job->matrix.buffers[dpu_matrix_index(dpu)];

		if (!buffer)
			continue;
		job->request.dpus |= BIT_ULL(dpu);
		job->request.lists[dpu] = (struct dpu_rank_block_list){ .first = dpu, .count = 1 };
		job->blocks[dpu] = (struct dpu_rank_block){ buffer, job->matrix.length };
	}
	job->request.mram_address = job->matrix.mram_address;
	job->request.length = job->matrix.length;
}

static int transfer(struct dpu_claim *claim, const void __user *user, u32 flags)
{
	struct matrix_transfer *job __free(kfree) =
		dpu_try_alloc(kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT));

	if (!job)
		return -ENOMEM;
	if (copy_from_user(&job->matrix, user, sizeof(job->matrix)))
		return -EFAULT;
	if (!dpu_is_mram_range(job->matrix.mram_address, job->matrix.length))
		return -EINVAL;

	describe_matrix(job);
	job->request.flags = flags;
	/* The vendor's library protects the other lanes by giving their MRAM to their DPUs. */
	if (claim->rank->info.features & DPU_RANK_FEATURE_MUX_GATES_WRITES)
		job->request.expendable_dpus = DPU_ALL_DPUS;
	return dpu_rank_move(claim, &job->request, job->blocks);
}

static int commit(struct dpu_claim *claim, const void __user *user)
{
	u64 words[DPU_NR_CIS];

	if (copy_from_user(words, user, sizeof(words)))
		return -EFAULT;
	return dpu_rank_commit(claim, words);
}

static int update(struct dpu_claim *claim, void __user *user)
{
	u64 words[DPU_NR_CIS];
	int err = dpu_rank_update(claim, words);

	if (err)
		return err;
	return copy_to_user(user, words, sizeof(words)) ? -EFAULT : 0;
}

static int set_debug_mode(struct dpu_claim *claim, bool on)
{
	struct dpu_rank *rank = claim->rank;
	bool alive;

	down_write(&rank->state_lock);
	alive = dpu_claim_alive(claim);
	if (alive)
		WRITE_ONCE(rank->debug_mode, on);
	up_write(&rank->state_lock);
	return alive ? 0 : -ENODEV;
}

/* The vendor's driver needs the groups to stop a rank. Ours stops it from any state. */
static int slice_info(const void __user *user)
{
	struct dpu_vendor_slice slices[DPU_NR_CIS];

	return copy_from_user(slices, user, sizeof(slices)) ? -EFAULT : 0;
}

long dpu_vendor_ioctl(struct dpu_claim *claim, unsigned int number, unsigned long argument)
{
	void __user *user = (void __user *)argument;

	if (in_compat_syscall())
		return -ENOTTY;

	switch (number) {
	case DPU_VENDOR_WRITE_TO_RANK:
		return transfer(claim, user, DPU_RANK_TRANSFER_TO_MRAM);
	case DPU_VENDOR_READ_FROM_RANK:
		return transfer(claim, user, 0);
	case DPU_VENDOR_COMMIT_COMMANDS:
		return commit(claim, user);
	case DPU_VENDOR_UPDATE_COMMANDS:
		return update(claim, user);
	case DPU_VENDOR_DEBUG_MODE:
		return argument > 1 ? -EINVAL : set_debug_mode(claim, argument);
	case DPU_VENDOR_SLICE_INFO:
		return slice_info(user);
	default:
		return -ENOTTY;
	}
}
