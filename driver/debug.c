// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>

#include "driver/debug.h"

struct dentry *dpu_debugfs;
static atomic_t fail_nth;

bool dpu_step_fails(void)
{
	return atomic_dec_if_positive(&fail_nth) == 0;
}

void dpu_debug_init(void)
{
	dpu_debugfs = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_atomic_t("fail_nth", 0600, dpu_debugfs, &fail_nth);
}

void dpu_debug_exit(void)
{
	debugfs_remove(dpu_debugfs);
}
