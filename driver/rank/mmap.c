// SPDX-License-Identifier: GPL-2.0
/* Mappings of the window, through either node. A mapping's private data is its claim's id. */
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "driver/debug.h"
#include "driver/rank/rank.h"

#define WINDOW_PAGES (DPU_WINDOW_SIZE >> PAGE_SHIFT)

static struct dpu_rank *rank_of_vma(struct vm_area_struct *vma)
{
	return vma->vm_file->f_mapping->host->i_private;
}

static bool is_usable(struct dpu_rank *rank)
{
	lockdep_assert_held(&rank->state_lock);
	return rank->health == DPU_ONLINE && rank->phase == DPU_OWNED;
}

static bool is_valid(struct dpu_rank *rank, struct vm_area_struct *vma)
{
	struct dpu_claim *claim;

	list_for_each_entry(claim, &rank->claims, link) {
		if (claim->id == (unsigned long)vma->vm_private_data)
			return is_usable(rank);
	}
	return false;
}

static u64 window_offset(struct vm_area_struct *vma, unsigned long address)
{
	return ((u64)vma->vm_pgoff << PAGE_SHIFT) + (address - vma->vm_start);
}

static bool is_withheld(struct dpu_rank *rank, u64 offset)
{
	return rank->mode != DPU_RANK_MODE_PERF && offset & DPU_WINDOW_CONTROL_BIT;
}

/* A window is two million pages, so one fault fills a whole page table. */
static vm_fault_t insert_pages(struct dpu_rank *rank, struct vm_fault *vmf)
{
	struct vm_area_struct *vma = vmf->vma;
	unsigned long address = max(vmf->address & PMD_MASK, vma->vm_start);
	unsigned long end = pmd_addr_end(address, vma->vm_end);

	if (is_withheld(rank, window_offset(vma, vmf->address)))
		return VM_FAULT_SIGBUS;

	for (; address < end; address += PAGE_SIZE) {
		u64 offset = window_offset(vma, address);
		vm_fault_t result;

		if (is_withheld(rank, offset))
			continue;
		result = vmf_insert_pfn(vma, address, PHYS_PFN(rank->region->base + offset));
		if (result & VM_FAULT_ERROR)
			return result;
	}
	atomic64_inc(&rank->counters.page_faults);
	return VM_FAULT_NOPAGE;
}

static vm_fault_t insert_huge_page(struct dpu_rank *rank, struct vm_fault *vmf)
{
	struct vm_area_struct *vma = vmf->vma;
	unsigned long address = vmf->address & PMD_MASK;
	phys_addr_t page = rank->region->base + window_offset(vma, address);
	vm_fault_t result;

	if (rank->mode != DPU_RANK_MODE_PERF || address < vma->vm_start ||
	    address + PMD_SIZE > vma->vm_end || !IS_ALIGNED(page, PMD_SIZE))
		return VM_FAULT_FALLBACK;

	result = vmf_insert_pfn_pmd(vmf, PHYS_PFN(page), vmf->flags & FAULT_FLAG_WRITE);
	if (result == VM_FAULT_NOPAGE)
		atomic64_inc(&rank->counters.huge_faults);
	return result;
}

static vm_fault_t fault_order(struct vm_fault *vmf, unsigned int order)
{
	struct dpu_rank *rank = rank_of_vma(vmf->vma);
	vm_fault_t result = VM_FAULT_FALLBACK;

	down_read(&rank->state_lock);
	if (!is_valid(rank, vmf->vma))
		result = VM_FAULT_SIGBUS;
	else if (order == 0)
		result = insert_pages(rank, vmf);
	else if (order == PMD_SHIFT - PAGE_SHIFT)
		result = insert_huge_page(rank, vmf);
	up_read(&rank->state_lock);
	return result;
}

static vm_fault_t fault(struct vm_fault *vmf)
{
	return fault_order(vmf, 0);
}

/*
 * fork() copies a huge entry without checking it under its lock, so it could bring back one that
 * is being revoked. With this flag a child inherits the mapping but no entries, and has to fault.
 * It is set here, on the child's copy, because madvise() can clear it on the parent's.
 */
static void open_copy(struct vm_area_struct *vma)
{
	vm_flags_set(vma, VM_WIPEONFORK);
}

static const struct vm_operations_struct window_vm_ops = {
	.open = open_copy,
	.fault = fault,
	.huge_fault = DPU_HUGE_FAULT(fault_order),
};

/* A rank that has no mode yet gets @implied_mode. */
static int bind_to_claim(struct dpu_claim *claim, struct vm_area_struct *vma,
			 enum dpu_rank_mode implied_mode)
{
	struct dpu_rank *rank = claim->rank;
	int err;

	/* A private mapping would need copies of pages that have no struct page. */
	if (!(vma->vm_flags & VM_MAYSHARE) || vma->vm_pgoff > WINDOW_PAGES ||
	    vma_pages(vma) > WINDOW_PAGES - vma->vm_pgoff)
		return -EINVAL;

	if (rank->mode == DPU_RANK_MODE_NONE) {
		err = dpu_rank_set_mode(rank, implied_mode);
		if (err)
			return err;
	}
	if (rank->mode != implied_mode && rank->mode != DPU_RANK_MODE_PERF)
		return -EPERM;

	vma->vm_private_data = (void *)claim->id;
	WRITE_ONCE(rank->was_mapped, true);
	return 0;
}

/* Not under state_lock: this takes the mapping's own lock, which faults hold outside it. */
static void set_up_vma(struct vm_area_struct *vma)
{
	vm_flags_set(vma, VM_IO | VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP | VM_HUGEPAGE);
	vma->vm_ops = &window_vm_ops;
}

int dpu_rank_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct dpu_claim *claim = file->private_data;
	struct dpu_rank *rank = claim->rank;
	int err = -ENODEV;

	down_write(&rank->state_lock);
	if (dpu_claim_alive(claim))
		err = dpu_try(bind_to_claim(claim, vma, DPU_RANK_MODE_HYBRID));
	up_write(&rank->state_lock);
	if (!err)
		set_up_vma(vma);
	return err;
}

static struct dpu_claim *claim_of_this_process(struct dpu_rank *rank)
{
	struct dpu_claim *claim;

	list_for_each_entry(claim, &rank->claims, link) {
		if (claim->opener == task_tgid(current))
			return claim;
	}
	return NULL;
}

static int dax_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct dpu_rank *rank = file->private_data;
	struct dpu_claim *claim;
	int err;

	down_write(&rank->state_lock);
	claim = claim_of_this_process(rank);
	if (claim && is_usable(rank))
		err = dpu_try(bind_to_claim(claim, vma, DPU_RANK_MODE_PERF));
	else
		err = rank->health == DPU_ONLINE ? -EPERM : -ENODEV;
	up_write(&rank->state_lock);
	if (!err)
		set_up_vma(vma);
	return err;
}

static int dax_open(struct inode *inode, struct file *file)
{
	struct dpu_rank *rank = container_of(inode->i_cdev, struct dpu_rank, dax.cdev);

	file->private_data = rank;
	file->f_mapping = rank->inode->i_mapping;
	return 0;
}

const struct file_operations dpu_dax_fops = {
	.owner = THIS_MODULE,
	.open = dax_open,
	.mmap = dax_mmap,
	.get_unmapped_area = thp_get_unmapped_area,
};
