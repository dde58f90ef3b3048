// SPDX-License-Identifier: GPL-2.0
/* Stock kernels have no fault injection, and emulators ignore MSRs, so tests get both from here. */
#include <linux/atomic.h>
#include <linux/percpu.h>

#include "driver/debug.h"
#include "driver/rank/rank.h"

enum fake_cpu {
	FAKE_NONE,
	FAKE_INTEL,
};

static struct dentry *directory;
static atomic_t fail_nth;
static u8 fake_cpu, chosen_cpu;
static DEFINE_PER_CPU(u64, fake_msr);

bool dpu_step_fails(void)
{
	return atomic_dec_if_positive(&fail_nth) == 0;
}

bool dpu_debug_choose_cpus(bool intel)
{
	chosen_cpu = READ_ONCE(fake_cpu);
	return chosen_cpu == FAKE_NONE ? intel : chosen_cpu == FAKE_INTEL;
}

u64 *dpu_debug_fake_msr(unsigned int cpu)
{
	return chosen_cpu == FAKE_NONE ? NULL : per_cpu_ptr(&fake_msr, cpu);
}

static int set_offline(void *rank, u64 value)
{
	if (value != 1)
		return -EINVAL;
	dpu_rank_fail(rank, "asked for through debugfs");
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(offline_fops, NULL, set_offline, "%llu\n");

struct dentry *dpu_debug_add_rank(struct dpu_rank *rank)
{
	struct dentry *own = debugfs_create_dir(dev_name(&rank->node.dev), directory);

	debugfs_create_file_unsafe("offline", 0200, own, rank, &offline_fops);
	return own;
}

void dpu_debug_init(void)
{
	struct dentry *prefetch;
	unsigned int cpu;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_atomic_t("fail_nth", 0600, directory, &fail_nth);

	prefetch = debugfs_create_dir("prefetch", directory);
	debugfs_create_u8("fake_cpu", 0600, prefetch, &fake_cpu);
	for_each_cpu(cpu, cpu_possible_mask) {
		char name[16];

		snprintf(name, sizeof(name), "cpu%u", cpu);
		debugfs_create_x64(name, 0600, prefetch, per_cpu_ptr(&fake_msr, cpu));
	}
}

void dpu_debug_exit(void)
{
	debugfs_remove(directory);
}
