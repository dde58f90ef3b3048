// SPDX-License-Identifier: GPL-2.0
/* Seeded disorder: owners killed at any point, and threads that call anything in any order. */
#include "selftests/kernel/fixture.h"

#define NR_THREADS 4
#define ARENA_SIZE (16 * PAGE)

static _Noreturn void work_for_ever(enum dpu_rank_mode mode)
{
	const u32 length = 2 * PAGE;
	u8 *data = allocate(DPU_NR_DPUS * length);
	struct rank rank;
	int err = 0;

	while (!err) {
		err = rank_start(&rank, 0, mode);
		err = err ?: transfer(rank.fd, FROM_MRAM, rank.dpus, 0, data, length);
		err = err ?: rank_compute(&rank);
		err = err ?: rank_start_spinning(&rank);
		err = err ?: transfer(rank.fd, TO_MRAM, rank.dpus, 0, data, length);
		rank_close(&rank);
	}
	_exit(-err);
}

TEST_F(in_mode, an_owner_killed_at_any_point_leaves_a_working_rank)
{
	unsigned short random[3] = { variant->mode, promised("SEED") };
	u64 start, period;

	/* The points are spread over the time that one ownership takes on this machine. */
	rank_close(&self->rank);
	start = now_ms();
	ASSERT_EQ(0, use_rank(0, variant->mode));
	period = 1500 * (now_ms() - start + 1);

	for (int round = 0; round < 3 * promised("EFFORT"); round++) {
		pid_t child = spawn();

		if (!child)
			work_for_ever(variant->mode);
		usleep(random_below(random, period));
		ASSERT_EQ(-SIGKILL, kill_and_reap(child));
		ASSERT_TRUE(state_is("free"));
		ASSERT_EQ(0, pinned_pages());
	}
	EXPECT_EQ(0, use_rank(0, variant->mode));
}

struct fuzzer {
	pthread_t thread;
	unsigned short random[3];
	int nodes[2];
	u8 *arena;
	u8 *window;
	unsigned int successes;
	int surprise;
};

static u64 below(struct fuzzer *fuzzer, u64 limit)
{
	return random_below(fuzzer->random, limit);
}

/* Mostly the arena, which all threads share; else somewhere that is not fit to be used. */
static u64 any_address(struct fuzzer *fuzzer)
{
	switch (below(fuzzer, 200)) {
	case 0:
		return below(fuzzer, PAGE);
	case 1:
		return -below(fuzzer, BIT_ULL(47));
	case 2:
		return to_u64(fuzzer->window);
	case 3:
		return to_u64(fuzzer->arena) + ARENA_SIZE - below(fuzzer, 64);
	default:
		return to_u64(fuzzer->arena) + below(fuzzer, ARENA_SIZE - PAGE);
	}
}

/* Half of the time, makes one 32-bit member of a good request into an awkward number. */
static void mutate(struct fuzzer *fuzzer, void *request, size_t size)
{
	static const u32 values[] = {
		0, 1, 7, 64, 4097, DPU_MRAM_SIZE + 8, 1U << 31, -8U, U32_MAX
	};

	if (below(fuzzer, 2))
		((u32 *)request)[below(fuzzer, size / sizeof(u32))] =
			values[below(fuzzer, ARRAY_SIZE(values))];
}

static int fuzz_transfer(struct fuzzer *fuzzer)
{
	u32 length = 8 * below(fuzzer, 40);
	struct plain_transfer plain;

	describe_transfer(&plain, below(fuzzer, 2), below(fuzzer, U64_MAX) & below(fuzzer, U64_MAX),
			  8 * below(fuzzer, 0x2000), NULL, length);
	for (u32 i = 0; i < DPU_NR_DPUS; i++) {
		plain.blocks[i].address = any_address(fuzzer);
		plain.blocks[i].length = below(fuzzer, length + 2);
		plain.request.lists[i].count = below(fuzzer, min_t(u32, 4, DPU_NR_DPUS + 1 - i));
	}
	mutate(fuzzer, &plain.request, offsetof(struct dpu_rank_transfer, lists[4]));
	return call(fuzzer->nodes[0], DPU_RANK_TRANSFER, &plain.request);
}

static int fuzz_matrix(struct fuzzer *fuzzer)
{
	struct dpu_vendor_matrix matrix = { .length = 8 * below(fuzzer, 40) };

	for (int i = 0; i < 6; i++)
		matrix.buffers[below(fuzzer, DPU_NR_DPUS)] = any_address(fuzzer);
	mutate(fuzzer, &matrix.mram_address, 2 * sizeof(u32));
	return call(fuzzer->nodes[0],
		    below(fuzzer, 2) ? DPU_VENDOR_WRITE_TO_RANK : DPU_VENDOR_READ_FROM_RANK,
		    &matrix);
}

static int fuzz_commands(struct fuzzer *fuzzer)
{
	static const u8 kinds[] = { 0x00, 0x01, 0x11, 0x33, 0x33, 0x33, 0x77, 0xff, 0x42 };
	struct dpu_rank_command commands[64] = {};
	struct dpu_rank_commands batch = {
		.size = sizeof(batch),
		.commands = to_u64(commands),
		.count = below(fuzzer, 3),
		.colour = below(fuzzer, 256),
	};

	for (int i = 0; i < 3; i++)
		commands[below(fuzzer, 2)].words[below(fuzzer, DPU_NR_CIS)] =
			(u64)kinds[below(fuzzer, ARRAY_SIZE(kinds))] << 56 |
			below(fuzzer, BIT_ULL(56));
	mutate(fuzzer, &batch, sizeof(batch));
	switch (below(fuzzer, 4)) {
	case 0:
		return call(fuzzer->nodes[0], DPU_RANK_RUN_COMMANDS, &batch);
	case 1:
		return call(fuzzer->nodes[0], DPU_VENDOR_UPDATE_COMMANDS, commands);
	default:
		return call(fuzzer->nodes[0], DPU_VENDOR_COMMIT_COMMANDS, commands);
	}
}

static int fuzz_small_request(struct fuzzer *fuzzer)
{
	static const unsigned long numbers[] = {
		DPU_RANK_GET_INFO, DPU_RANK_SET_MODE, DPU_RANK_WAIT, DPU_VENDOR_SLICE_INFO, 0x6485,
	};
	u32 request[256] = { 8 * below(fuzzer, 12), below(fuzzer, 5) };

	return call(fuzzer->nodes[!below(fuzzer, 8)], numbers[below(fuzzer, ARRAY_SIZE(numbers))],
		    request);
}

static int fuzz_mapping(struct fuzzer *fuzzer)
{
	u64 size = PAGE << below(fuzzer, 12), offset = PAGE * below(fuzzer, 2048);
	u8 *mapping;
	int err;

	if (!below(fuzzer, 4))
		offset = DPU_WINDOW_SIZE - offset;
	err = map_window(fuzzer->nodes[below(fuzzer, 2)], offset, size, &mapping);
	if (err)
		return err;
	try_load(mapping + below(fuzzer, size));
	mprotect(mapping + PAGE * below(fuzzer, size / PAGE), PAGE, PROT_READ);
	try_store(mapping + below(fuzzer, size));
	return munmap(mapping, size);
}

/* Pages change under the other threads' transfers, and a second file comes and goes. */
static int fuzz_surroundings(struct fuzzer *fuzzer)
{
	int err;

	madvise(fuzzer->arena + PAGE * below(fuzzer, ARENA_SIZE / PAGE), PAGE, MADV_DONTNEED);
	err = call(fuzzer->nodes[0], DPU_VENDOR_DEBUG_MODE, (void *)below(fuzzer, 3));
	if (err)
		return err;
	return try_open_rank(0);
}

static bool is_documented(int result)
{
	static const int results[] = {
		0, ENOTTY, E2BIG, EOPNOTSUPP, EINVAL, EMSGSIZE, EFAULT, EBUSY, EPERM, ETIMEDOUT,
	};

	for (size_t i = 0; i < ARRAY_SIZE(results); i++)
		if (result == -results[i])
			return true;
	return false;
}

static void *fuzz(void *argument)
{
	static int (*const steps[])(struct fuzzer *) = {
		fuzz_transfer, fuzz_transfer,	   fuzz_matrix,	      fuzz_commands,
		fuzz_mapping,  fuzz_small_request, fuzz_surroundings,
	};
	struct fuzzer *fuzzer = argument;

	for (s64 left = 60 * promised("EFFORT"); left && !fuzzer->surprise; left--) {
		int result = steps[below(fuzzer, ARRAY_SIZE(steps))](fuzzer);

		fuzzer->successes += !result;
		if (!is_documented(result))
			fuzzer->surprise = result;
	}
	return NULL;
}

TEST_F(in_mode, random_calls_from_several_threads_do_no_harm)
{
	struct fuzzer fuzzers[NR_THREADS];
	u8 *arena = allocate(ARENA_SIZE);
	int dax = open_dax(0);

	for (int i = 0; i < NR_THREADS; i++) {
		fuzzers[i] = (struct fuzzer){
			.random = { variant->mode, promised("SEED"), i },
			.nodes = { self->rank.fd, dax },
			.arena = arena,
			.window = self->rank.window.base,
		};
		ASSERT_EQ(0, pthread_create(&fuzzers[i].thread, NULL, fuzz, &fuzzers[i]));
	}
	for (int i = 0; i < NR_THREADS; i++) {
		pthread_join(fuzzers[i].thread, NULL);
		EXPECT_EQ(0, fuzzers[i].surprise);
		EXPECT_LT(0U, fuzzers[i].successes);
	}
	EXPECT_EQ(variant->mode, read_number(RANK0 "mode"));
	rank_close(&self->rank);
	EXPECT_EQ(0, use_rank(0, variant->mode));
}

TEST_HARNESS_MAIN
