/* SPDX-License-Identifier: MIT */
/*
 * How a rank is reached. A backend finds and opens ranks, and gives each a control path and a
 * data path. Above this directory, commands and transfers are the same for every backend and mode.
 */
#ifndef DPU_SHIM_TRANSPORT_H
#define DPU_SHIM_TRANSPORT_H

#include <stdatomic.h>
#include <sys/types.h>

#include <dpu_shim.h>

#include "common/control.h"
#include "libdpu-shim/base/profile.h"
#include "libdpu-shim/base/report.h"

/* Commands in one batch. A reset fits in one, and the largest program in two. */
#define DPU_BATCH_SIZE 4096

#define DPU_NODE_PATH_SIZE 64
#define DPU_REFUSAL_SIZE 320
#define DPU_QUOTA_ADVICE \
	"a user may hold %u ranks at once (module parameter max_ranks_per_user): free some first"

/* Of &dpu_backend.open, when somebody else was quicker. No public call returns it for that. */
#define DPU_ERR_RANK_TAKEN DPU_ERR_MRAM_BUSY

struct dpu_transport;

/**
 * struct dpu_site - a rank that exists, whoever owns it, as one profile sees it
 * @rank: what anyone may know of it
 * @device: the device number of its node
 * @cis: its control interfaces that work
 * @modes: those that its next owner may choose
 * @named: the profile's rankPath is its node
 * @vendor_abi: it is reached through the vendor's ioctls and files alone
 * @opens_slowly: the driver resets and scrubs it in open()
 * @quota_applies: @max_ranks is known to bind this process
 * @max_ranks: how many ranks one user may hold; 0 where there is no limit
 * @nr_held: how many this user holds
 * @max_blocks: the driver's limit on one transfer; 0 where there is none
 * @max_pinned_bytes: the driver's limit on the memory that it pins at once; likewise
 * @refusal: why it cannot be had even if it is free; else empty
 */
struct dpu_site {
	struct dpu_shim_rank rank;
	dev_t device;
	u8 cis;
	u32 modes;
	bool named;
	bool vendor_abi;
	bool opens_slowly;
	bool quota_applies;
	u32 max_ranks;
	u32 nr_held;
	u64 max_blocks;
	u64 max_pinned_bytes;
	char refusal[DPU_REFUSAL_SIZE];
};

/* For messages: the path of its node, or else its number. */
const char *dpu_site_name(const struct dpu_site *site, char buffer[DPU_NODE_PATH_SIZE]);

/**
 * struct dpu_backend - hardware, or the simulator
 * @list: gives its ranks in order of number, in an array to free(). If there is none, fails
 *        quietly with the reason.
 * @size: of the structure that it keeps for a rank, which starts with a struct dpu_transport
 * @open: takes a rank, and chooses its paths. Fails quietly, with DPU_ERR_ALLOCATION or
 *        DPU_ERR_RANK_TAKEN if another rank may do.
 * @close: undoes @open, even one that failed
 * @wait: returns when the run may have ended, and soon enough in any case. The caller has been
 *        waiting for @waited_ns, of which its last poll took @poll_ns. It does not have the
 *        rank's lock.
 * @after_reset: optional; returns 0 or a negative errno
 * @help: optional; lends the DPUs this thread for a moment. Returns whether they needed it.
 * @any_chip: the profile chooses the chip's version
 * @cheap_commands: a command is a function call, not a round trip to a device
 * @precise_faults: a load that faults leaves its destination as it was
 * @shows_cores: the DPUs of &dpu_transport.model can be watched as they run
 */
struct dpu_backend {
	dpu_error_t (*list)(const struct dpu_profile *profile, struct dpu_site **sites, u32 *count);
	size_t size;
	dpu_error_t (*open)(struct dpu_transport *transport, const struct dpu_site *site);
	void (*close)(struct dpu_transport *transport);
	void (*wait)(struct dpu_transport *transport, u64 waited_ns, u64 poll_ns);
	int (*after_reset)(struct dpu_transport *transport);
	bool (*help)(struct dpu_transport *transport);
	bool any_chip;
	bool cheap_commands;
	bool precise_faults;
	bool shows_cores;
};

extern const struct dpu_backend dpu_hardware, dpu_simulator;

/* Lists the ranks of the backend that @profile selects. */
dpu_error_t dpu_list_sites(const struct dpu_profile *profile, const struct dpu_backend **backend,
			   struct dpu_site **sites, u32 *count);
/* The first whose chips are known, to stand for all. Fails quietly if there is none. */
dpu_error_t dpu_typical_site(const struct dpu_site *sites, u32 count, const struct dpu_site **site);

/* Between these, other allocations wait to list and open ranks. The first returns the turn. */
int dpu_begin_turn(const struct dpu_profile *profile);
void dpu_end_turn(int turn);

/**
 * struct dpu_data_path - moves MRAM; its calls return 0 or a negative errno
 * @name: for dpu_shim_get_usage()
 * @transfer: as dpu_window_transfer(), for all lines. The mux has been switched.
 * @broadcast: optional; as dpu_window_broadcast()
 * @ignores_keep: @transfer cannot honour &dpu_transfer.keep
 * @takes_buffers: @transfer understands &dpu_transfer.buffers, which is quicker to set up
 */
struct dpu_data_path {
	const char *name;
	int (*transfer)(struct dpu_transport *transport, struct dpu_transfer *transfer, u32 address,
			u32 size);
	int (*broadcast)(struct dpu_transport *transport, u64 dpus, u64 keep, u32 address,
			 const void *data, u32 size);
	bool ignores_keep;
	bool takes_buffers;
};

/**
 * struct dpu_transport - what all backends keep for an open rank; each embeds it
 * @backend: which it is
 * @profile: the settings of its allocation
 * @number: the rank's, as its site has it
 * @numa_node: or -1
 * @dead_dpus: those that became known only once it was open
 * @reset_with: the clock with which opening it has reset it; zero if that did not
 * @link: the way to the control interfaces
 * @port: for a link that sends each command by itself
 * @control_path: the link's name, for dpu_shim_get_usage()
 * @data: the data path
 * @model: of a simulated rank
 * @window: for mapped paths
 * @masks_with_mux: the mux is the cheapest way to spare a lane from a write
 * @team: copy threads, or NULL until a transfer repays them
 * @usage: its mode and counts. The rank's lock guards them.
 * @wait_ioctls: counted apart, as waiters have no lock
 */
struct dpu_transport {
	const struct dpu_backend *backend;
	const struct dpu_profile *profile;
	unsigned int number;
	int numa_node;
	u64 dead_dpus;
	struct dpu_clock reset_with;
	struct dpu_link link;
	struct dpu_port port;
	const char *control_path;
	const struct dpu_data_path *data;
	struct dpu_model *model;
	struct dpu_window window;
	bool masks_with_mux;
	struct dpu_team *team;
	struct dpu_shim_usage usage;
	atomic_ullong wait_ioctls;
};

static inline struct dpu_transport *dpu_transport_of(struct dpu_port *port)
{
	return container_of(port, struct dpu_transport, port);
}

/* Fails as &dpu_backend.open does. @profile must outlive the transport. */
dpu_error_t dpu_transport_open(const struct dpu_backend *backend, const struct dpu_site *site,
			       const struct dpu_profile *profile, struct dpu_transport **opened);
void dpu_transport_close(struct dpu_transport *transport);

/* A backend's @open chooses a control path with one of these, or sets the link's @run itself. */
void dpu_use_port(struct dpu_transport *transport, const char *name, struct dpu_port port);
void dpu_use_mapped_control(struct dpu_transport *transport);

extern const struct dpu_data_path dpu_mapped_data;

/*
 * Takes the next contiguous piece of a list, of at most @max bytes, and moves past it. Its length
 * is 0 at the end of the list.
 */
static inline struct dpu_block dpu_cursor_take(struct dpu_cursor *cursor, u32 max)
{
	struct dpu_block piece = {};

	while (cursor->block != cursor->end && cursor->offset == cursor->block->length) {
		cursor->block++;
		cursor->offset = 0;
	}
	if (cursor->block != cursor->end) {
		piece.data = cursor->block->data + cursor->offset;
		piece.length = min_t(u32, max, cursor->block->length - cursor->offset);
		cursor->offset += piece.length;
	}
	return piece;
}

/* Visits the pieces of the next @size bytes. @done counts those before @piece, and at last all. */
#define dpu_for_each_piece(piece, done, cursor, size)                                        \
	for ((done) = 0; (piece) = dpu_cursor_take(cursor, (size) - (done)), (piece).length; \
	     (done) += (piece).length)

#endif
