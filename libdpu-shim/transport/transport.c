// SPDX-License-Identifier: MIT
#include "libdpu-shim/transport/team.h"

/* A longer queue gains nothing where each command is sent by itself. */
#define UNBATCHED_CAPACITY 256

dpu_error_t dpu_list_sites(const struct dpu_profile *profile, const struct dpu_backend **backend,
			   struct dpu_site **sites, u32 *count)
{
	if (profile->backend != DPU_BACKEND_SIMULATOR) {
		dpu_error_t error = dpu_hardware.list(profile, sites, count);

		*backend = &dpu_hardware;
		if (error != DPU_ERR_ALLOCATION || profile->backend == DPU_BACKEND_HW)
			return error;
		/* The simulator steps in, so this is no error to remember. */
		*dpu_detail() = '\0';
	}
	*backend = &dpu_simulator;
	return dpu_simulator.list(profile, sites, count);
}

dpu_error_t dpu_typical_site(const struct dpu_site *sites, u32 count, const struct dpu_site **site)
{
	for (*site = sites; *site < sites + count; (*site)++) {
		if (*(*site)->rank.chip)
			return DPU_OK;
	}
	return dpu_fail_quietly(DPU_ERR_ALLOCATION, "no rank works: %s", sites->refusal);
}

const char *dpu_site_name(const struct dpu_site *site, char buffer[DPU_NODE_PATH_SIZE])
{
	snprintf(buffer, DPU_NODE_PATH_SIZE, "rank %u", site->rank.number);
	return *site->rank.path ? site->rank.path : buffer;
}

static int run_on_port(struct dpu_link *link, struct dpu_command *commands, unsigned int count)
{
	struct dpu_transport *transport = container_of(link, struct dpu_transport, link);

	transport->usage.commands += count;
	return dpu_link_run_on(link, &transport->port, commands, count);
}

void dpu_use_port(struct dpu_transport *transport, const char *name, struct dpu_port port)
{
	transport->control_path = name;
	transport->port = port;
	transport->link.run = run_on_port;
	transport->link.capacity = UNBATCHED_CAPACITY;
}

dpu_error_t dpu_transport_open(const struct dpu_backend *backend, const struct dpu_site *site,
			       const struct dpu_profile *profile, struct dpu_transport **opened)
{
	struct dpu_transport *transport = calloc(1, backend->size);
	dpu_error_t error;

	if (!transport)
		return dpu_out_of_memory();
	transport->backend = backend;
	transport->profile = profile;
	transport->number = site->rank.number;
	transport->numa_node = site->rank.numa_node;
	transport->link.chip_id = site->rank.chip_id;
	transport->link.cis = site->cis & dpu_cis_of(~site->rank.dead_dpus);
	transport->window.engine = dpu_copy_engine(dpu_profile_simd(profile));

	error = backend->open(transport, site);
	if (!error) {
		transport->link.queue = calloc(transport->link.capacity,
					       sizeof(struct dpu_command));
		error = transport->link.queue ? DPU_OK : dpu_out_of_memory();
	}
	if (error)
		dpu_transport_close(transport);
	else
		*opened = transport;
	return error;
}

void dpu_transport_close(struct dpu_transport *transport)
{
	dpu_team_destroy(transport->team);
	transport->backend->close(transport);
	free(transport->link.queue);
	free(transport);
}
