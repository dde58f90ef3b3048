// SPDX-License-Identifier: GPL-2.0
/*
 * A DIMM sees a prefetch as a read, so Intel's prefetchers are off while one is in use. The CPU
 * hotplug callbacks do the work, which covers CPUs that come and go meanwhile.
 */
#include <asm/msr.h>
#include <asm/processor.h>
#include <linux/cpuhotplug.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/topology.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/region/dimm.h"

/* In MSR_MISC_FEATURE_CONTROL: both L2 prefetchers and both L1 prefetchers. */
#define ALL_PREFETCHERS_OFF 0xfULL

static DEFINE_MUTEX(holders_lock);
static unsigned int nr_holders;
/* The registered callbacks, or 0. */
static int hotplug_state;
/*
 * The bits that we set on each CPU. The threads of a core share the register, so the second one
 * finds them set already; restoring whole values would then leave the prefetchers off.
 */
static DEFINE_PER_CPU(u64, bits_set);

static int read_register(unsigned int cpu, u64 *value)
{
	const u64 *fake = dpu_debug_fake_msr(cpu);

	if (!fake)
		return rdmsrq_safe(MSR_MISC_FEATURE_CONTROL, value);
	*value = *fake;
	return 0;
}

static int write_register(unsigned int cpu, u64 value)
{
	u64 *fake = dpu_debug_fake_msr(cpu);

	if (!fake)
		return wrmsrq_safe(MSR_MISC_FEATURE_CONTROL, value);
	*fake = value;
	return 0;
}

/* Both callbacks run on @cpu. A hypervisor may withhold the register, which is not fatal. */
static int turn_off(unsigned int cpu)
{
	u64 value;

	per_cpu(bits_set, cpu) = 0;
	if (!read_register(cpu, &value) && !write_register(cpu, value | ALL_PREFETCHERS_OFF))
		per_cpu(bits_set, cpu) = ~value & ALL_PREFETCHERS_OFF;
	else
		pr_warn_once("cannot turn off the prefetchers of CPU %u\n", cpu);
	return 0;
}

static int restore(unsigned int cpu)
{
	unsigned int sibling = cpumask_any_but(topology_sibling_cpumask(cpu), cpu);
	u64 value;

	/* A thread that goes offline must not turn on the prefetchers of one that stays. */
	if (READ_ONCE(nr_holders) && sibling < nr_cpu_ids)
		per_cpu(bits_set, sibling) |= per_cpu(bits_set, cpu);
	else if (per_cpu(bits_set, cpu) && !read_register(cpu, &value))
		write_register(cpu, value & ~per_cpu(bits_set, cpu));
	return 0;
}

static int first_hold(void)
{
	bool intel = dpu_debug_choose_cpus(boot_cpu_data.x86_vendor == X86_VENDOR_INTEL);
	int state;

	if (!intel || !dpu_param(disable_prefetchers))
		return 0;

	state = dpu_try(cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "dpu:prefetch", turn_off, restore));
	if (state < 0)
		return state;
	hotplug_state = state;
	pr_info_once("CPU prefetchers are off while a rank is in use\n");
	return 0;
}

int dpu_prefetch_hold(void)
{
	int err;

	guard(mutex)(&holders_lock);
	err = nr_holders ? 0 : first_hold();
	if (!err)
		nr_holders++;
	return err;
}

void dpu_prefetch_release(void)
{
	guard(mutex)(&holders_lock);
	if (--nr_holders || !hotplug_state)
		return;
	cpuhp_remove_state(hotplug_state);
	hotplug_state = 0;
}
