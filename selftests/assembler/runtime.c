// SPDX-License-Identifier: MIT
/* The runtime of examples/include and the examples' DPU programs, on one simulated core. */
#include <stdlib.h>

#include "model/core.h"
#include "selftests/assembler/assemble.h"

#define BUDGET (1 << 24)

struct rig {
	struct dpu_assembly *as;
	struct dpu_code_cache *cache;
	struct dpu_core *core;
	u8 *mram;
};

/* Each test runs on v1A with the exact schedule, and on v1B with the fast one. */
#define NR_VARIANTS 2

static struct rig load(int variant, const char *text)
{
	static const char *const dirs[] = { EXAMPLES_DIR, EXAMPLES_DIR "/include", NULL };
	const struct dpu_chip *chip = dpu_chip_from_id(DPU_CHIP_ID_SIMULATOR |
						       (variant ? DPU_CHIP_ID_V1B : 0));
	struct rig rig = {
		.as = must_assemble(&(struct dpu_as_input){
			.path = "test.s", .text = text, .chip = chip, .include_dirs = dirs }),
		.cache = dpu_code_cache_create(),
		.mram = calloc(1, DPU_MRAM_SIZE),
	};
	const u64 *iram;
	const u32 *wram;
	size_t size;

	rig.core = dpu_core_create(&(struct dpu_core_config){
		.chip = chip,
		.schedule = variant ? DPU_SCHEDULE_FAST : DPU_SCHEDULE_EXACT,
		.cache = rig.cache,
		.mram = rig.mram,
	});
	dpu_core_connect_mram(rig.core, true);
	iram = dpu_assembly_image(rig.as, DPU_AS_IRAM, &size);
	for (size_t i = 0; i < size / sizeof(*iram); i++)
		dpu_core_write_iram(rig.core, i, iram[i]);
	wram = dpu_assembly_image(rig.as, DPU_AS_WRAM, &size);
	for (size_t i = 0; i < size / sizeof(*wram); i++)
		dpu_core_write_wram(rig.core, i, wram[i]);
	return rig;
}

static void unload(struct rig *rig)
{
	dpu_core_destroy(rig->core);
	dpu_code_cache_destroy(rig->cache);
	dpu_assembly_free(rig->as);
	free(rig->mram);
}

static void launch(struct rig *rig)
{
	dpu_core_boot(rig->core, 0);
	dpu_core_run(rig->core, BUDGET);
	assert_false(dpu_core_faults(rig->core)->halted);
	assert_false(dpu_core_running(rig->core));
}

static u32 word_index(const struct rig *rig, const char *name)
{
	return dpu_assembly_symbol(rig->as, name) / sizeof(u32);
}

static u32 variable(const struct rig *rig, const char *name, u32 index)
{
	return dpu_core_read_wram(rig->core, word_index(rig, name) + index);
}

static void *in_mram(const struct rig *rig, const char *name)
{
	return rig->mram + dpu_assembly_symbol(rig->as, name);
}

TEST(each_tasklet_runs_main_on_its_own_stack)
{
	for (int variant = 0; variant < NR_VARIANTS; variant++) {
		struct rig rig = load(variant, "NR_TASKLETS = 5; STACK_SIZE_DEFAULT = 64\n"
					       ".include \"runtime.inc\"\n"
					       "main: sw id4, stacks, r22; jump r23\n"
					       ".data; stacks: .zero 24");
		u32 first = dpu_assembly_symbol(rig.as, "__sys_stack_thread_0");

		launch(&rig);
		for (u32 thread = 0; thread < 5; thread++)
			assert_int_equal(variable(&rig, "stacks", thread), first + 64 * thread);
		assert_int_equal(variable(&rig, "stacks", 5), 0);
		assert_int_equal(dpu_assembly_symbol(rig.as, "__sys_heap_pointer_reset"),
				 first + 5 * 64);
		unload(&rig);
	}
}

/* A round counts every tasklet, between barriers. The lock is left held for the next launch. */
TEST(mutexes_and_barriers_keep_tasklets_in_step)
{
	for (int variant = 0; variant < NR_VARIANTS; variant++) {
		struct rig rig = load(variant,
				      "NR_TASKLETS = DPU_NR_THREADS; .include \"runtime.inc\"\n"
				      "mutex lock; barrier round; .data; count: .long 0; .text\n"
				      "main: lw r0, zero, count; barrier_wait round; move r1, 20\n"
				      "1: mutex_lock lock; lw r2, zero, count; add r2, r2, 1\n"
				      "sw zero, count, r2; mutex_unlock lock; barrier_wait round\n"
				      "add r0, r0, NR_TASKLETS; lw r2, zero, count\n"
				      "jeq r0, r2, 2f; fault 3\n"
				      "2: barrier_wait round; add r1, r1, -1, nz, 1b\n"
				      "jnz id, 3f; mutex_lock lock; 3: jump r23");

		launch(&rig);
		launch(&rig);
		assert_int_equal(variable(&rig, "count", 0), 2 * 20 * (variant ? 16 : 24));
		unload(&rig);
	}
}

#define WITH_LOG ".include \"runtime.inc\"; .include \"log.inc\"\n"

TEST(printf_writes_the_records_of_the_log)
{
	static const char expected[] = "%s%02x%s\0n=\0\x0a\0\0\0\n\0\0\0\0\0\0\0"
				       "%c%s%s%lu\0x%\0ok\0\x01\0\0\0\x02\0\0\0\0\0\0\0\0\0\0\0";

	for (int variant = 0; variant < NR_VARIANTS; variant++) {
		struct rig rig = load(variant,
				      WITH_LOG "main: move r0, 10; printf \"n=%02x\\n\", r0\n"
					       "printf \"%c%%%s%lu\", 'x', ok, one, 2; jump r23\n"
					       ".data; ok: .asciz \"ok\"");

		launch(&rig);
		launch(&rig);
		assert_int_equal(variable(&rig, "__stdout_buffer_state", 0), sizeof(expected) - 1);
		assert_int_equal(variable(&rig, "__stdout_buffer_state", 1), 0);
		assert_memory_equal(in_mram(&rig, "__stdout_buffer"), expected, sizeof(expected));
		unload(&rig);
	}
}

TEST(printf_keeps_registers_and_stays_inside_a_full_log)
{
	for (int variant = 0; variant < NR_VARIANTS; variant++) {
		struct rig rig = load(variant,
				      "STDOUT_BUFFER_SIZE = 8\n" WITH_LOG
				      "main: .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9\n"
				      "move r\\n, 100 + \\n; .endr\n"
				      "printf \"%d is too much for the log\", r1\n"
				      ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9\n"
				      "jeq r\\n, 100 + \\n, . + 2; fault 3; .endr; jump r23");

		launch(&rig);
		assert_int_equal(variable(&rig, "__stdout_buffer_state", 1), 1);
		assert_int_equal(*(u64 *)in_mram(&rig, "__sys_used_mram_end"), 0);
		unload(&rig);
	}
}

/* Nothing, less than a block, and more than a round of blocks with a tail. */
static const u32 sizes[] = { 0, 8, 1024, 20 * 1024 + 40 };

TEST(the_checksum_example_takes_any_size)
{
	u64 seed = test_seed();

	for (int variant = 0; variant < NR_VARIANTS; variant++) {
		struct rig rig = load(variant, ".include \"checksum/checksum.s\"");
		u8 *input = in_mram(&rig, "input");

		random_fill(&seed, input, 32 * 1024);
		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
			u32 sum = 0;

			for (u32 at = 0; at < sizes[i]; at++)
				sum += input[at];
			dpu_core_write_wram(rig.core, word_index(&rig, "input_size"), sizes[i]);
			launch(&rig);
			assert_int_equal(variable(&rig, "checksum", 0), sum);
		}
		unload(&rig);
	}
}
