// SPDX-License-Identifier: GPL-2.0
/* The ioctls of uapi/dpu_rank.h. The dispatcher copies each request, so handlers are short. */
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/rank/rank.h"

union request {
	struct dpu_rank_info info;
	struct dpu_rank_set_mode set_mode;
	struct dpu_rank_commands commands;
	struct dpu_rank_transfer transfer;
	struct dpu_rank_wait wait;
};

static int get_info(struct dpu_claim *claim, union request *request)
{
	struct dpu_rank *rank = claim->rank;
	const struct dpu_region_info *info = &rank->info;
	struct dpu_rank_info *out = &request->info;

	if (out->flags)
		return -EOPNOTSUPP;
	out->out_features = info->features;
	out->out_allowed_modes = READ_ONCE(rank->allowed_modes);
	out->out_mode = READ_ONCE(rank->mode);
	out->out_chip_id = info->chip_id;
	out->out_fck_mhz = info->clock.fck_mhz;
	out->out_clock_divider = info->clock.divider;
	out->out_numa_node = dev_to_node(&rank->node.dev);
	out->out_mram_size = DPU_MRAM_SIZE;
	out->out_disabled_dpus = info->disabled_dpus;
	out->out_window_size = DPU_WINDOW_SIZE;
	out->out_max_pinned_bytes = dpu_max_pinned_bytes();
	out->out_max_blocks = dpu_param(max_blocks);
	out->out_max_commands = DPU_MAX_COMMANDS;
	return 0;
}

static int set_mode(struct dpu_claim *claim, union request *request)
{
	struct dpu_rank *rank = claim->rank;
	int err;

	down_write(&rank->state_lock);
	err = dpu_claim_alive(claim) ? dpu_rank_set_mode(rank, request->set_mode.mode) : -ENODEV;
	up_write(&rank->state_lock);
	return err;
}

static int run_commands(struct dpu_claim *claim, union request *request)
{
	return dpu_rank_run_commands(claim, &request->commands);
}

static int transfer(struct dpu_claim *claim, union request *request)
{
	return dpu_rank_transfer(claim, &request->transfer);
}

static bool take_event(struct dpu_claim *claim)
{
	return !dpu_claim_alive(claim) || atomic_xchg(&claim->rank->event_pending, 0);
}

static int wait(struct dpu_claim *claim, union request *request)
{
	struct dpu_rank *rank = claim->rank;
	long left = msecs_to_jiffies(request->wait.timeout_ms);

	if (!(rank->info.features & DPU_RANK_FEATURE_INTERRUPT))
		return -EOPNOTSUPP;
	left = wait_event_interruptible_timeout(rank->wait, take_event(claim), left);
	if (!dpu_claim_alive(claim))
		return -ENODEV;
	if (left < 0)
		return -EINTR;
	return left ? 0 : -ETIMEDOUT;
}

/**
 * struct handler - one ioctl
 * @size: of its structure today
 * @min_size: of the first version of it
 * @answers: the structure is copied back, after a failure too
 * @run: does the work
 */
struct handler {
	u32 size;
	u32 min_size;
	bool answers;
	int (*run)(struct dpu_claim *claim, union request *request);
};

#define HANDLER(name, function, type, last, has_answer)     \
	[DPU_RANK_CMD_##name - DPU_RANK_CMD_BASE] = {       \
		.size = sizeof(struct type),                \
		.min_size = offsetofend(struct type, last), \
		.answers = has_answer,                      \
		.run = function,                            \
	}

static const struct handler handlers[] = {
	HANDLER(GET_INFO, get_info, dpu_rank_info, out_max_commands, true),
	HANDLER(SET_MODE, set_mode, dpu_rank_set_mode, mode, false),
	HANDLER(RUN_COMMANDS, run_commands, dpu_rank_commands, __reserved, true),
	HANDLER(TRANSFER, transfer, dpu_rank_transfer, lists, false),
	HANDLER(WAIT, wait, dpu_rank_wait, timeout_ms, false),
};

static int dispatch(struct dpu_claim *claim, const struct handler *handler, u32 __user *user)
{
	union request request;
	u32 size;
	int err;

	if (get_user(size, user))
		return -EFAULT;
	if (size < handler->min_size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	err = dpu_try(copy_struct_from_user(&request, handler->size, user, size));
	if (err)
		return err;

	err = handler->run(claim, &request);
	if (handler->answers && copy_to_user(user, &request, min(size, handler->size)))
		return -EFAULT;
	return err;
}

long dpu_rank_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	unsigned int index = number - _IO(DPU_RANK_IOCTL_TYPE, DPU_RANK_CMD_BASE);
	struct dpu_claim *claim = file->private_data;

	atomic64_inc(&claim->rank->counters.ioctls);
	if (!dpu_claim_alive(claim))
		return -ENODEV;
	if (index >= ARRAY_SIZE(handlers))
		return dpu_vendor_ioctl(claim, number, argument);
	index = array_index_nospec(index, ARRAY_SIZE(handlers));
	return dispatch(claim, &handlers[index], (u32 __user *)argument);
}
