// SPDX-License-Identifier: MIT
#include "selftests/copy/fake-cache.h"

#include <sys/mman.h>

#include "selftests/copy/rig.h"

#define MAX_LINES (1U << 18)
#define NR_SLOTS (2 * MAX_LINES)
#define SPECULATIVE_FILLS 32

/* Bytes on their way to the DIMM: bit i of @mask says whether @data[i] is one. */
struct pending {
	u8 data[DPU_LINE_SIZE];
	u64 mask;
};

struct line {
	u64 offset;
	u8 cached_data[DPU_LINE_SIZE];
	struct pending dirty, combining;
	bool cached, flushing;
	/* The lines that have work for the next fence, newest first. */
	bool listed;
	struct line *older;
};

struct fake_cache fake;

static struct rig current;
static struct line lines[MAX_LINES];
static struct line *slots[NR_SLOTS];
static unsigned int nr_lines;
static struct line *newest;
static u64 generator;

static struct line **slot_of(u64 offset)
{
	u64 hash = offset;
	struct line **slot;

	do
		slot = &slots[random_below(&hash, NR_SLOTS)];
	while (*slot && (*slot)->offset != offset);
	return slot;
}

static struct line *line_at(u64 offset)
{
	struct line **slot;

	assert_true(offset < DPU_WINDOW_SIZE);
	offset -= offset % DPU_LINE_SIZE;
	slot = slot_of(offset);
	if (!*slot) {
		assert_true(nr_lines < MAX_LINES);
		*slot = &lines[nr_lines++];
		**slot = (struct line){ .offset = offset };
	}
	return *slot;
}

static void fill(struct line *line)
{
	if (line->cached)
		return;
	memcpy(line->cached_data, current.dimm + line->offset, DPU_LINE_SIZE);
	line->cached = true;
	fake.result_reads += line->offset == DPU_WINDOW_RESULT;
}

static void deliver(const struct line *line, struct pending *pending)
{
	unsigned int i;

	if (line->offset == DPU_WINDOW_COMMAND)
		fake.commands += !!pending->mask;
	else if (fake.commands && fake.command_takes_mram)
		pending->mask = 0;
	dpu_for_each_bit(i, pending->mask)
		current.dimm[line->offset + i] = pending->data[i];
	pending->mask = 0;
}

static void await_fence(struct line *line)
{
	if (line->listed)
		return;
	line->listed = true;
	line->older = newest;
	newest = line;
}

static bool sabotaged(enum fake_operation operation)
{
	return ++fake.counts[operation] == fake.sabotage[operation];
}

void dpu_fence(void)
{
	if (sabotaged(FAKE_FENCE))
		return;
	for (; newest; newest = newest->older) {
		if (newest->flushing)
			deliver(newest, &newest->dirty);
		deliver(newest, &newest->combining);
		newest->cached = false;
		newest->flushing = false;
		newest->listed = false;
	}
	fake.unfenced = false;
	for (int i = 0; fake.speculate && nr_lines && i < SPECULATIVE_FILLS; i++)
		fill(&lines[random_below(&generator, nr_lines)]);
}

void dpu_flush(const u8 *address)
{
	struct line *line = line_at(address - current.window.base);

	if (sabotaged(FAKE_FLUSH) || fake.unfenced)
		return;
	line->flushing = true;
	await_fence(line);
}

void fake_load(void *to, const u8 *from, size_t size)
{
	u64 offset = from - current.window.base;
	struct line *line = line_at(offset);

	assert_int_equal(offset % size, 0);
	fill(line);
	memcpy(to, line->cached_data + offset % DPU_LINE_SIZE, size);
}

void fake_stream(u8 *to, const void *from, size_t size)
{
	u64 offset = to - current.window.base;
	struct line *line = line_at(offset);
	struct pending *pending = sabotaged(FAKE_STREAM) ? &line->dirty : &line->combining;

	assert_int_equal(offset % size, 0);
	memcpy(pending->data + offset % DPU_LINE_SIZE, from, size);
	pending->mask |= U64_MAX >> (DPU_LINE_SIZE - size) << offset % DPU_LINE_SIZE;
	fake.command_stores += line->offset == DPU_WINDOW_COMMAND;
	if (pending == &line->combining)
		await_fence(line);
}

void fake_prefetch(u64 offset)
{
	fill(line_at(offset));
}

unsigned int fake_cached_lines(void)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < nr_lines; i++)
		count += lines[i].cached;
	return count;
}

struct rig rig_open(enum dpu_simd simd)
{
	/* Newest first, since a line's search passes through the slots of older ones. */
	for (; nr_lines; nr_lines--)
		*slot_of(lines[nr_lines - 1].offset) = NULL;
	newest = NULL;
	generator = test_seed();
	fake = (struct fake_cache){ .speculate = true };
	current.dimm = map_window(PROT_READ | PROT_WRITE);
	current.window = (struct dpu_window){
		.base = map_window(PROT_NONE),
		.engine = dpu_copy_engine(simd),
		.split_commands = simd != DPU_SIMD_AVX512,
	};
	return current;
}

void rig_close(struct rig *rig)
{
	munmap(rig->dimm, DPU_WINDOW_SIZE);
	munmap(rig->window.base, DPU_WINDOW_SIZE);
}
