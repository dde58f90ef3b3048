// SPDX-License-Identifier: MIT
/* A rank's life: opening, resetting and closing it. */
#include <dpu_config.h>
#include <dpu_management.h>
#include <dpu_target_macros.h>

#include "libdpu-shim/allocation.h"
#include "libdpu-shim/hooks.h"
#include "libdpu-shim/queue.h"
#include "libdpu-shim/transport/team.h"

/* A longer queue gains nothing where each command is sent by itself. */
#define UNBATCHED_CAPACITY 256

dpu_error_t dpu_rank_check(struct dpu_rank_t *rank, int status, const char *doing)
{
	const char *cause = strerror(-status);
	dpu_error_t error = DPU_ERR_DRIVER;

	switch (-status) {
	case 0:
		return DPU_OK;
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

static int run_commands(struct dpu_link *link, struct dpu_command *commands, unsigned int count)
{
	struct dpu_rank_t *rank = container_of(link, struct dpu_rank_t, link);
	struct dpu_transport *transport = rank->transport;

	transport->usage.commands += count;
	if (transport->control->run)
		return transport->control->run(rank, commands, count);
	return dpu_link_run_on(link, &transport->port, commands, count);
}

static void init_rank(struct dpu_rank_t *rank, const struct dpu_site *site,
		      const struct dpu_profile *profile)
{
	rank->profile = *profile;
	rank->chip = dpu_chip_from_id(site->rank.chip_id);
	rank->clock = dpu_site_clock(site, profile);
	rank->id = site->rank.backend << DPU_TARGET_SHIFT | site->rank.number;
	rank->numa_node = site->rank.numa_node;
	rank->link.run = run_commands;
	rank->link.capacity = DPU_BATCH_SIZE;
	rank->link.chip_id = site->rank.chip_id;
	rank->link.cis = site->cis;
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		rank->dpus[dpu] = (struct dpu_t){ .rank = rank, .number = dpu };
}

/* Completes what a backend has opened. Returns false when out of memory. */
static bool equip(struct dpu_rank_t *rank, const struct dpu_backend *backend,
		  const struct dpu_site *site)
{
	struct dpu_transport *transport = rank->transport;
	pthread_mutexattr_t recursive;

	pthread_mutexattr_init(&recursive);
	pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
	pthread_mutex_init(&rank->lock, &recursive);
	pthread_mutexattr_destroy(&recursive);

	transport->backend = backend;
	transport->rank = rank;
	transport->port = (struct dpu_port){ transport->control->commit,
					     transport->control->update };
	transport->window.engine = dpu_copy_engine(dpu_profile_simd(&rank->profile));
	if (!transport->control->run)
		rank->link.capacity = UNBATCHED_CAPACITY;

	rank->link.queue = calloc(rank->link.capacity, sizeof(*rank->link.queue));
	rank->queue = dpu_queue_create(rank);
	rank->description = dpu_describe(site, &rank->profile);
	return rank->link.queue && rank->queue && rank->description;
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

dpu_error_t dpu_rank_open(const struct dpu_backend *backend, const struct dpu_site *site,
			  const struct dpu_profile *profile, struct dpu_rank_t **opened)
{
	struct dpu_rank_t *rank = calloc(1, sizeof(*rank));
	dpu_error_t error;

	if (!rank)
		return dpu_out_of_memory();
	init_rank(rank, site, profile);
	error = check_clock(site, rank->clock) ?: backend->open(rank, site);
	if (error) {
		free(rank);
		return error;
	}
	if (!equip(rank, backend, site)) {
		dpu_rank_close(rank);
		return dpu_out_of_memory();
	}
	*opened = rank;
	return DPU_OK;
}

void dpu_rank_close(struct dpu_rank_t *rank)
{
	if (rank->queue)
		dpu_queue_destroy(rank->queue);

	dpu_lock_rank(rank);
	/* A run that nobody waited for still has its faults reported. */
	if (rank->awaited && !dpu_rank_poll(rank) && rank->faulted & rank->awaited)
		dpu_explain_faults(rank, rank->faulted & rank->awaited);
	dpu_on_free(rank);
	dpu_unlock_rank(rank);

	dpu_team_destroy(rank->transport->team);
	rank->transport->backend->close(rank);
	dpu_free_description(rank->description);
	pthread_mutex_destroy(&rank->lock);
	free(rank->gathered);
	free(rank->link.queue);
	free(rank);
}

static dpu_error_t finish_reset(struct dpu_rank_t *rank, int status, u64 dpus)
{
	const struct dpu_backend *backend = rank->transport->backend;

	if (!status && backend->after_reset)
		status = backend->after_reset(rank);
	if (status)
		return dpu_rank_check(rank, status, "resetting");
	dpu_rank_forget_run(rank, dpus);
	dpu_on_reset(rank, dpus);
	return DPU_OK;
}

dpu_error_t dpu_reset_rank(struct dpu_rank_t *rank)
{
	dpu_error_t error;

	dpu_lock_rank(rank);
	error = finish_reset(rank, dpu_control_reset(&rank->link, &rank->clock, rank->enabled),
			     rank->enabled);
	dpu_unlock_rank(rank);
	return error;
}

dpu_error_t dpu_reset_dpu(struct dpu_t *dpu)
{
	dpu_error_t error = dpu_set_check(dpu_set_from_dpu(dpu));
	struct dpu_rank_t *rank = dpu->rank;
	u64 dpus = BIT_ULL(dpu->number);

	if (error)
		return error;
	dpu_lock_rank(rank);
	error = finish_reset(rank, dpu_control_reset_dpus(&rank->link, dpus), dpus);
	dpu_unlock_rank(rank);
	return error;
}

dpu_error_t dpu_rank_start(struct dpu_rank_t *rank)
{
	const struct dpu_transport *transport = rank->transport;

	dpu_info("rank %u: %u %s DPUs at %u MHz; mode %s, control path %s, data path %s",
		 dpu_rank_number(rank), hweight64(rank->enabled), rank->chip->name,
		 rank->clock.fck_mhz / rank->clock.divider,
		 dpu_shim_mode_name(transport->usage.mode), transport->control->name,
		 transport->data->name);
	if (!rank->profile.disable_reset)
		return dpu_reset_rank(rank);
	return finish_reset(rank, dpu_control_attach(&rank->link, rank->enabled), rank->enabled) ?:
		       dpu_rank_poll(rank);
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
	return rank->numa_node;
}
