// SPDX-License-Identifier: MIT
#include "tools/dpu-bench/topology.h"

#include <cpuid.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/geometry.h"

#define CPUID_HYPERVISOR BIT(31)

struct topology topology;

static void add_rank(const struct dpu_shim_rank *rank, void *context __attribute__((unused)))
{
	if (topology.nr_ranks < MAX_RANKS)
		memcpy(&topology.ranks[topology.nr_ranks++], rank,
		       min_t(size_t, rank->size, sizeof(*rank)));
}

/* An emulated DIMM is made to look real, so any rank in a virtual machine counts as emulated. */
static bool in_virtual_machine(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	return ecx & CPUID_HYPERVISOR;
}

void topology_read(void)
{
	dpu_error_t error = dpu_shim_list_ranks(NULL, add_rank, NULL);

	if (error != DPU_OK)
		errx(EXIT_FAILURE, "cannot list the ranks: %s", dpu_shim_last_error());
	topology.simulated = topology.ranks->backend != HW;
	if (topology.simulated)
		topology.device = "simulator";
	else
		topology.device = in_virtual_machine() ? "emulated" : "hardware";
}

const struct dpu_shim_rank *find_rank(u32 number)
{
	for (unsigned int i = 0; i < topology.nr_ranks; i++)
		if (topology.ranks[i].number == number)
			return &topology.ranks[i];
	return NULL;
}

bool node_exists(u32 node)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/node/node%u", node);
	return !node || !access(path, F_OK);
}

void bind_to_node(void *memory, size_t size, u32 node)
{
	unsigned long nodes = BIT(node);

	/* With one node there is nothing to choose, and containers often forbid the call. */
	if (!node && !node_exists(1))
		return;
	if (syscall(SYS_mbind, memory, size, MPOL_BIND, &nodes, MAX_NODES + 1, 0))
		err(EXIT_FAILURE, "cannot take host memory from node %u", node);
}

static void print_rank(const struct dpu_shim_rank *rank)
{
	static const char *const states[] = { "free", "in use", "offline" };
	unsigned int mode;

	printf("  M%u, W%u: %s, %u %s DPUs, %s", rank->number, rank->number, rank->path,
	       DPU_NR_DPUS - hweight64(rank->dead_dpus), rank->chip,
	       rank->state < ARRAY_SIZE(states) ? states[rank->state] : "unknown state");
	if (rank->numa_node >= 0)
		printf(", node %d", rank->numa_node);
	printf(", modes:");
	dpu_for_each_bit(mode, rank->modes)
		printf(" %s", dpu_shim_mode_name(mode));
	putchar('\n');
}

void topology_print(void)
{
	printf("Topology (%s):\n", topology.device);
	for (u32 node = 0; node < MAX_NODES; node++)
		if (node_exists(node))
			printf("  H%u: host memory of node %u\n", node, node);
	if (topology.simulated) {
		printf("  M0 to M%u, W0 to W%u: simulated ranks of %u %s DPUs\n",
		       topology.nr_ranks - 1, topology.nr_ranks - 1, DPU_NR_DPUS,
		       topology.ranks->chip);
		return;
	}
	for (unsigned int i = 0; i < topology.nr_ranks; i++)
		print_rank(&topology.ranks[i]);
}
