/* SPDX-License-Identifier: GPL-2.0 */
/* Scaffolding for the kselftests, in debugfs. Without CONFIG_DPU_TEST none of it is built. */
#ifndef DPU_DRIVER_DEBUG_H
#define DPU_DRIVER_DEBUG_H

#include <linux/debugfs.h>

struct dpu_rank;

#ifdef CONFIG_DPU_TEST

void dpu_debug_init(void);
void dpu_debug_exit(void);
struct dentry *dpu_debug_add_rank(struct dpu_rank *rank);

/* Decides, until the next call, whether the CPUs are faked. Returns whether they are Intel's. */
bool dpu_debug_choose_cpus(bool intel);
/* What stands for the prefetchers' MSR of @cpu, or NULL if the real one is to be used. */
u64 *dpu_debug_fake_msr(unsigned int cpu);

/* Counts one fallible step, and says whether it is the one that must fail. */
bool dpu_step_fails(void);

/* Wrap a step that gives an errno, or one that gives a pointer or NULL. */
#define dpu_try(step) (dpu_step_fails() ? -ENOMEM : (step))
#define dpu_try_alloc(step) (dpu_step_fails() ? NULL : (step))

#else

static inline void dpu_debug_init(void)
{
}

static inline void dpu_debug_exit(void)
{
}

static inline struct dentry *dpu_debug_add_rank(struct dpu_rank *rank)
{
	return NULL;
}

static inline bool dpu_debug_choose_cpus(bool intel)
{
	return intel;
}

static inline u64 *dpu_debug_fake_msr(unsigned int cpu)
{
	return NULL;
}

#define dpu_try(step) (step)
#define dpu_try_alloc(step) (step)

#endif

#endif
