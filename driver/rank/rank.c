// SPDX-License-Identifier: GPL-2.0
/* A rank's two devices, from registration to the last reference. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/poll.h>
#include <linux/pseudo_fs.h>
#include <linux/slab.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/rank/rank.h"

/* The rank nodes come first, then the dax nodes. */
#define NR_MINORS (2 * DPU_MAX_RANKS)
#define DPU_FS_MAGIC 0x64707566

static dev_t first_devt;
static struct vfsmount *inode_mount;

static struct class rank_class = { .name = "dpu_rank", .dev_groups = dpu_rank_groups };
static struct class dax_class = { .name = "dpu_dax", .dev_groups = dpu_dax_groups };

static __poll_t rank_poll(struct file *file, struct poll_table_struct *table)
{
	struct dpu_claim *claim = file->private_data;
	struct dpu_rank *rank = claim->rank;

	poll_wait(file, &rank->wait, table);
	/* Pairs with the barrier in wake_up_all(), so that no change is missed. */
	smp_mb();
	if (!dpu_claim_alive(claim))
		return EPOLLERR | EPOLLHUP;
	return atomic_read(&rank->event_pending) ? EPOLLIN | EPOLLRDNORM : 0;
}

static const struct file_operations rank_fops = {
	.owner = THIS_MODULE,
	.open = dpu_rank_open,
	.release = dpu_rank_release,
	.unlocked_ioctl = dpu_rank_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = dpu_rank_mmap,
	.get_unmapped_area = thp_get_unmapped_area,
	.poll = rank_poll,
};

static void free_rank(struct device *dev)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);

	iput(rank->inode);
	sysfs_put(rank->state_file);
	dpu_user_clear(&rank->data_owner);
	mutex_destroy(&rank->io_lock);
	kfree(rank);
}

static void release_dax(struct device *dev)
{
	struct dpu_rank *rank = dev_get_drvdata(dev);

	put_device(&rank->node.dev);
}

static void init_node(struct dpu_rank *rank, struct dpu_node *node, struct class *class,
		      const struct file_operations *fops, void (*release)(struct device *dev))
{
	device_initialize(&node->dev);
	node->dev.class = class;
	node->dev.parent = rank->region->dev;
	node->dev.release = release;
	dev_set_drvdata(&node->dev, rank);
	cdev_init(&node->cdev, fops);
	node->cdev.owner = THIS_MODULE;
}

/* The first reference to the rank belongs to its dax device. */
static struct dpu_rank *alloc_rank(struct dpu_region *region)
{
	struct dpu_rank *rank = dpu_try_alloc(kzalloc(sizeof(*rank), GFP_KERNEL));

	if (!rank)
		return NULL;
	rank->region = region;
	rank->info = region->info;
	rank->id = region->number;
	rank->in_service = true;
	rank->allowed_modes = dpu_param(allowed_modes);
	init_waitqueue_head(&rank->wait);
	mutex_init(&rank->io_lock);
	init_rwsem(&rank->state_lock);
	INIT_LIST_HEAD(&rank->claims);
	init_node(rank, &rank->node, &rank_class, &rank_fops, free_rank);
	init_node(rank, &rank->dax, &dax_class, &dpu_dax_fops, release_dax);
	return rank;
}

static int prepare_nodes(struct dpu_rank *rank)
{
	struct inode *inode = dpu_try_alloc(alloc_anon_inode(inode_mount->mnt_sb));
	int err;

	if (IS_ERR_OR_NULL(inode))
		return -ENOMEM;
	inode->i_private = rank;
	rank->inode = inode;
	rank->node.dev.devt = first_devt + rank->id;
	rank->dax.dev.devt = first_devt + DPU_MAX_RANKS + rank->id;
	err = dpu_try(dev_set_name(&rank->node.dev, "dpu_rank%u", rank->id));
	if (err)
		return err;
	/* The vendor's library looks for "dax*", and device-dax has the names "daxN.M". */
	return dpu_try(dev_set_name(&rank->dax.dev, "dax_dpu%u", rank->id));
}

/* Shuts users out, and lets go of the region. */
static void detach(struct dpu_rank *rank)
{
	down_write(&rank->state_lock);
	dpu_rank_set_health(rank, DPU_GONE);
	up_write(&rank->state_lock);
	dpu_rank_revoke(rank, "its device is being removed");

	guard(mutex)(&rank->io_lock);
	if (rank->was_mapped)
		dpu_region_flush_caches(rank->region);
	down_write(&rank->state_lock);
	rank->region->rank = NULL;
	rank->region = NULL;
	up_write(&rank->state_lock);
}

static void find_state_file(struct dpu_rank *rank)
{
	struct kernfs_node *file = sysfs_get_dirent(rank->node.dev.kobj.sd, "state");

	guard(rwsem_write)(&rank->state_lock);
	rank->state_file = file;
}

static void log_arrival(struct dpu_rank *rank, struct dpu_region *region)
{
	const struct dpu_region_info *info = &rank->info;

	if (dpu_is_defective(info))
		dev_err(region->dev, "%s: offline: %s\n", dev_name(&rank->node.dev), info->defect);
	else
		dev_info(region->dev,
			 "%s: %u working DPUs, chip %#x, %u MHz, node %d, window at %pa\n",
			 dev_name(&rank->node.dev), (u32)hweight64(~info->disabled_dpus),
			 info->chip_id, info->clock.fck_mhz / info->clock.divider,
			 dev_to_node(region->dev), &region->base);
}

int dpu_rank_register(struct dpu_region *region)
{
	struct dpu_rank *rank = alloc_rank(region);
	int err;

	if (!rank)
		return -ENOMEM;
	region->rank = rank;

	err = prepare_nodes(rank) ?: dpu_hwmon_add(rank);
	if (err)
		goto err_put;
	err = dpu_try(cdev_device_add(&rank->dax.cdev, &rank->dax.dev));
	if (err)
		goto err_detach;
	err = dpu_try(cdev_device_add(&rank->node.cdev, &rank->node.dev));
	if (err)
		goto err_dax;

	find_state_file(rank);
	rank->debugfs = dpu_debug_add_rank(rank);
	log_arrival(rank, region);
	return 0;

err_dax:
	cdev_device_del(&rank->dax.cdev, &rank->dax.dev);
err_detach:
	/* A cdev can be opened before its device has been added. */
	detach(rank);
	dpu_hwmon_remove(rank);
err_put:
	put_device(&rank->dax.dev);
	return err;
}

void dpu_rank_unregister(struct dpu_region *region)
{
	struct dpu_rank *rank = region->rank;

	detach(rank);
	debugfs_remove(rank->debugfs);
	cdev_device_del(&rank->node.cdev, &rank->node.dev);
	cdev_device_del(&rank->dax.cdev, &rank->dax.dev);
	dpu_hwmon_remove(rank);
	put_device(&rank->dax.dev);
}

static int init_fs_context(struct fs_context *context)
{
	return init_pseudo(context, DPU_FS_MAGIC) ? 0 : -ENOMEM;
}

/* It has no owner, because its mount lasts as long as the module and would pin it. */
static struct file_system_type inode_fs = {
	.name = KBUILD_MODNAME,
	.init_fs_context = init_fs_context,
	.kill_sb = kill_anon_super,
};

int dpu_rank_init(void)
{
	int err;

	inode_mount = kern_mount(&inode_fs);
	if (IS_ERR(inode_mount))
		return PTR_ERR(inode_mount);
	err = alloc_chrdev_region(&first_devt, 0, NR_MINORS, KBUILD_MODNAME);
	if (err)
		goto err_mount;
	err = class_register(&rank_class);
	if (err)
		goto err_minors;
	err = class_register(&dax_class);
	if (err)
		goto err_class;
	return 0;

err_class:
	class_unregister(&rank_class);
err_minors:
	unregister_chrdev_region(first_devt, NR_MINORS);
err_mount:
	kern_unmount(inode_mount);
	return err;
}

void dpu_rank_exit(void)
{
	class_unregister(&dax_class);
	class_unregister(&rank_class);
	unregister_chrdev_region(first_devt, NR_MINORS);
	kern_unmount(inode_mount);
}
