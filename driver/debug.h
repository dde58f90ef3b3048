/* SPDX-License-Identifier: GPL-2.0 */
/* Stock kernels have no fault injection, so the driver brings its own: debugfs dpu/fail_nth. */
#ifndef DPU_DRIVER_DEBUG_H
#define DPU_DRIVER_DEBUG_H

#include <linux/debugfs.h>

extern struct dentry *dpu_debugfs;

void dpu_debug_init(void);
void dpu_debug_exit(void);

/* Counts one fallible step, and says whether it is the one that must fail. */
bool dpu_step_fails(void);

/* Wrap a step that gives an errno, or one that gives a pointer or NULL. */
#define dpu_try(step) (dpu_step_fails() ? -ENOMEM : (step))
#define dpu_try_alloc(step) (dpu_step_fails() ? NULL : (step))

#endif
