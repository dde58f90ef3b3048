// SPDX-License-Identifier: GPL-2.0
/*
 * Which process holds a claim. A file passes through fork() and sockets without a word to its
 * driver, so the only way to know is to look.
 * checkpatch-ignore: OPEN_BRACE (it takes the start of for_each_thread for the name of a type)
 */
#include <linux/fdtable.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "driver/rank/rank.h"

/* An address space that keeps the file open by mapping it, or NULL. It is only for comparing. */
static const struct mm_struct *find_mapper(const struct dpu_claim *claim)
{
	struct address_space *mapping = claim->rank->inode->i_mapping;
	const struct mm_struct *mapper = NULL;
	struct rb_node *node;

	i_mmap_lock_read(mapping);
	for (node = rb_first_cached(&mapping->i_mmap); node && !mapper; node = rb_next(node)) {
		struct vm_area_struct *vma = rb_entry(node, struct vm_area_struct, shared.rb);

		if (vma->vm_file == claim->file)
			mapper = vma->vm_mm;
	}
	i_mmap_unlock_read(mapping);
	return mapper;
}

static int is_file(const void *wanted, struct file *file, unsigned int fd)
{
	return file == wanted;
}

/* Threads share their files, so the first that has not exited answers for all. */
static bool holds(struct task_struct *process, const struct file *file,
		  const struct mm_struct *mapper)
{
	struct task_struct *thread;

	for_each_thread(process, thread) {
		bool alive, found;

		task_lock(thread);
		alive = thread->files && thread->mm;
		found = alive &&
			(thread->mm == mapper || iterate_fd(thread->files, 0, is_file, file));
		task_unlock(thread);
		if (alive)
			return found;
	}
	return false;
}

/* Needs the RCU read lock. The opener is the likeliest, so it is tried first. */
static pid_t find_holder(const struct dpu_claim *claim, const struct mm_struct *mapper)
{
	struct task_struct *process = pid_task(claim->opener, PIDTYPE_TGID);

	if (process && holds(process, claim->file, mapper))
		return task_tgid_vnr(process);
	for_each_process(process) {
		if (task_tgid_vnr(process) && holds(process, claim->file, mapper))
			return task_tgid_vnr(process);
	}
	return 0;
}

pid_t dpu_claim_holder(const struct dpu_claim *claim)
{
	const struct mm_struct *mapper;
	pid_t holder;

	lockdep_assert_held(&claim->rank->state_lock);
	/* The file has no descriptor until open() returns. */
	if (claim->rank->phase == DPU_PREPARING)
		return pid_vnr(claim->opener);

	mapper = find_mapper(claim);
	rcu_read_lock();
	holder = find_holder(claim, mapper);
	rcu_read_unlock();
	return holder;
}
