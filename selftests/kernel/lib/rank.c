// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>

#include "selftests/kernel/lib/rank.h"

int open_rank(unsigned int index)
{
	return open_file(O_RDWR, "/dev/dpu_rank%u", index);
}

int open_dax(unsigned int index)
{
	return open_file(O_RDWR, "/dev/dax_dpu%u", index);
}

int try_open_rank(unsigned int index)
{
	int fd = open_rank(index);

	return fd < 0 ? fd : close(fd);
}

int get_info(int fd, struct dpu_rank_info *info)
{
	*info = (struct dpu_rank_info){ .size = sizeof(*info) };
	return call(fd, DPU_RANK_GET_INFO, info);
}

int set_mode(int fd, u32 mode)
{
	struct dpu_rank_set_mode request = { .size = sizeof(request), .mode = mode };

	return call(fd, DPU_RANK_SET_MODE, &request);
}

int wait_for_event(int fd, u32 timeout_ms)
{
	struct dpu_rank_wait request = { .size = sizeof(request), .timeout_ms = timeout_ms };

	return call(fd, DPU_RANK_WAIT, &request);
}

int poll_events(int fd, int timeout_ms)
{
	struct pollfd request = { .fd = fd, .events = POLLIN };

	return poll(&request, 1, timeout_ms) < 0 ? -errno : request.revents;
}

int map_window(int fd, u64 offset, u64 size, u8 **base)
{
	void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (mapping == MAP_FAILED)
		return -errno;
	if (!base)
		return munmap(mapping, size);
	*base = mapping;
	return 0;
}

static int commit_mapped(struct dpu_port *port, const u64 words[DPU_NR_CIS])
{
	dpu_window_commit(&container_of(port, struct rank, port)->window, words);
	return 0;
}

static int update_mapped(struct dpu_port *port, u64 words[DPU_NR_CIS])
{
	dpu_window_update(&container_of(port, struct rank, port)->window, words);
	return 0;
}

static int run_commands(struct dpu_link *link, struct dpu_command *commands, unsigned int count)
{
	struct rank *rank = container_of(link, struct rank, link);
	struct dpu_rank_commands request = {
		.size = sizeof(request),
		.commands = to_u64(commands),
		.count = count,
		.colour = link->colour,
	};
	int err;

	if (rank->mode == PERF)
		return dpu_link_run_on(link, &rank->port, commands, count);
	err = call(rank->fd, DPU_RANK_RUN_COMMANDS, &request);
	link->colour = request.colour;
	return err;
}

static int relax(struct dpu_link *link __attribute__((unused)))
{
	usleep(1000);
	return 0;
}

int rank_open(struct rank *rank, unsigned int index)
{
	int err;

	memset(rank, 0, sizeof(*rank));
	rank->fd = open_rank(index);
	if (rank->fd < 0)
		return rank->fd;
	err = get_info(rank->fd, &rank->info);
	rank->dpus = ~rank->info.out_disabled_dpus;
	rank->window.engine = dpu_copy_engine(dpu_simd_available());
	rank->window.coherent = rank_has(rank, DPU_RANK_FEATURE_COHERENT);
	rank->window.split_commands = rank_has(rank, DPU_RANK_FEATURE_SPLIT_COMMANDS);
	rank->port = (struct dpu_port){ commit_mapped, update_mapped };
	rank->link = (struct dpu_link){
		.run = run_commands,
		.relax = relax,
		.queue = rank->queue,
		.capacity = ARRAY_SIZE(rank->queue),
		.chip_id = rank->info.out_chip_id,
		.cis = dpu_cis_of(rank->dpus),
	};
	return err;
}

int rank_enter(struct rank *rank, enum dpu_rank_mode mode)
{
	int err = set_mode(rank->fd, mode);

	if (!err && mode != SAFE)
		err = map_window(rank->fd, 0, DPU_WINDOW_SIZE, &rank->window.base);
	if (err)
		return err;
	rank->mode = mode;
	return dpu_control_attach(&rank->link, rank->dpus);
}

int rank_start(struct rank *rank, unsigned int index, enum dpu_rank_mode mode)
{
	return rank_open(rank, index) ?: rank_enter(rank, mode);
}

void rank_close(struct rank *rank)
{
	if (rank->window.base)
		munmap(rank->window.base, DPU_WINDOW_SIZE);
	if (rank->fd >= 0)
		close(rank->fd);
	rank->window.base = NULL;
	rank->fd = -1;
}

void describe_transfer(struct plain_transfer *transfer, enum direction direction, u64 dpus,
		       u32 address, void *data, u32 length)
{
	transfer->request = (struct dpu_rank_transfer){
		.size = sizeof(transfer->request),
		.flags = direction,
		.mram_address = address,
		.length = length,
		.dpus = dpus,
		.blocks = to_u64(transfer->blocks),
		.nr_blocks = DPU_NR_DPUS,
	};
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		transfer->request.lists[dpu] = (struct dpu_rank_block_list){ dpu, 1 };
		transfer->blocks[dpu] = (struct dpu_rank_block){
			.address = to_u64(data) + (u64)dpu * length,
			.length = length,
		};
	}
}

int transfer(int fd, enum direction direction, u64 dpus, u32 address, void *data, u32 length)
{
	struct plain_transfer plain;

	describe_transfer(&plain, direction, dpus, address, data, length);
	return call(fd, DPU_RANK_TRANSFER, &plain.request);
}

int rank_copy(struct rank *rank, enum direction direction, u64 dpus, u32 address, void *data,
	      u32 length)
{
	struct dpu_transfer copy = { .to_mram = direction == TO_MRAM, .dpus = dpus, .keep = ~dpus };
	struct dpu_block blocks[DPU_NR_DPUS];

	if (!rank->window.base)
		return transfer(rank->fd, direction, dpus, address, data, length);
	for (size_t dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		blocks[dpu] = (struct dpu_block){ (u8 *)data + dpu * length, length };
		copy.cursors[dpu] = (struct dpu_cursor){ &blocks[dpu], &blocks[dpu + 1], 0 };
	}
	dpu_window_transfer(&rank->window, &copy, dpu_members_of(dpus), address, length);
	return 0;
}

int rank_read_wram(struct rank *rank, u64 dpus, u32 address, void *data, u32 length)
{
	void *buffers[DPU_NR_DPUS];

	for (size_t dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		buffers[dpu] = (u8 *)data + dpu * length;
	return dpu_control_read_wram(&rank->link, dpus, address / sizeof(u32), buffers,
				     length / sizeof(u32));
}

u64 differing_dpus(u64 dpus, const void *a, const void *b, u32 length)
{
	u64 differing = 0;
	size_t dpu;

	dpu_for_each_bit(dpu, dpus)
		if (memcmp((const u8 *)a + dpu * length, (const u8 *)b + dpu * length, length))
			differing |= BIT_ULL(dpu);
	return differing;
}

int rank_launch(struct rank *rank, u64 dpus, const struct program *program, unsigned int nr_threads)
{
	int err = dpu_control_write_iram(&rank->link, dpus, 0, program->code, program->count);

	for (unsigned int thread = 0; !err && thread < nr_threads; thread++)
		err = dpu_control_launch(&rank->link, dpus, thread, false);
	return err;
}

int rank_run(struct rank *rank, u64 dpus, const struct program *program, unsigned int nr_threads)
{
	int err = rank_launch(rank, dpus, program, nr_threads);

	err = err ?: dpu_control_wait_briefly(&rank->link, dpus);
	return err ?: dpu_control_set_mux(&rank->link, DPU_ALL_DPUS, 0);
}

static int set_spin_flag(struct rank *rank, u32 stop)
{
	return dpu_control_broadcast_wram(&rank->link, rank->dpus, 0, &stop, 1);
}

int rank_start_spinning(struct rank *rank)
{
	int err = set_spin_flag(rank, false);

	if (err)
		return err;
	return rank_launch(rank, BIT_ULL(__ffs64(rank->dpus)), &program_spin, 1);
}

int rank_stop_spinning(struct rank *rank)
{
	return set_spin_flag(rank, true);
}

int rank_compute(struct rank *rank)
{
	const size_t size = DPU_NR_DPUS * INVERT_SIZE;
	/* MRAM may still hold the answer to an earlier question. */
	u8 *input = allocate_pattern(size, now_ms()), *output = allocate(size);
	int err = rank_copy(rank, TO_MRAM, rank->dpus, 0, input, INVERT_SIZE);

	err = err ?: rank_run(rank, rank->dpus, &program_invert, 1);
	err = err ?: rank_copy(rank, FROM_MRAM, rank->dpus, INVERT_SIZE, output, INVERT_SIZE);
	if (err)
		return err;
	for (size_t i = 0; i < size; i++)
		input[i] = ~input[i];
	return differing_dpus(rank->dpus, input, output, INVERT_SIZE) ? -EBADMSG : 0;
}

int use_rank(unsigned int index, enum dpu_rank_mode mode)
{
	struct rank rank;
	int err = rank_start(&rank, index, mode) ?: rank_compute(&rank);

	rank_close(&rank);
	return err;
}
