// SPDX-License-Identifier: GPL-2.0
/*
 * MRAM through the CPU. Vector code runs with preemption off, so the work goes in short pieces.
 * Threads share a copy by lines, since each line has cursors of its own.
 */
#include <asm/fpu/api.h>
#include <linux/workqueue.h>

#include "driver/region/region.h"

/* Members m and m + 4 share cache-line pairs in the window, so they are best moved together. */
#define FIRST_NEIGHBOURS 0x11
#define NR_NEIGHBOUR_PAIRS 4

/**
 * struct copy - one part, in groups of lines that threads take in turn
 * @region: the rank
 * @part: what to move
 * @first_group: its members. Group n has those shifted up by n.
 * @next_group: that nobody has taken yet
 * @err: ends the work of every thread
 */
struct copy {
	struct dpu_region *region;
	struct dpu_part *part;
	u8 first_group;
	atomic_t next_group;
	int err;
};

struct helper {
	struct work_struct work;
	struct copy *copy;
};

static struct workqueue_struct *helpers_queue;

static int copy_lines(struct copy *copy, u8 members)
{
	struct dpu_part *part = copy->part;
	u32 address = part->address, end = address + part->length;

	while (address < end) {
		int err = READ_ONCE(copy->err) ?: dpu_region_checkpoint(copy->region);
		u32 size = dpu_run_part(address, end - address);

		if (err)
			return err;
		kernel_fpu_begin();
		dpu_window_transfer(&copy->region->window, &part->transfer, members, address, size);
		kernel_fpu_end();
		address += size;
	}
	return 0;
}

static void copy_groups(struct copy *copy)
{
	unsigned int nr_groups = DPU_NR_MEMBERS / hweight8(copy->first_group), group;

	while ((group = atomic_fetch_inc(&copy->next_group)) < nr_groups) {
		u8 members = dpu_members_of(copy->part->transfer.dpus) & copy->first_group << group;
		int err = members ? copy_lines(copy, members) : 0;

		if (err)
			WRITE_ONCE(copy->err, err);
	}
}

static void help(struct work_struct *work)
{
	copy_groups(container_of(work, struct helper, work)->copy);
}

int dpu_region_cpu_transfer(struct dpu_region *region, struct dpu_part *part)
{
	u8 members = dpu_members_of(part->transfer.dpus);
	unsigned int nr_pairs = hweight8((members | members >> NR_NEIGHBOUR_PAIRS) & 0xf);
	struct helper helpers[DPU_MAX_HELPERS];
	struct copy copy = {
		.region = region,
		.part = part,
		.first_group = part->nr_helpers < nr_pairs ? FIRST_NEIGHBOURS : 1,
	};

	for (unsigned int i = 0; i < part->nr_helpers; i++) {
		helpers[i].copy = &copy;
		INIT_WORK_ONSTACK(&helpers[i].work, help);
		queue_work_node(dev_to_node(region->dev), helpers_queue, &helpers[i].work);
	}
	copy_groups(&copy);
	/* A helper that has not started yet would find nothing left, so it is not waited for. */
	for (unsigned int i = 0; i < part->nr_helpers; i++) {
		cancel_work_sync(&helpers[i].work);
		destroy_work_on_stack(&helpers[i].work);
	}
	return copy.err;
}

int dpu_region_zero_lines(struct dpu_region *region, u8 members)
{
	for (u32 address = 0; members && address < DPU_MRAM_SIZE; address += DPU_RUN_SIZE) {
		int err = dpu_region_checkpoint(region);

		if (err)
			return err;
		kernel_fpu_begin();
		dpu_window_broadcast(&region->window, dpu_lines(members), 0, address, NULL,
				     DPU_RUN_SIZE);
		kernel_fpu_end();
	}
	return 0;
}

int dpu_cpu_copy_init(void)
{
	/* In sysfs an administrator can keep it off some CPUs. */
	helpers_queue = alloc_workqueue("dpu_copy", WQ_UNBOUND | WQ_SYSFS, 0);
	return helpers_queue ? 0 : -ENOMEM;
}

void dpu_cpu_copy_exit(void)
{
	destroy_workqueue(helpers_queue);
}
