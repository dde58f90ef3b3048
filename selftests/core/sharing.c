// SPDX-License-Identifier: MIT
/* Many cores over one cache of decoded programs. */
#include <pthread.h>
#include <unistd.h>

#include "model/core/state.h"
#include "selftests/core/rig.h"

/* More than the cache has entries. */
#define NR_CORES 48
#define PASSES 20000

/* The core adds @addend to r0 in each pass. */
static struct dpu_core *make_adder(struct rig *rig, unsigned int addend)
{
	struct dpu_core *core = dpu_core_create(&rig->config);

	assert_non_null(core);
	rig_load(rig, "move r1, %u; again: add r0, r0, %u; add r1, r1, -1, nz, again", PASSES,
		 addend);
	for (u32 pc = 0; dpu_core_read_iram(rig->core, pc); pc++)
		dpu_core_write_iram(core, pc, dpu_core_read_iram(rig->core, pc));
	dpu_core_boot(core, 0);
	return core;
}

static void finish_adder(struct dpu_core *core, unsigned int addend)
{
	struct dpu_thread_state state;

	dpu_core_thread_state(core, 0, &state);
	assert_int_equal(state.registers[0], PASSES * addend);
	dpu_core_destroy(core);
}

static void *run_to_end(void *core)
{
	while (dpu_core_running(core))
		dpu_core_run(core, 1000);
	return NULL;
}

TEST(cores_with_one_program_share_its_decoding)
{
	struct rig *rig = rig_create(0);
	struct dpu_core *cores[] = { make_adder(rig, 3), make_adder(rig, 4), make_adder(rig, 3) };

	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		run_to_end(cores[i]);
	assert_int_equal(cores[0]->code_serial, cores[2]->code_serial);
	assert_int_not_equal(cores[0]->code_serial, cores[1]->code_serial);
	finish_adder(cores[0], 3);
	finish_adder(cores[1], 4);
	finish_adder(cores[2], 3);
	rig_destroy(rig);
}

TEST(a_running_core_outlives_its_entry)
{
	struct rig *rig = rig_create(0);
	struct dpu_core *cores[NR_CORES];

	for (unsigned int i = 0; i < NR_CORES; i++)
		cores[i] = make_adder(rig, i);
	while (dpu_core_running(cores[0])) {
		for (unsigned int i = 0; i < NR_CORES; i++)
			dpu_core_run(cores[i], 1000);
	}
	for (unsigned int i = 0; i < NR_CORES; i++)
		finish_adder(cores[i], i);
	rig_destroy(rig);
}

static pthread_barrier_t all_started;

/* Holds the entry for long enough that the others run out of them. */
static void dawdle(void *context __attribute__((__unused__)), const struct dpu_core *core,
		   unsigned int thread __attribute__((__unused__)), u16 pc)
{
	if (!pc && dpu_core_running(core))
		usleep(20000);
}

static void *run_with_the_others(void *core)
{
	pthread_barrier_wait(&all_started);
	return run_to_end(core);
}

TEST(more_programs_than_entries_run_at_once)
{
	struct rig *rig = rig_create(0);
	struct dpu_core *cores[NR_CORES];
	pthread_t threads[NR_CORES];

	pthread_barrier_init(&all_started, NULL, NR_CORES);
	for (unsigned int i = 0; i < NR_CORES; i++) {
		cores[i] = make_adder(rig, i);
		dpu_core_observe(cores[i], &(struct dpu_core_observer){ .trace = dawdle });
		assert_false(pthread_create(&threads[i], NULL, run_with_the_others, cores[i]));
	}
	for (unsigned int i = 0; i < NR_CORES; i++) {
		pthread_join(threads[i], NULL);
		finish_adder(cores[i], i);
	}
	pthread_barrier_destroy(&all_started);
	rig_destroy(rig);
}
