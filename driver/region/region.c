// SPDX-License-Identifier: GPL-2.0
/* What all backends share: the window, the control interfaces, and the start and end of a use. */
#include <asm/fpu/api.h>
#include <asm/smp.h>
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>

#include "driver/debug.h"
#include "driver/region/region.h"

#define MAX_TEMPERATURE_READS 16

static DEFINE_MUTEX(flush_lock);
static u64 nr_flushes;

static int commit(struct dpu_port *port, const u64 words[DPU_NR_CIS])
{
	const struct dpu_window *window = &container_of(port, struct dpu_region, port)->window;

	if (window->split_commands) {
		dpu_window_commit(window, words);
	} else {
		kernel_fpu_begin();
		dpu_window_commit(window, words);
		kernel_fpu_end();
	}
	return 0;
}

static int update(struct dpu_port *port, u64 words[DPU_NR_CIS])
{
	dpu_window_update(&container_of(port, struct dpu_region, port)->window, words);
	return 0;
}

/* A stop must finish for a process that was killed, and on a rank that is being removed. */
static int link_checkpoint(struct dpu_region *region)
{
	if (region->started)
		return dpu_region_checkpoint(region);
	cond_resched();
	return 0;
}

static int link_run(struct dpu_link *link, struct dpu_command *commands, unsigned int count)
{
	struct dpu_region *region = container_of(link, struct dpu_region, link);

	return link_checkpoint(region) ?: dpu_link_run_on(link, &region->port, commands, count);
}

static int link_relax(struct dpu_link *link)
{
	usleep_range(50, 100);
	return link_checkpoint(container_of(link, struct dpu_region, link));
}

static void note_end_of_use(struct dpu_region *region)
{
	guard(mutex)(&flush_lock);
	region->flushes_at_stop = nr_flushes;
}

/*
 * An owner's store may wait in a cache for any time before it reaches the DIMM. Flushing a window
 * line by line would take a second, so every cache is written back instead. That stalls all CPUs
 * for milliseconds, so it is left until the rank is next used, when one flush serves many ranks.
 */
bool dpu_region_flush_caches(struct dpu_region *region)
{
	guard(mutex)(&flush_lock);
	if (region->window.coherent || region->flushes_at_stop != nr_flushes)
		return false;
	wbinvd_on_all_cpus();
	nr_flushes++;
	return true;
}

void dpu_region_init(struct dpu_region *region, struct device *dev, unsigned int number,
		     const struct dpu_region_ops *ops)
{
	dev_set_drvdata(dev, region);
	region->dev = dev;
	region->number = number;
	region->ops = ops;
	region->info.channel = DPU_CHANNEL_UNKNOWN;
	region->port = (struct dpu_port){ .commit = commit, .update = update };
	region->link = (struct dpu_link){
		.run = link_run,
		.relax = link_relax,
		.queue = region->queue,
		.capacity = ARRAY_SIZE(region->queue),
		.cis = DPU_ALL_CIS,
	};
	init_waitqueue_head(&region->wait);
	note_end_of_use(region);
}

int dpu_region_reject(struct dpu_region *region, int err, const char *format, ...)
{
	va_list arguments;

	/* These two say nothing about the hardware, and just fail the probe. */
	if (err == -ENOMEM || err == -EINTR)
		return err;
	va_start(arguments, format);
	vsnprintf(region->info.defect, sizeof(region->info.defect), format, arguments);
	va_end(arguments);
	return err;
}

static void release_window(void *data)
{
	struct dpu_region *region = data;

	release_mem_region(region->base, DPU_WINDOW_SIZE);
}

/* An exclusive claim also keeps /dev/mem, and a BAR's file in sysfs, away from the window. */
static int claim_window(struct dpu_region *region)
{
	struct resource *claim = request_mem_region_exclusive(region->base, DPU_WINDOW_SIZE,
							      KBUILD_MODNAME);

	if (!claim)
		return dpu_region_reject(region, -EBUSY, "another driver holds the window at %pa",
					 &region->base);
	return devm_add_action_or_reset(region->dev, release_window, region);
}

static bool is_write_back(void *address)
{
	unsigned int level;
	pte_t *entry = lookup_address((unsigned long)address, &level);

	return entry && !(pte_flags(*entry) & (_PAGE_PCD | _PAGE_PWT));
}

/*
 * User mappings take their cache type from the record that this mapping leaves in PAT, so it
 * covers the whole window and outlives them.
 */
int dpu_region_map(struct dpu_region *region, phys_addr_t base)
{
	void *window;
	int err;

	region->base = base;
	err = dpu_try(claim_window(region));
	if (err)
		return err;
	window = dpu_try_alloc(devm_memremap(region->dev, base, DPU_WINDOW_SIZE, MEMREMAP_WB));
	if (IS_ERR_OR_NULL(window))
		return -ENOMEM;

	region->window = (struct dpu_window){
		.base = window,
		.engine = dpu_copy_engine(dpu_simd_available()),
		.coherent = dpu_region_has(region, DPU_RANK_FEATURE_COHERENT),
		.split_commands = dpu_region_has(region, DPU_RANK_FEATURE_SPLIT_COMMANDS),
	};
	if (!region->window.split_commands && dpu_simd_available() != DPU_SIMD_AVX512)
		return dpu_region_reject(region, -ENODEV, "commands need a CPU with AVX-512");

	/* A request for write-back succeeds even where the MTRRs turn it into uncached. */
	region->info.write_back = is_write_back(window);
	if (!region->info.write_back && !region->window.split_commands)
		return dpu_region_reject(region, -ENODEV,
					 "the window is uncached, which could split a command");
	if (!region->info.write_back)
		dev_warn(region->dev, "the window is uncached, so it will be slow\n");
	region->info.reachable = true;
	return 0;
}

int dpu_region_set_clock(struct dpu_region *region, u32 fck_mhz, u32 divider)
{
	if (!fck_mhz || fck_mhz > U16_MAX || ((divider < 2 || divider > 4) && divider != 8))
		return dpu_region_reject(region, -EIO, "impossible clock: %u MHz divided by %u",
					 fck_mhz, divider);
	region->info.clock = (struct dpu_clock){ .fck_mhz = fck_mhz, .divider = divider };
	return 0;
}

/* Until the dead DPUs are known, a chip is sent only commands for the chip itself. */
int dpu_region_probe_chips(struct dpu_region *region)
{
	int err = dpu_try(dpu_control_probe(&region->link, region->info.byte_order));

	if (err)
		return dpu_region_reject(region, err, "no working control interface at %pa",
					 &region->base);
	region->info.chip_id = region->link.chip_id;
	if (region->link.cis != DPU_ALL_CIS)
		dev_warn(region->dev, "only the chips in the mask %#x answer\n", region->link.cis);
	return dpu_region_disable_dpus(region, ~dpu_link_dpus(&region->link));
}

/* A chip that has no DPU left is sent nothing more. */
int dpu_region_disable_dpus(struct dpu_region *region, u64 dpus)
{
	region->info.disabled_dpus |= dpus;
	region->link.cis = dpu_cis_of(~region->info.disabled_dpus);
	return region->link.cis ? 0 : dpu_region_reject(region, -ENODEV, "none of its DPUs works");
}

int dpu_region_checkpoint(struct dpu_region *region)
{
	cond_resched();
	if (READ_ONCE(region->halted))
		return -ENODEV;
	return fatal_signal_pending(current) ? -EINTR : 0;
}

void dpu_region_set_halted(struct dpu_region *region, bool halted)
{
	WRITE_ONCE(region->halted, halted);
	wake_up_all(&region->wait);
}

static int reset_chips(struct dpu_region *region)
{
	return dpu_control_reset(&region->link, &region->info.clock, ~region->info.disabled_dpus);
}

/*
 * The DPUs that work scrub themselves. The MRAM of a dead one may still hold what was written to
 * its line, so the CPU zeroes those lines.
 */
static int scrub_memories(struct dpu_region *region)
{
	u8 members = dpu_members_of(region->info.disabled_dpus);

	if (region->ops->clear)
		return region->ops->clear(region);
	return dpu_control_scrub(&region->link) ?: dpu_region_zero_lines(region, members);
}

/* Spends one command on each CI that needs it, so that the owner need not find the colour. */
static int zero_colour(struct dpu_region *region)
{
	struct dpu_command command = {};
	unsigned int ci;

	dpu_for_each_bit(ci, region->link.colour & region->link.cis)
		command.words[ci] = DPU_CI_IDENTITY;
	return dpu_exchange(&region->port, &region->link.colour, &command);
}

int dpu_region_start(struct dpu_region *region, enum dpu_start how)
{
	int err = dpu_try(region->ops->enable(region));

	if (err)
		return err;
	region->started = true;
	if (dpu_is_defective(&region->info))
		return 0;
	if (how != DPU_START_AS_IT_IS)
		err = dpu_try(reset_chips(region));
	if (!err && how == DPU_START_SCRUBBED)
		err = dpu_try(scrub_memories(region));
	/* Both have run programs, whose end is no news to the owner. */
	if (region->ops->drop_events)
		region->ops->drop_events(region);
	return err ?: dpu_try(zero_colour(region));
}

/* Needs no memory and ignores signals, so it fails only if the chips do. */
int dpu_region_stop(struct dpu_region *region, bool *kept)
{
	const struct dpu_region_info *info = &region->info;
	int err;

	region->started = false;
	/* The clock or the dead DPUs of a defective rank are unknown, so it cannot be set up. */
	if (dpu_is_defective(info))
		err = dpu_control_slow_down(&region->link);
	else
		err = dpu_control_shutdown(&region->link, &info->clock, ~info->disabled_dpus, kept);
	region->ops->disable(region);
	note_end_of_use(region);
	return err;
}

static int band_of(u64 result)
{
	return hweight8(dpu_ci_byte(result, DPU_CI_TEMPERATURE_BYTE));
}

/* A command would ruin the owner's, but reading a result has no effect. */
static int overhear_band(struct dpu_region *region, unsigned int ci)
{
	int previous = -ENODATA;

	for (unsigned int reads = 0; reads < MAX_TEMPERATURE_READS; reads++) {
		u64 words[DPU_NR_CIS];
		int band;

		dpu_window_update(&region->window, words);
		band = dpu_ci_is_result(words[ci]) ? band_of(words[ci]) : -ENODATA;
		/* One read may be torn by the owner's next command. */
		if (band >= 0 && band == previous)
			return band;
		previous = band;
	}
	return -ENODATA;
}

/* Every result tells the temperature. */
int dpu_region_temperature_band(struct dpu_region *region, unsigned int ci)
{
	struct dpu_command command = {};
	int err;

	if (region->started)
		return overhear_band(region, ci);
	command.words[ci] = DPU_CI_IDENTITY;
	err = dpu_exchange(&region->port, &region->link.colour, &command);
	if (err)
		return err;
	return band_of(command.words[ci]);
}

int dpu_region_set_led(struct dpu_region *region, bool on)
{
	int err;

	if (!region->ops->set_led)
		return -EOPNOTSUPP;
	err = region->ops->enable(region);
	if (err)
		return err;
	err = region->ops->set_led(region, on);
	region->ops->disable(region);
	return err;
}
