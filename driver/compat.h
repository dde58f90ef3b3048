/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that differs between the supported kernels, 6.1 and 6.12.
 * checkpatch-ignore: LINUX_VERSION_CODE,CONSTANT_COMPARISON,MACRO_ARG_UNUSED (that is its job)
 */
#ifndef DPU_DRIVER_COMPAT_H
#define DPU_DRIVER_COMPAT_H

#include <linux/mm.h>
#include <linux/pfn_t.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

/* The member of struct platform_driver for a remove function that returns nothing. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
#define DPU_PLATFORM_REMOVE remove_new
#else
#define DPU_PLATFORM_REMOVE remove
#endif

/* Before 6.12, memory without struct page cannot have huge mappings. */
#ifdef CONFIG_ARCH_SUPPORTS_PMD_PFNMAP
#define DPU_HUGE_FAULT(handler) (handler)

static inline vm_fault_t dpu_insert_huge_page(struct vm_fault *vmf, unsigned long pfn)
{
	return vmf_insert_pfn_pmd(vmf, __pfn_to_pfn_t(pfn, PFN_DEV), vmf->flags & FAULT_FLAG_WRITE);
}
#else
#define DPU_HUGE_FAULT(handler) NULL

static inline vm_fault_t dpu_insert_huge_page(struct vm_fault *vmf, unsigned long pfn)
{
	return VM_FAULT_FALLBACK;
}
#endif

#endif
