// SPDX-License-Identifier: MIT
/* A rank's life: opening, resetting and closing it. */
#include <dpu_program.h>

#include "libdpu-shim/rank/rank.h"

/* For a driver that does not know. They are the vendor's. */
#define DEFAULT_FCK_MHZ 1000
#define DEFAULT_CLOCK_DIVIDER 2

dpu_error_t dpu_rank_check(struct dpu_rank_t *rank, int status, const char *doing)
{
	dpu_error_t error = DPU_ERR_DRIVER;
	const char *cause;

	if (!status)
		return DPU_OK;
	cause = strerror(-status);
	switch (-status) {
	case ETIMEDOUT:
		error = DPU_ERR_TIMEOUT;
		cause = "the hardware did not answer in time";
		break;
	case EBUSY:
		error = DPU_ERR_MRAM_BUSY;
		cause = "the mux has the MRAM with its DPU, so nothing was moved";
		break;
	case ENOMEM:
		error = DPU_ERR_SYSTEM;
		break;
	case EIO:
		cause = "the hardware reported a failure, or gave a wrong answer";
		break;
	case EFAULT:
		cause = "a host buffer is not mapped, or is not writable";
		break;
	case ENODEV:
		cause = "it is offline, or has been removed";
		break;
	}
	return dpu_fail(error, "rank %u: %s: %s", dpu_rank_number(rank), doing, cause);
}

struct dpu_clock dpu_site_clock(const struct dpu_site *site, const struct dpu_profile *profile)
{
	struct dpu_clock clock = { site->rank.fck_mhz ?: DEFAULT_FCK_MHZ,
				   site->rank.clock_divider ?: DEFAULT_CLOCK_DIVIDER };

	if (profile->fck_frequency)
		clock.fck_mhz = profile->fck_frequency;
	if (profile->clock_division)
		clock.divider = profile->clock_division;
	return clock;
}

static dpu_error_t check_clock(const struct dpu_site *site, struct dpu_clock clock)
{
	u8 divider = clock.divider;

	if (divider >= site->rank.clock_divider &&
	    (divider == 2 || divider == 3 || divider == 4 || divider == 8))
		return DPU_OK;
	return dpu_fail_quietly(
		DPU_ERR_ALLOCATION,
		"rank %u cannot run with clockDivision=%u: it is 2, 3, 4 or 8, and for this rank at least %u",
		site->rank.number, divider, site->rank.clock_divider);
}

dpu_error_t dpu_rank_open(struct dpu_rank_t *rank, const struct dpu_backend *backend,
			  const struct dpu_site *site, const struct dpu_profile *profile)
{
	dpu_error_t error;

	rank->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	rank->generation = dpu_generation;
	rank->profile = *profile;
	rank->chip = dpu_chip_from_id(site->rank.chip_id);
	rank->clock = dpu_site_clock(site, profile);
	rank->id = site->rank.backend << DPU_TARGET_SHIFT | site->rank.number;
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		rank->dpus[dpu] = (struct dpu_t){ .rank = rank, .number = dpu };

	error = check_clock(site, rank->clock);
	return error ?: dpu_transport_open(backend, site, &rank->profile, &rank->transport);
}

void dpu_rank_close(struct dpu_rank_t *rank)
{
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		dpu_free_program(rank->dpus[dpu].program);
	dpu_transport_close(rank->transport);
	pthread_mutex_destroy(&rank->lock);
	free(rank->gathered);
}

static dpu_error_t finish_reset(struct dpu_rank_t *rank, int status, u64 dpus)
{
	const struct dpu_backend *backend = rank->transport->backend;

	if (!status && backend->after_reset)
		status = backend->after_reset(rank->transport);
	if (!status)
		dpu_rank_forget_run(rank, dpus);
	return dpu_rank_check(rank, status, "resetting");
}

dpu_error_t dpu_rank_reset(struct dpu_rank_t *rank)
{
	int status = dpu_control_reset(&rank->transport->link, &rank->clock, rank->enabled);

	return finish_reset(rank, status, rank->enabled);
}

dpu_error_t dpu_rank_attach(struct dpu_rank_t *rank)
{
	int status = dpu_control_attach(&rank->transport->link, rank->enabled);

	return finish_reset(rank, status, rank->enabled) ?: dpu_rank_poll(rank);
}

dpu_error_t dpu_rank_reset_dpus(struct dpu_rank_t *rank, u64 dpus)
{
	return finish_reset(rank, dpu_control_reset_dpus(&rank->transport->link, dpus), dpus);
}

void dpu_lock_rank(struct dpu_rank_t *rank)
{
	pthread_mutex_lock(&rank->lock);
}

int dpu_trylock_rank(struct dpu_rank_t *rank)
{
	return pthread_mutex_trylock(&rank->lock);
}

void dpu_unlock_rank(struct dpu_rank_t *rank)
{
	pthread_mutex_unlock(&rank->lock);
}

dpu_id_t dpu_get_rank_id(struct dpu_rank_t *rank)
{
	return rank->id;
}

int dpu_get_rank_numa_node(struct dpu_rank_t *rank)
{
	return rank->transport->numa_node;
}
