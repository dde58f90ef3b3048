// SPDX-License-Identifier: MIT
/*
 * A scrub writes zeros over the whole of a window that is mostly untouched. Merely to read it all
 * would take seconds, and the host writes to it directly, so only the kernel knows which pages are
 * in use. Its page map says so, and unlike mincore() it does not forget those that are swapped out.
 *
 * The DPUs of a rank share what they read there. While a DPU has its MRAM nobody else writes its
 * bytes of a page, so a survey is good for a DPU if it began after that MRAM last changed.
 */
#include "model/core/blank.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/copy.h"

#define HOST_PAGE_SIZE 4096
#define PAGE_PRESENT BIT_ULL(63)
#define PAGE_SWAPPED BIT_ULL(62)
/* The bytes of one MRAM that lie in a page of the window. */
#define PIECE_SIZE (HOST_PAGE_SIZE / DPU_RUN_STRIDE * DPU_MRAM_ALIGN)
#define PAGES_PER_SURVEY 4096
/* A survey costs more than it saves a DPU that writes fewer zeros than this in a row. */
#define MIN_ZEROS 65536

/**
 * struct survey - the pages of a part of the window that are in use
 * @time: when it began; 0 if it never has
 * @used: a bit for each page
 */
struct survey {
	atomic_ulong time;
	atomic_ulong used[PAGES_PER_SURVEY / 64];
};

/**
 * struct dpu_blank_map - which pages of a window are blank
 * @lock: held during a survey, whose readers need none
 * @clock: counts the surveys
 * @surveys: of the whole window
 */
struct dpu_blank_map {
	pthread_mutex_t lock;
	atomic_ulong clock;
	struct survey surveys[DPU_WINDOW_SIZE / HOST_PAGE_SIZE / PAGES_PER_SURVEY];
};

static const u8 zeros[DPU_MAX_DMA_SIZE];

struct dpu_blank_map *dpu_blank_map_create(void)
{
	struct dpu_blank_map *map = calloc(1, sizeof(*map));

	if (map)
		pthread_mutex_init(&map->lock, NULL);
	return map;
}

void dpu_blank_map_destroy(struct dpu_blank_map *map)
{
	if (!map)
		return;
	pthread_mutex_destroy(&map->lock);
	free(map);
}

static bool read_page_map(size_t first, u64 *entries, ssize_t size)
{
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	bool whole;

	if (fd < 0)
		return false;
	whole = pread(fd, entries, size, first * sizeof(*entries)) == size;
	close(fd);
	return whole;
}

static void take_survey(struct dpu_blank_map *map, struct survey *survey, const u8 *window)
{
	size_t first = (uintptr_t)window / HOST_PAGE_SIZE +
		       (survey - map->surveys) * PAGES_PER_SURVEY;
	u64 time = atomic_fetch_add(&map->clock, 1) + 1, entries[PAGES_PER_SURVEY];

	if (!read_page_map(first, entries, sizeof(entries)))
		memset(entries, 0xff, sizeof(entries));
	for (size_t i = 0; i < ARRAY_SIZE(survey->used); i++) {
		u64 used = 0;

		for (unsigned int bit = 0; bit < 64; bit++) {
			if (entries[64 * i + bit] & (PAGE_PRESENT | PAGE_SWAPPED))
				used |= BIT_ULL(bit);
		}
		atomic_store_explicit(&survey->used[i], used, memory_order_relaxed);
	}
	atomic_store(&survey->time, time);
}

/* A bit for each piece from @address to the end of its run, at least, that may hold data. */
static u64 used_pieces(struct dpu_core *core, u32 address)
{
	const struct dpu_core_config *config = &core->config;
	size_t page = dpu_window_offset(dpu_member_of(config->dpu), address) / HOST_PAGE_SIZE;
	struct dpu_blank_map *map = config->blanks;
	struct survey *survey;

	if (!map || core->zeros_in_a_row < MIN_ZEROS)
		return U64_MAX;
	survey = &map->surveys[page / PAGES_PER_SURVEY];
	if (atomic_load(&survey->time) <= core->mram_change_time) {
		pthread_mutex_lock(&map->lock);
		if (atomic_load(&survey->time) <= core->mram_change_time)
			take_survey(map, survey, config->mram);
		pthread_mutex_unlock(&map->lock);
	}
	return atomic_load(&survey->used[page % PAGES_PER_SURVEY / 64]) >> page % 64;
}

/* Within one run. A page that was only ever read is in use, but has no memory until written. */
static void write_zeros(struct dpu_core *core, u32 address, u32 size)
{
	const struct dpu_core_config *config = &core->config;
	u32 end = address + size;

	for (u64 used = used_pieces(core, address); used && address < end; used >>= 1) {
		u32 piece = min_t(u32, end - address, PIECE_SIZE - address % PIECE_SIZE);
		u8 old[PIECE_SIZE];

		if (used & 1) {
			dpu_lane_read(config->mram, config->dpu, address, old, piece);
			if (memcmp(old, zeros, piece))
				dpu_lane_write(config->mram, config->dpu, address, zeros, piece);
		}
		address += piece;
	}
}

void dpu_forget_blanks(struct dpu_core *core)
{
	core->zeros_in_a_row = 0;
	if (core->config.blanks)
		core->mram_change_time = atomic_load(&core->config.blanks->clock);
}

void dpu_write_window(struct dpu_core *core, u32 address, const u8 *data, u32 size)
{
	if (memcmp(data, zeros, size)) {
		dpu_lane_write(core->config.mram, core->config.dpu, address, data, size);
		dpu_forget_blanks(core);
		return;
	}
	core->zeros_in_a_row += size;
	for (u32 end = address + size, part; address < end; address += part) {
		part = dpu_run_part(address, end - address);
		write_zeros(core, address, part);
	}
}
