// SPDX-License-Identifier: MIT
#include <time.h>
#include <unistd.h>

#include <dpu_memory.h>
#include <dpu_program.h>

#include "selftests/library/subject.h"

#define PATIENCE_S 60
#define PATIENCE_MS (1000 * PATIENCE_S)

struct dpu_set_t take_loaded(u32 nr_dpus, const char *profile)
{
	struct dpu_set_t set = take_dpus(nr_dpus, profile);

	load_program(set, SUBJECT);
	return set;
}

static wram_addr_t word_of(struct dpu_set_t dpu, const char *name)
{
	struct dpu_symbol_t symbol = {};

	DPU_ASSERT(dpu_get_symbol(dpu_get_program(dpu.dpu), name, &symbol));
	return symbol.address / sizeof(dpuword_t);
}

void launch_gated(struct dpu_set_t set)
{
	write_variable(set, "gate", 1);
	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
}

void open_gate(struct dpu_set_t set)
{
	const dpuword_t zero = 0;
	struct dpu_set_t dpu;

	DPU_FOREACH(set, dpu)
		DPU_ASSERT(dpu_copy_to_wram_for_dpu(dpu.dpu, word_of(dpu, "gate"), &zero, 1));
}

u32 peek(struct dpu_set_t dpu, const char *name)
{
	dpuword_t value;

	DPU_ASSERT(dpu_copy_from_wram_for_dpu(dpu.dpu, &value, word_of(dpu, name), 1));
	return value;
}

struct blocker *new_blocker(dpu_error_t result)
{
	struct blocker *made = take_memory(sizeof(*made));

	sem_init(&made->entered, 0, 0);
	sem_init(&made->release, 0, 0);
	made->result = result;
	return made;
}

dpu_error_t blocker(struct dpu_set_t set, u32 index, void *arg)
{
	struct blocker *self = arg;

	sem_post(&self->entered);
	return wait_for(&self->release) ? self->result : DPU_ERR_TIMEOUT;
}

struct blocker *block_queue(struct dpu_set_t rank, dpu_error_t result)
{
	struct blocker *made = new_blocker(result);

	assert_ok(dpu_callback(rank, blocker, made, DPU_CALLBACK_ASYNC));
	assert_true(wait_for(&made->entered));
	return made;
}

dpu_error_t count_call(struct dpu_set_t set, u32 index, void *arg)
{
	atomic_uint *count = arg;

	atomic_fetch_add(count, 1);
	return DPU_OK;
}

bool wait_for(sem_t *semaphore)
{
	struct timespec deadline = { time(NULL) + PATIENCE_S, 0 };

	return !sem_timedwait(semaphore, &deadline);
}

bool wait_for_count(atomic_uint *count, unsigned int value)
{
	for (int ms = 0; ms < PATIENCE_MS && *count < value; ms++)
		usleep(1000);
	return *count == value;
}

void linger(void)
{
	usleep(30000);
}

static dpu_error_t do_nothing(struct dpu_set_t set, u32 index, void *arg)
{
	return DPU_OK;
}

dpu_error_t kept_error(struct dpu_set_t set)
{
	dpu_error_t error = DPU_OK;

	for (int ms = 0; ms < PATIENCE_MS && !error; ms++) {
		usleep(1000);
		error = dpu_callback(set, do_nothing, NULL, DPU_CALLBACK_ASYNC);
	}
	return error;
}

dpu_error_t push_all(struct dpu_set_t set, dpu_xfer_t direction, struct dpu_symbol_t symbol,
		     u32 offset, void *data, size_t size)
{
	struct dpu_set_t dpu;
	u32 i;

	DPU_FOREACH(set, dpu, i)
		DPU_ASSERT(dpu_prepare_xfer(dpu, (u8 *)data + i * size));
	return dpu_push_xfer_symbol(set, direction, symbol, offset, size, DPU_XFER_DEFAULT);
}

void *random_bytes(u64 *generator, size_t size)
{
	void *data = take_memory(size);

	random_fill(generator, data, size);
	return data;
}

static void *run_waiter(void *arg)
{
	struct waiter *waiter = arg;

	waiter->tid = gettid();
	waiter->result = waiter->call(waiter->set);
	waiter->returned = 1;
	return NULL;
}

static bool is_asleep(const struct waiter *waiter)
{
	char path[64], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", waiter->tid);
	file = fopen(path, "re");
	if (!file)
		return false;
	if (fscanf(file, "%*d (%*[^)]) %c", &state) != 1)
		state = 0;
	fclose(file);
	return state == 'S';
}

struct waiter *start_blocked(dpu_error_t (*call)(struct dpu_set_t), struct dpu_set_t set)
{
	struct waiter *waiter = take_memory(sizeof(*waiter));

	waiter->call = call;
	waiter->set = set;
	assert_int_equal(pthread_create(&waiter->thread, NULL, run_waiter, waiter), 0);
	/* Twice, since it may also sleep for a moment on its way there. */
	for (int nr_sleeps = 0; nr_sleeps < 2; nr_sleeps += is_asleep(waiter)) {
		linger();
		assert_int_equal(waiter->returned, 0);
	}
	return waiter;
}

dpu_error_t finish(struct waiter *waiter)
{
	pthread_join(waiter->thread, NULL);
	return waiter->result;
}
