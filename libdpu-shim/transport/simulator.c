// SPDX-License-Identifier: MIT
/* Ranks that are models in this process. Each is made when it is allocated. */
#include <sys/mman.h>
#include <unistd.h>

#include "libdpu-shim/base/fork.h"
#include "libdpu-shim/base/thread.h"
#include "libdpu-shim/transport/simulator.h"
#include "model/model.h"

/* The clock of the DIMMs in service: 350 MHz. */
#define FCK_MHZ 700
#define CLOCK_DIVIDER 2

/* A short run ends sooner in the waiting thread than the pool can wake and report it. */
#define HELP_NS (200 * NSEC_PER_USEC)
/* A debugger can stop DPUs with no event. */
#define MAX_SLEEP_NS (100 * NSEC_PER_MSEC)
#define RELAX_NS (100 * NSEC_PER_USEC)

/* All ranks with the same simThreads share a pool. */
struct shared_pool {
	struct shared_pool *next;
	struct dpu_pool *pool;
	unsigned int nr_threads;
	unsigned int nr_users;
};

/**
 * struct simulated - one rank
 * @transport: the common part
 * @pool: where its DPUs run
 * @lock: guards @has_event
 * @event: signals it
 * @has_event: the model has reported an end or a fault since the last wait
 */
struct simulated {
	struct dpu_transport transport;
	struct shared_pool *pool;
	pthread_mutex_t lock;
	pthread_cond_t event;
	bool has_event;
};

static pthread_mutex_t machine_lock = PTHREAD_MUTEX_INITIALIZER;
static struct shared_pool *pools;
static bool taken[DPU_MAX_SIM_RANKS];
static struct dpu_page_store page_store = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* A child of fork() has no thread of the pools, and gets a machine of its own. */
static void forget_machine(void)
{
	pthread_mutex_init(&machine_lock, NULL);
	pools = NULL;
	memset(taken, 0, sizeof(taken));
	memset(&page_store, 0, sizeof(page_store));
	pthread_mutex_init(&page_store.lock, NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_machine);
}

static struct simulated *simulated_of(const struct dpu_transport *transport)
{
	return container_of(transport, struct simulated, transport);
}

static dpu_error_t simulator_list(const struct dpu_profile *profile, struct dpu_site **sites,
				  u32 *count)
{
	struct dpu_site site = {
		.cis = DPU_ALL_CIS,
		.rank = { .size = sizeof(site.rank),
			  .backend = FUNCTIONAL_SIMULATOR,
			  .chip_id = profile->chip_id,
			  .fck_mhz = FCK_MHZ,
			  .clock_divider = CLOCK_DIVIDER,
			  .numa_node = -1,
			  .channel = -1 },
	};

	*count = profile->sim_ranks;
	*sites = calloc(*count, sizeof(**sites));
	if (!*sites)
		return dpu_out_of_memory();
	snprintf(site.rank.chip, sizeof(site.rank.chip), "%s",
		 dpu_chip_from_id(profile->chip_id)->name);

	pthread_mutex_lock(&machine_lock);
	for (u32 i = 0; i < *count; i++) {
		site.rank.number = i;
		site.rank.state = taken[i] ? DPU_SHIM_STATE_OWNED : DPU_SHIM_STATE_FREE;
		site.rank.owner_pid = taken[i] ? getpid() : -1;
		site.rank.owner_uid = taken[i] ? (int)geteuid() : -1;
		(*sites)[i] = site;
	}
	pthread_mutex_unlock(&machine_lock);
	return DPU_OK;
}

/* The machine's lock is held, here and in put_pool(). Returns NULL with errno set. */
static struct shared_pool *get_pool(unsigned int nr_threads)
{
	struct shared_pool *shared = pools;

	while (shared && shared->nr_threads != nr_threads)
		shared = shared->next;
	if (!shared) {
		shared = malloc(sizeof(*shared));
		if (!shared)
			return NULL;
		*shared = (struct shared_pool){ pools, dpu_pool_create(nr_threads), nr_threads, 0 };
		if (!shared->pool) {
			free(shared);
			return NULL;
		}
		pools = shared;
	}
	shared->nr_users++;
	return shared;
}

static void put_pool(struct shared_pool *shared)
{
	struct shared_pool **link = &pools;

	if (--shared->nr_users)
		return;
	while (*link != shared)
		link = &(*link)->next;
	*link = shared->next;
	dpu_pool_destroy(shared->pool);
	free(shared);
}

static int commit(struct dpu_port *port, const u64 words[DPU_NR_CIS])
{
	dpu_model_commit(dpu_transport_of(port)->model, words);
	return 0;
}

static int update(struct dpu_port *port, u64 words[DPU_NR_CIS])
{
	dpu_model_update(dpu_transport_of(port)->model, words);
	return 0;
}

static void on_event(void *context)
{
	struct simulated *simulated = context;

	pthread_mutex_lock(&simulated->lock);
	simulated->has_event = true;
	pthread_cond_broadcast(&simulated->event);
	pthread_mutex_unlock(&simulated->lock);
}

static void take_event(struct simulated *simulated, u64 timeout_ns)
{
	u64 deadline = dpu_now_ns() + timeout_ns;
	struct timespec until = { deadline / NSEC_PER_SEC, deadline % NSEC_PER_SEC };

	pthread_mutex_lock(&simulated->lock);
	if (!simulated->has_event)
		pthread_cond_clockwait(&simulated->event, &simulated->lock, CLOCK_MONOTONIC,
				       &until);
	simulated->has_event = false;
	pthread_mutex_unlock(&simulated->lock);
}

static void simulator_wait(struct dpu_transport *transport, u64 waited_ns,
			   u64 poll_ns __attribute__((unused)))
{
	u64 start = dpu_now_ns();

	while (waited_ns + dpu_now_ns() - start < HELP_NS && dpu_model_help(transport->model))
		;
	take_event(simulated_of(transport), MAX_SLEEP_NS);
}

static bool simulator_help(struct dpu_transport *transport)
{
	return dpu_model_help(transport->model);
}

static int relax(struct dpu_link *link)
{
	struct dpu_transport *transport = container_of(link, struct dpu_transport, link);

	if (!dpu_model_help(transport->model))
		take_event(simulated_of(transport), RELAX_NS);
	return 0;
}

static size_t memory_size(const struct dpu_profile *profile)
{
	return profile->sim_window ? DPU_WINDOW_SIZE : sizeof(struct dpu_flat_memory);
}

/*
 * A window has huge pages, as a DIMM's does. Flat MRAM has none, or touching a word of each of
 * 2,560 DPUs would cost 5 GiB.
 */
static u8 *map_memory(const struct dpu_profile *profile)
{
	size_t size = memory_size(profile);
	u8 *memory = dpu_map_uninherited(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	if (!memory)
		return NULL;
	madvise(memory, size, profile->sim_window ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	madvise(memory, size, MADV_DONTDUMP);
	return memory;
}

static struct dpu_pages *init_pages(struct dpu_flat_memory *memory)
{
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		memory->pages[dpu].store = &page_store;
		memory->pages[dpu].memory = memory->mrams[dpu];
	}
	return memory->pages;
}

static void unmap_memory(struct dpu_transport *transport)
{
	for (unsigned int dpu = 0; !transport->profile->sim_window && dpu < DPU_NR_DPUS; dpu++)
		dpu_pages_release(&dpu_flat_pages(transport)[dpu]);
	munmap(transport->window.base, memory_size(transport->profile));
}

static void simulator_close(struct dpu_transport *transport)
{
	struct simulated *simulated = simulated_of(transport);

	if (transport->model)
		dpu_model_destroy(transport->model);
	if (transport->window.base)
		unmap_memory(transport);

	pthread_mutex_lock(&machine_lock);
	if (simulated->pool) {
		put_pool(simulated->pool);
		taken[transport->number] = false;
	}
	pthread_mutex_unlock(&machine_lock);

	pthread_cond_destroy(&simulated->event);
	pthread_mutex_destroy(&simulated->lock);
}

/* Returns false with errno set. */
static bool make_model(struct dpu_transport *transport, struct simulated *simulated)
{
	const struct dpu_profile *profile = transport->profile;
	struct dpu_model_config config = {
		.chip_id = profile->chip_id,
		.clock = { FCK_MHZ, CLOCK_DIVIDER },
		.window = profile->sim_window,
		.schedule = profile->sim_schedule,
		.event = on_event,
		.context = simulated,
	};

	pthread_mutex_lock(&machine_lock);
	errno = EBUSY;
	if (!taken[transport->number])
		simulated->pool = get_pool(profile->sim_threads ?: dpu_nr_cpus());
	if (simulated->pool)
		taken[transport->number] = true;
	pthread_mutex_unlock(&machine_lock);
	if (!simulated->pool)
		return false;

	config.pool = simulated->pool->pool;
	config.memory = map_memory(profile);
	if (!config.memory)
		return false;
	transport->window.base = config.memory;
	if (!profile->sim_window)
		config.pages = init_pages((struct dpu_flat_memory *)config.memory);
	transport->model = dpu_model_create(&config);
	return transport->model;
}

static dpu_error_t simulator_open(struct dpu_transport *transport, const struct dpu_site *site)
{
	const struct dpu_profile *profile = transport->profile;
	struct simulated *simulated = simulated_of(transport);

	pthread_mutex_init(&simulated->lock, NULL);
	pthread_cond_init(&simulated->event, NULL);
	dpu_use_port(transport, "model", (struct dpu_port){ commit, update });
	transport->data = profile->sim_window ? &dpu_simulated_window_data : &dpu_flat_data;
	transport->link.relax = relax;
	if (make_model(transport, simulated))
		return DPU_OK;

	if (errno == ENOMEM)
		return dpu_fail_quietly(
			DPU_ERR_ALLOCATION,
			"cannot simulate rank %u: it needs %zu GiB of address space (see ulimit -v and vm.overcommit_memory)",
			site->rank.number, memory_size(profile) >> 30);
	return dpu_fail_quietly(DPU_ERR_ALLOCATION, "cannot simulate rank %u: %s",
				site->rank.number, strerror(errno));
}

const struct dpu_backend dpu_simulator = {
	.list = simulator_list,
	.size = sizeof(struct simulated),
	.open = simulator_open,
	.close = simulator_close,
	.wait = simulator_wait,
	.help = simulator_help,
	.any_chip = true,
	.cheap_commands = true,
	.precise_faults = true,
	.shows_cores = true,
};
