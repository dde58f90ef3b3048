// SPDX-License-Identifier: MIT
/* What a rank is, and how it is being used, for those who ask. */
#include "libdpu-shim/api/allocation.h"

static void describe_hardware(struct dpu_hw_description_t *hw, const struct dpu_site *site,
			      struct dpu_clock clock)
{
	const struct dpu_chip *chip = dpu_chip_from_id(site->rank.chip_id);

	hw->signature.chip_id = site->rank.chip_id;
	hw->timings.fck_frequency_in_mhz = clock.fck_mhz;
	hw->timings.clock_division = clock.divider;
	hw->topology.nr_of_control_interfaces = DPU_NR_CIS;
	hw->topology.nr_of_dpus_per_control_interface = DPU_NR_MEMBERS;
	hw->topology.ci_mask = site->cis;
	hw->memories.mram_size = DPU_MRAM_SIZE;
	hw->memories.wram_size = chip->wram_size / sizeof(dpuword_t);
	hw->memories.iram_size = chip->iram_size;
	hw->memories.ci_pc_lsb_nr_phys_bits = DPU_CI_PC_LOW_BITS;
	hw->dpu.nr_of_threads = chip->nr_threads;
	hw->dpu.nr_of_atomic_bits = chip->nr_atomic_bits;
	hw->dpu.nr_of_notify_bits = chip->nr_run_bits - chip->nr_threads;
	hw->dpu.nr_of_work_registers_per_thread = DPU_NR_REGISTERS;
}

dpu_description_t dpu_describe(const struct dpu_site *site, const struct dpu_profile *profile)
{
	dpu_description_t description = calloc(1, sizeof(*description));

	if (!description)
		return NULL;
	describe_hardware(&description->hw, site, dpu_site_clock(site, profile));
	description->type = site->rank.backend;
	description->configuration.api_must_switch_mram_mux = !profile->disable_mux_switch;
	description->configuration.init_mram_mux = true;
	description->configuration.ignore_vpd = profile->ignore_vpd;
	description->configuration.disable_reset_on_alloc = profile->disable_reset;
	description->refcount = 1;
	return description;
}

dpu_description_t dpu_get_description(struct dpu_rank_t *rank)
{
	return dpu_allocated(rank)->description;
}

dpu_error_t dpu_get_profile_description(const char *argument, dpu_description_t *description)
{
	const struct dpu_backend *backend;
	const struct dpu_site *site;
	struct dpu_profile profile;
	struct dpu_site *sites;
	dpu_error_t error;
	u32 count;

	error = dpu_profile_read(&profile, argument);
	if (error)
		return error;
	error = dpu_list_sites(&profile, &backend, &sites, &count);
	if (error)
		return dpu_fail(error, "%s", dpu_detail());
	error = dpu_typical_site(sites, count, &site);
	*description = error ? NULL : dpu_describe(site, &profile);
	free(sites);
	if (error)
		return dpu_fail(error, "%s", dpu_detail());
	return *description ? DPU_OK : dpu_out_of_memory();
}

void dpu_acquire_description(dpu_description_t description)
{
	__atomic_add_fetch(&description->refcount, 1, __ATOMIC_RELAXED);
}

void dpu_free_description(dpu_description_t description)
{
	if (description && !__atomic_sub_fetch(&description->refcount, 1, __ATOMIC_ACQ_REL))
		free(description);
}

dpu_error_t dpu_shim_get_usage(struct dpu_set_t set, struct dpu_shim_usage *out)
{
	dpu_error_t error = dpu_set_check(set);
	struct dpu_transport *transport;
	struct dpu_shim_usage usage;
	struct dpu_rank_t *rank;

	if (error)
		return error;
	if (dpu_set_nr_ranks(set) != 1)
		return dpu_fail(DPU_ERR_INVALID_DPU_SET, "usage is kept for one rank, not for %u",
				dpu_set_nr_ranks(set));
	rank = dpu_set_rank(set, 0);
	transport = rank->transport;
	dpu_lock_rank(rank);
	usage = transport->usage;
	dpu_unlock_rank(rank);

	usage.size = min_t(u32, out->size, sizeof(usage));
	usage.backend = dpu_allocated(rank)->description->type;
	usage.wait_ioctls = transport->wait_ioctls;
	snprintf(usage.control_path, sizeof(usage.control_path), "%s", transport->control_path);
	snprintf(usage.data_path, sizeof(usage.data_path), "%s", transport->data->name);
	snprintf(usage.simd, sizeof(usage.simd), "%s",
		 dpu_simd_name(dpu_profile_simd(&rank->profile)));
	memcpy(out, &usage, usage.size);
	return DPU_OK;
}

const char *dpu_shim_version(void)
{
	return DPU_STACK_VERSION;
}
