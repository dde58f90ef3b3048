// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <unistd.h>

#include "selftests/library/fixture.h"

#define MAX_SETS 8
#define MAX_CAPTURE 65536

struct block {
	struct block *next;
	max_align_t data[];
};

static struct dpu_set_t sets[MAX_SETS];
static unsigned int nr_sets;
static struct block *blocks;
static int real_stdout = -1;

__attribute__((constructor)) static void set_defaults(void)
{
	setenv("UPMEM_PROFILE_BASE", "backend=simulator,simRanks=" _STR(FIXTURE_NR_RANKS), 0);
	setenv("UPMEM_VERBOSE", "silent", 0);
}

int fixture_teardown(void **state __attribute__((unused)))
{
	int failed = 0;

	if (real_stdout >= 0)
		end_capture();
	while (nr_sets)
		failed |= dpu_free(sets[--nr_sets]) != DPU_OK;
	while (blocks) {
		struct block *block = blocks;

		blocks = block->next;
		free(block);
	}
	return failed;
}

struct dpu_set_t take_dpus(u32 count, const char *profile)
{
	assert_true(nr_sets < MAX_SETS);
	assert_ok(dpu_alloc(count, profile, &sets[nr_sets]));
	return sets[nr_sets++];
}

struct dpu_set_t take_ranks(u32 count, const char *profile)
{
	assert_true(nr_sets < MAX_SETS);
	assert_ok(dpu_alloc_ranks(count, profile, &sets[nr_sets]));
	return sets[nr_sets++];
}

void give_back(struct dpu_set_t set)
{
	for (unsigned int i = 0; i < nr_sets; i++) {
		if (sets[i].list.ranks == set.list.ranks)
			sets[i] = sets[--nr_sets];
	}
	assert_ok(dpu_free(set));
}

void *take_memory(size_t size)
{
	struct block *block = calloc(1, sizeof(*block) + size);

	assert_non_null(block);
	block->next = blocks;
	blocks = block;
	return block->data;
}

static struct dpu_rank_t *first_rank(struct dpu_set_t set)
{
	return set.kind == DPU_SET_DPU ? dpu_get_rank(set.dpu) : set.list.ranks[0];
}

const char *program_path(struct dpu_set_t set, const char *source)
{
	u32 chip_id = dpu_get_description(first_rank(set))->hw.signature.chip_id;
	char *path = take_memory(PATH_MAX);

	snprintf(path, PATH_MAX, "%s/%s.%s.dpu", BUILD_DIR, source,
		 chip_id & DPU_CHIP_ID_V1B ? "v1B" : "v1A");
	return path;
}

struct dpu_program_t *load_program(struct dpu_set_t set, const char *source)
{
	struct dpu_program_t *program;

	assert_ok(dpu_load(set, program_path(set, source), &program));
	return program;
}

u32 count_dpus(struct dpu_set_t set)
{
	u32 count;

	assert_ok(dpu_get_nr_dpus(set, &count));
	return count;
}

struct dpu_set_t nth_dpu(struct dpu_set_t set, u32 index)
{
	struct dpu_set_t dpu;
	u32 i;

	DPU_FOREACH(set, dpu, i) {
		if (i == index)
			break;
	}
	assert_true(index < count_dpus(set));
	return dpu;
}

struct dpu_set_t nth_rank(struct dpu_set_t set, u32 index)
{
	assert_true(index < set.list.nr_ranks);
	return dpu_set_from_rank(&set.list.ranks[index]);
}

u64 enabled_dpus(struct dpu_set_t set)
{
	struct dpu_t *dpu;
	u64 dpus = 0;

	STRUCT_DPU_FOREACH(first_rank(set), dpu)
		dpus |= BIT_ULL(dpu_number(dpu_get_slice_id(dpu), dpu_get_member_id(dpu)));
	return dpus;
}

struct dpu_shim_usage usage_of(struct dpu_set_t set)
{
	struct dpu_shim_usage usage = { .size = sizeof(usage) };
	struct dpu_rank_t *rank = first_rank(set);

	assert_ok(dpu_shim_get_usage(dpu_set_from_rank(&rank), &usage));
	return usage;
}

u32 read_variable(struct dpu_set_t dpu, const char *name)
{
	u32 value;

	assert_ok(dpu_copy_from(dpu, name, 0, &value, sizeof(value)));
	return value;
}

void write_variable(struct dpu_set_t set, const char *name, u32 value)
{
	assert_ok(dpu_copy_to(set, name, 0, &value, sizeof(value)));
}

void begin_capture(const char *verbosity)
{
	int file = memfd_create("log", 0);
	char setting[64];

	assert_true(file >= 0);
	snprintf(setting, sizeof(setting), "-,%s", verbosity);
	setenv("UPMEM_VERBOSE", setting, 1);
	fflush(stdout);
	real_stdout = dup(STDOUT_FILENO);
	dup2(file, STDOUT_FILENO);
	close(file);
}

const char *end_capture(void)
{
	char *text = take_memory(MAX_CAPTURE);
	ssize_t length;

	fflush(stdout);
	length = pread(STDOUT_FILENO, text, MAX_CAPTURE - 1, 0);
	dup2(real_stdout, STDOUT_FILENO);
	close(real_stdout);
	real_stdout = -1;
	setenv("UPMEM_VERBOSE", "silent", 1);
	assert_true(length >= 0);
	return text;
}

void check_result(dpu_error_t result, dpu_error_t expected, const char *call, const char *file,
		  int line)
{
	if (result == expected)
		return;
	print_error("# %s gave %#x, not %#x. The last error: %s\n", call, result, expected,
		    dpu_shim_last_error());
	_fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
	if (strstr(text, part))
		return;
	print_error("# \"%s\" is not in: %s\n", part, text);
	_fail(file, line);
}
