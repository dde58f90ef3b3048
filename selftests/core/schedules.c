// SPDX-License-Identifier: MIT
/*
 * The fast schedule against the exact one, on random programs whose threads race on WRAM and use
 * DMA, locks, sleep and the counter. Whatever a thread sees ends up in its registers.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/model.h"
#include "selftests/core/rig.h"

/*
 * WRAM has a few words that all threads write, then a table that they seldom write, then a block
 * for each thread that others seldom touch. MRAM is used up to RIG_DATA_SIZE.
 */
#define HOT_SIZE 32
#define TABLE 64
#define BLOCKS 256
#define BLOCK_SIZE 64

/* Data is in r0 to r7, r10 is an address, r11 the thread's block, and r12 and up count passes. */
struct writer {
	u64 *random;
	FILE *text;
	unsigned int nr_threads;
	/* The higher, the more seldom the threads meet, and the longer their leads get. */
	unsigned int calm;
	/* Leave out what can make a program fault or run for ever. */
	bool ends;
	unsigned int nr_labels;
	unsigned int depth;
	bool locked;
};

#define emit(writer, format, ...) fprintf((writer)->text, format "\n", ##__VA_ARGS__)
#define PICK(writer, ...)                                          \
	({                                                         \
		static const char *const from[] = { __VA_ARGS__ }; \
		from[below(writer, ARRAY_SIZE(from))];             \
	})

static unsigned int below(struct writer *writer, unsigned int limit)
{
	return random_below(writer->random, limit);
}

static unsigned int data(struct writer *writer)
{
	return below(writer, 8);
}

static bool seldom(struct writer *writer)
{
	return !below(writer, writer->calm);
}

static void write_pieces(struct writer *writer, unsigned int count);

static void write_arithmetic(struct writer *writer)
{
	const char *name = PICK(writer, "add", "addc", "sub", "xor", "rol", "mul_ul_uh", "nxor");

	emit(writer, "%s r%u, r%u, r%u", name, data(writer), data(writer), data(writer));
}

/* Puts in r10 an address that is a multiple of @size. */
static void write_address(struct writer *writer, unsigned int size, bool writes)
{
	if (!seldom(writer) && (writes || below(writer, 2)))
		emit(writer, "and r10, r%u, %u; add r10, r10, r11", data(writer),
		     BLOCK_SIZE - size);
	else if (!writes && !seldom(writer))
		emit(writer, "and r10, r%u, %u; add r10, r10, %u", data(writer), 128 - size, TABLE);
	else
		emit(writer, "and r10, r%u, %u", data(writer),
		     (below(writer, 2) ? HOT_SIZE : 256 << below(writer, 4)) - size);
}

static void write_load(struct writer *writer)
{
	static const char *const loads[] = { "lbs r9", "lhu r9", "lw r9", "ld d8" };
	unsigned int kind = below(writer, ARRAY_SIZE(loads));

	write_address(writer, 1 << kind, false);
	emit(writer, "%s, r10, 0; add r8, r8, r9", loads[kind]);
	emit(writer, "rol_add r%u, r8, r%u, 3", data(writer), data(writer));
}

static void write_store(struct writer *writer)
{
	unsigned int kind = below(writer, 4);

	write_address(writer, 1 << kind, true);
	emit(writer, "s%c r10, 0, %c%u", "bhwd"[kind], kind == 3 ? 'd' : 'r', data(writer) & ~1);
}

static void write_dma(struct writer *writer)
{
	bool reads_mram = below(writer, 2);

	write_address(writer, 32, reads_mram);
	emit(writer, "and r9, r%u, 248; %s r10, r9, %u", data(writer), reads_mram ? "ldma" : "sdma",
	     below(writer, seldom(writer) ? 40 : 4));
}

static void write_loop(struct writer *writer)
{
	unsigned int label = writer->nr_labels++, counter = 12 + writer->depth;

	emit(writer, "and r%u, r%u, 7; L%u:", counter, data(writer), label);
	write_pieces(writer, 1 + below(writer, 5));
	emit(writer, "add r%u, r%u, -1, pl, L%u", counter, counter, label);
}

static void write_branch(struct writer *writer)
{
	unsigned int label = writer->nr_labels++;

	if (below(writer, 2))
		emit(writer, "jneq id, %u, L%u", below(writer, writer->nr_threads), label);
	else
		emit(writer, "and r9, r%u, %u, nz, L%u", data(writer), 1 + below(writer, 15),
		     label);
	write_pieces(writer, 1 + below(writer, 4));
	emit(writer, "L%u:", label);
}

static void write_locked(struct writer *writer)
{
	unsigned int bit = below(writer, 3);

	if (writer->locked && (writer->ends || below(writer, 20)))
		return;
	emit(writer, "acquire zero, %u, nz, .", bit);
	writer->locked = true;
	write_pieces(writer, below(writer, 4));
	writer->locked = false;
	emit(writer, "release zero, %u, nz, . + 1", bit);
}

static void write_multiplication(struct writer *writer)
{
	emit(writer, "lsr r8, r%u, r%u; call r23, multiply; xor r%u, r9, r0", data(writer),
	     data(writer), data(writer));
}

static void write_counter(struct writer *writer)
{
	if (below(writer, 4))
		emit(writer, "time r9; add r%u, r9, r1", data(writer));
	else
		emit(writer, "move r9, %u; time_cfg r%u, r9", below(writer, 16), data(writer));
}

static void write_sleep_or_wake(struct writer *writer)
{
	unsigned int thread = below(writer, writer->nr_threads);

	if (!below(writer, 4) && !writer->locked)
		emit(writer, "stop");
	else
		emit(writer, "and r9, r%u, 7; add r9, r9, %u; %s r9, 0, z, . + 2; add r2, r2, 1",
		     data(writer), thread & ~7, PICK(writer, "resume", "resume", "read_run"));
}

static void write_hazard(struct writer *writer)
{
	const char *on_thread = PICK(writer, "resume r9, 0, nz, .", "read_run r9, 0, z, .",
				     "read_run r9, 0, xnz, .", "clr_run r9, 0", "boot r9, 0");
	const char *other =
		PICK(writer, "and r9, r0, 63, nz, . + 2; fault 7",
		     "and r9, r1, 31, nz, . + 2; lw r9, r2, 0",
		     "and r9, r2, 31, nz, . + 2; ldma r2, r3, 0", "release zero, 1, nz, . + 1",
		     "acquire zero, 2, z, . + 2; add r3, r3, 1",
		     "lw r9, zero, 8; and r9, r9, 3, z, . - 1", "sw !big, zero, 4, r1",
		     "and r9, r0, 8; add r9, r9, 1024; move r10, 8 * patched; ldmai r10, r9, 0");

	if (writer->ends)
		return;
	if (below(writer, 2))
		emit(writer, "and r9, r%u, 31; jz id, . + 2; %s", data(writer), on_thread);
	else
		emit(writer, "%s", other);
}

static void write_pieces(struct writer *writer, unsigned int count)
{
	static void (*const common[])(struct writer *) = {
		write_arithmetic, write_arithmetic, write_load,	  write_load,		write_store,
		write_store,	  write_loop,	    write_branch, write_multiplication,
	};
	static void (*const events[])(struct writer *) = {
		write_dma,     write_dma,	    write_locked, write_locked,
		write_counter, write_sleep_or_wake, write_hazard,
	};

	writer->depth++;
	while (count--) {
		if (writer->depth > 3)
			common[below(writer, 6)](writer);
		else if (below(writer, 1 + writer->calm / 2))
			common[below(writer, ARRAY_SIZE(common))](writer);
		else
			events[below(writer, ARRAY_SIZE(events))](writer);
	}
	writer->depth--;
}

/* Thread 0 starts the others. Those beyond the last stop at once if they are woken. */
static void write_program(struct writer *writer)
{
	emit(writer, "jgeu id, %u, end; jeq id, %u, . + 2; boot id, 1", writer->nr_threads,
	     writer->nr_threads - 1);
	emit(writer, "lsl r11, id8, 3; add r11, r11, %u; move r20, %u", BLOCKS,
	     writer->ends ? 8 : 100000);
	emit(writer, "ld d0, r11, 0; ld d2, r11, 8; ld d4, r11, 16; ld d6, r11, 24");
	emit(writer, "again: patched: add r0, r0, 1");
	write_pieces(writer, 4 + below(writer, 20));
	emit(writer, "add r20, r20, -1, nz, again; end: stop true, end; multiply:");
	for (unsigned int step = 0; step < 32; step++)
		emit(writer, "mul_step d8, r1, d8, %u, z, done", step);
	emit(writer, "done: jump r23");
}

/* Loads a new program, with data, into both rigs, and boots it. */
static void start_program(u64 *random, struct rig *rigs[2], bool ends)
{
	u64 patches[] = { rig_encode("add r0, r0, 3"), rig_encode("xor r0, r2, r4") };
	u32 words[RIG_DATA_SIZE / sizeof(u32)];
	size_t size;
	char *text;
	struct writer writer = {
		.random = random,
		.text = open_memstream(&text, &size),
		.nr_threads = 1 + random_below(random, rigs[0]->config.chip->nr_threads),
		.calm = 2 << random_below(random, 6),
		.ends = ends,
	};

	assert_non_null(writer.text);
	write_program(&writer);
	assert_false(fclose(writer.text));
	random_fill(random, words, sizeof(words));
	for (int side = 0; side < 2; side++) {
		rig_load(rigs[side], "%s", text);
		for (u32 i = 0; i < ARRAY_SIZE(words); i++)
			dpu_core_write_wram(rigs[side]->core, i, words[i]);
		memcpy(rigs[side]->config.mram, words, sizeof(words));
		memcpy(rigs[side]->config.mram + 1024, patches, sizeof(patches));
		dpu_core_boot(rigs[side]->core, 0);
	}
	free(text);
}

/* What a host may do between slices, and what gets a program going again. */
static void interfere(u64 random, struct rig *rig)
{
	u8 nr_threads = rig->config.chip->nr_threads;
	struct dpu_core *core = rig->core;

	dpu_core_faults(core)->halted = false;
	if (!random_below(&random, 4))
		dpu_core_write_wram(core, random_below(&random, 256), random_u64(&random));
	if (!random_below(&random, 8))
		dpu_core_clear_run(core, random_below(&random, nr_threads));
	if (dpu_core_running(core) && random_below(&random, 2))
		return;
	for (u8 thread = 0; thread < nr_threads; thread++)
		dpu_core_resume(core, thread);
}

TEST(the_schedules_agree_after_every_slice)
{
	u64 random = test_seed(), instructions = 0;

	for (unsigned int chip = 0; chip <= RIG_V1B; chip++) {
		struct rig *rigs[] = { rig_create(chip), rig_create(chip | RIG_EXACT) };

		for (int programs = 0; programs < 150; programs++) {
			start_program(&random, rigs, false);
			for (int slices = 0; slices < 10; slices++) {
				u64 seed = random_u64(&random);

				dpu_core_run(rigs[0]->core,
					     1 + random_below(&random, 4 << 3 * (slices % 5)));
				rig_catch_up(rigs[1], rigs[0]);
				interfere(seed, rigs[0]);
				interfere(seed, rigs[1]);
			}
			instructions += rig_counts(rigs[0]).instructions;
		}
		rig_destroy(rigs[0]);
		rig_destroy(rigs[1]);
	}
	/* Programs that all ended at once would agree too. */
	assert_in_range(instructions, 2000000, U64_MAX);
}

#define NR_DPUS 6

/* The DPUs move between the threads of the pool and the caller's, each with claims of its own. */
static void run_in_pool(u64 *random, unsigned int chip, unsigned int nr_threads)
{
	size_t size = (size_t)DPU_NR_DPUS * DPU_MRAM_SIZE;
	struct dpu_model_config config = {
		.chip_id = DPU_CHIP_ID_DIMM | (chip ? DPU_CHIP_ID_V1B : 0),
		.memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
		.schedule = DPU_SCHEDULE_FAST,
		.pool = dpu_pool_create(nr_threads),
	};
	struct rig *exact[NR_DPUS], *fast[NR_DPUS];
	struct dpu_model *model;

	assert_ptr_not_equal(config.memory, MAP_FAILED);
	assert_non_null(config.pool);
	model = dpu_model_create(&config);
	assert_non_null(model);
	for (unsigned int dpu = 0; dpu < NR_DPUS; dpu++) {
		exact[dpu] = rig_create(chip | RIG_EXACT);
		fast[dpu] = calloc(1, sizeof(*fast[dpu]));
		assert_non_null(fast[dpu]);
		fast[dpu]->core = dpu_model_lock_core(model, dpu);
		fast[dpu]->config = exact[dpu]->config;
		fast[dpu]->config.mram = config.memory + (size_t)dpu * DPU_MRAM_SIZE;
		dpu_core_connect_mram(fast[dpu]->core, true);
		start_program(random, (struct rig *[]){ fast[dpu], exact[dpu] }, true);
	}
	for (unsigned int dpu = 0; dpu < NR_DPUS; dpu++)
		dpu_model_unlock_core(model, dpu);
	dpu_model_help(model);

	for (unsigned int dpu = 0; dpu < NR_DPUS; dpu++) {
		rig_finish(exact[dpu]);
		while (dpu_core_running(dpu_model_lock_core(model, dpu))) {
			dpu_model_unlock_core(model, dpu);
			usleep(1000);
		}
		rig_assert_same(exact[dpu], fast[dpu]);
		dpu_model_unlock_core(model, dpu);
		free(fast[dpu]->text);
		free(fast[dpu]);
		rig_destroy(exact[dpu]);
	}
	dpu_model_destroy(model);
	dpu_pool_destroy(config.pool);
	munmap(config.memory, size);
}

TEST(the_schedules_agree_with_any_number_of_host_threads)
{
	u64 random = test_seed();

	for (unsigned int nr_threads = 1; nr_threads <= 4; nr_threads++) {
		run_in_pool(&random, 0, nr_threads);
		run_in_pool(&random, RIG_V1B, nr_threads);
	}
}
