/* SPDX-License-Identifier: GPL-2.0 */
/* What the owner of a rank must see once it is offline, unbound or unplugged. */
#ifndef SELFTESTS_KERNEL_GONE_H
#define SELFTESTS_KERNEL_GONE_H

#include "selftests/kernel/fixture.h"

static inline void expect_gone(struct __test_metadata *_metadata, struct rank *rank)
{
	struct dpu_rank_commands batch = { .size = sizeof(batch) };
	struct dpu_rank_info info;
	u8 *zeros = allocate(PAGE);

	EXPECT_EQ(-ENODEV, get_info(rank->fd, &info));
	EXPECT_EQ(-ENODEV, set_mode(rank->fd, rank->mode ?: SAFE));
	EXPECT_EQ(-ENODEV, call(rank->fd, DPU_RANK_RUN_COMMANDS, &batch));
	EXPECT_EQ(-ENODEV, transfer(rank->fd, TO_MRAM, rank->dpus, 0, zeros, 8));
	EXPECT_EQ(-ENODEV, wait_for_event(rank->fd, PATIENCE_MS));
	EXPECT_EQ(-ENODEV, call(rank->fd, DPU_VENDOR_WRITE_TO_RANK, zeros));
	EXPECT_EQ(-ENODEV, call(rank->fd, DPU_VENDOR_READ_FROM_RANK, zeros));
	EXPECT_EQ(-ENODEV, call(rank->fd, DPU_VENDOR_COMMIT_COMMANDS, zeros));
	EXPECT_EQ(-ENODEV, call(rank->fd, DPU_VENDOR_UPDATE_COMMANDS, zeros));
	EXPECT_EQ(-ENODEV, call(rank->fd, DPU_VENDOR_DEBUG_MODE, NULL));
	EXPECT_EQ(-ENODEV, call(rank->fd, DPU_VENDOR_SLICE_INFO, zeros));
	EXPECT_EQ(-ENODEV, map_window(rank->fd, 0, PAGE, NULL));
	EXPECT_EQ(POLLERR | POLLHUP, poll_events(rank->fd, PATIENCE_MS));
	if (rank->window.base) {
		/* One page that rank_compute() has used, and one that nothing has. */
		EXPECT_EQ(SIGBUS, try_store(rank->window.base));
		EXPECT_EQ(SIGBUS, try_load(rank->window.base + 64 * MIB));
	}
}

/* Starts a thread that reads MRAM into @plain's buffers again and again, until that fails. */
static inline void start_reading(struct background *job, struct plain_transfer *plain,
				 const struct rank *rank)
{
	const u32 length = 4 * PAGE;

	describe_transfer(plain, FROM_MRAM, rank->dpus, 0, allocate(DPU_NR_DPUS * length), length);
	*job = (struct background){
		.fd = rank->fd,
		.request = DPU_RANK_TRANSFER,
		.argument = &plain->request,
		.repeat = true,
	};
	background_start(job);
	if (!eventually(job->calls || pinned_pages()))
		die("the transfer did not start");
}

#endif
