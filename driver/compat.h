/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The newest kernel's interfaces, on every kernel since 5.10. compat.mk sets the DPU_HAVE_ macros,
 * and includes this file in each source of driver/.
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE (the kernel chose these macros' arguments)
 */
#ifndef DPU_DRIVER_COMPAT_H
#define DPU_DRIVER_COMPAT_H

/* Before 5.16 this has kvmalloc(), which is now in linux/slab.h. */
#include <linux/mm.h>
#include <linux/pm.h>
#include <linux/slab.h>

#ifndef DPU_HAVE_CLEANUP
#include "driver/compat-cleanup.h"
#elif !defined(DPU_HAVE_FREE_KVFREE)
/* checkpatch-ignore: SUSPECT_CODE_INDENT, as it takes this argument for a statement. */
DEFINE_FREE(kvfree, void *, if (!IS_ERR_OR_NULL(_T)) kvfree(_T))
#endif

#ifndef DPU_HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

/*
 * A kernel without this option has no huge mappings of memory that lacks struct page, and may give
 * the handler something other than an order.
 */
#ifndef CONFIG_ARCH_SUPPORTS_PMD_PFNMAP
#define DPU_HUGE_FAULT(handler) NULL
#define vmf_insert_pfn_pmd(vmf, pfn, write) VM_FAULT_FALLBACK
#else
#define DPU_HUGE_FAULT(handler) (handler)
#ifdef DPU_HAVE_PFN_T
#include <linux/pfn_t.h>
#define vmf_insert_pfn_pmd(vmf, pfn, write) \
	vmf_insert_pfn_pmd(vmf, __pfn_to_pfn_t(pfn, PFN_DEV), write)
#endif
#endif

/* Such a kernel marks no range as a CXL window, so this matches none. */
#ifndef DPU_HAVE_IORES_DESC_CXL
#define IORES_DESC_CXL ULONG_MAX
#endif

#ifndef DPU_HAVE_MSRQ
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

/* After a platform driver's remove function; then `.remove = DPU_REMOVE(function)`. */
#ifdef DPU_HAVE_VOID_REMOVE
#define DPU_DEFINE_REMOVE(function) static_assert(true)
#define DPU_REMOVE(function) (function)
#else
#define DPU_DEFINE_REMOVE(function)                             \
	static int function##_int(struct platform_device *pdev) \
	{                                                       \
		function(pdev);                                 \
		return 0;                                       \
	}                                                       \
	static_assert(true)
#define DPU_REMOVE(function) function##_int
#endif

/* The qualifier of a struct bin_attribute. */
#ifdef DPU_HAVE_CONST_BIN_ATTRIBUTE
#define DPU_BIN_CONST const
#else
#define DPU_BIN_CONST
#endif

#ifndef DEFINE_SIMPLE_DEV_PM_OPS
#define DEFINE_SIMPLE_DEV_PM_OPS SIMPLE_DEV_PM_OPS
#endif

#ifndef pm_sleep_ptr
#define pm_sleep_ptr(ops) (IS_ENABLED(CONFIG_PM_SLEEP) ? (ops) : NULL)
#endif

#endif
