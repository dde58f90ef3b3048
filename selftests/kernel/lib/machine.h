/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an administrator, or the testbed, can do to the machine. Each change is noted in memory
 * that outlives the test, so that machine_restore() undoes it even after a crash or a timeout.
 */
#ifndef SELFTESTS_KERNEL_MACHINE_H
#define SELFTESTS_KERNEL_MACHINE_H

#include "selftests/kernel/lib/system.h"

/* Tests use rank 0, and rank 1 as its bystander. */
#define NR_RANKS 2
#define RANK0 "/sys/class/dpu_rank/dpu_rank0/"
#define RANK1 "/sys/class/dpu_rank/dpu_rank1/"
#define RANK_N "/sys/class/dpu_rank/dpu_rank%u/"
#define PARAMETERS "/sys/module/dpu/parameters/"
#define DEBUGFS "/sys/kernel/debug/dpu/"

/* What selftests/kernel/run says of this boot, in the environment variable @name. */
s64 promised(const char *name);

/* One of rank 0's counters. */
s64 counter(const char *name);
bool state_is(const char *state);
/* Pages that anyone in the system has pinned now, and has ever pinned. */
s64 pinned_pages(void);
s64 pages_ever_pinned(void);
/* Objects from kmalloc() that the driver caused and that still exist, as slub_debug tracks them. */
s64 driver_allocations(void);
bool kernel_is_at_least(unsigned int major, unsigned int minor);

/* Writes a file as root. Its present content is what machine_restore() will write back. */
void change_setting(const char *path, const char *value);

/* These act on rank 0. The faults are those of testbed-fault. */
void inject_fault(const char *fault);
/* DMA hangs, and the driver waits for it longer than any test runs. */
void stall_dma(void);
void unbind_rank(void);
int bind_rank(void);
void rebind_rank(void);
void unplug_rank(void);
void plug_rank(void);

/* Takes every device through the sleep and the wake-up of a hibernation. */
void suspend_machine(void);

int unload_module(void);
/* @arguments may be NULL. They come after those that it had at first, and override them. */
int load_module(const char *arguments);

void machine_restore(void);

#endif
