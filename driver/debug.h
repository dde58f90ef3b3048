/* SPDX-License-Identifier: GPL-2.0 */
/* Stock kernels have no fault injection, so the driver brings its own: debugfs dpu/fail_nth. */
#ifndef DPU_DRIVER_DEBUG_H
#define DPU_DRIVER_DEBUG_H

#include <linux/debugfs.h>

#ifdef CONFIG_DPU_TEST

extern struct dentry *dpu_debugfs;

void dpu_debug_init(void);
void dpu_debug_exit(void);

/* Counts one fallible step, and says whether it is the one that must fail. */
bool dpu_step_fails(void);

/* Wrap a step that gives an errno, or one that gives a pointer or NULL. */
#define dpu_try(step) (dpu_step_fails() ? -ENOMEM : (step))
#define dpu_try_alloc(step) (dpu_step_fails() ? NULL : (step))

#else

/* debugfs makes nothing under a parent that is an error. */
#define dpu_debugfs ERR_PTR(-ENODEV)

static inline void dpu_debug_init(void)
{
}

static inline void dpu_debug_exit(void)
{
}

#define dpu_try(step) (step)
#define dpu_try_alloc(step) (step)

#endif

#endif
