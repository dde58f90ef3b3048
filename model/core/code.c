// SPDX-License-Identifier: MIT
/*
 * The cache of decoded programs. A core looks its IRAM up when it first runs after a write, and
 * holds the entry only while it runs, so a fixed number of entries serves any number of cores.
 * They are allocated at once, so that a run cannot fail; pages cost memory only when used.
 */
#include "model/core/code.h"

#include <pthread.h>
#include <stdlib.h>

#include "model/core/rounds.h"

#define NR_ENTRIES 32

struct dpu_code_cache {
	/* Guards the entries. Their content changes only while they have no user. */
	pthread_mutex_t lock;
	pthread_cond_t entry_unused;
	u64 clock;
	struct dpu_code *entries[NR_ENTRIES];
};

struct dpu_code_cache *dpu_code_cache_create(void)
{
	struct dpu_code_cache *cache = calloc(1, sizeof(*cache));

	if (!cache)
		return NULL;
	pthread_mutex_init(&cache->lock, NULL);
	pthread_cond_init(&cache->entry_unused, NULL);
	for (unsigned int i = 0; i < NR_ENTRIES; i++) {
		struct dpu_code *code = malloc(sizeof(*code));

		if (!code) {
			dpu_code_cache_destroy(cache);
			return NULL;
		}
		memset(code, 0, offsetof(struct dpu_code, words));
		cache->entries[i] = code;
	}
	return cache;
}

void dpu_code_cache_destroy(struct dpu_code_cache *cache)
{
	if (!cache)
		return;
	for (unsigned int i = 0; i < NR_ENTRIES; i++)
		free(cache->entries[i]);
	pthread_cond_destroy(&cache->entry_unused);
	pthread_mutex_destroy(&cache->lock);
	free(cache);
}

static bool can_wrap(const struct dpu_core *core)
{
	return core->iram_used == core->chip.iram_size;
}

static bool matches(const struct dpu_code *code, const struct dpu_core *core)
{
	return code->serial && code->length == core->iram_used &&
	       code->can_wrap == can_wrap(core) &&
	       !memcmp(code->words, core->iram, code->length * sizeof(*code->words));
}

static void fill(struct dpu_code *code, const struct dpu_core *core)
{
	static const struct dpu_decoded undefined = { { .opcode = DPU_OP_UNDEFINED }, 1 };

	for (u32 pc = 0; pc < core->iram_used; pc++) {
		/* A program that loads overlays meets mostly its own words here. */
		if (pc < code->length && code->words[pc] == core->iram[pc])
			continue;
		code->words[pc] = core->iram[pc];
		if (dpu_decode(code->words[pc], &code->decoded[pc].insn))
			code->decoded[pc].slots = dpu_slots_of(&code->decoded[pc].insn);
		else
			code->decoded[pc] = undefined;
	}
	code->length = core->iram_used;
	code->can_wrap = can_wrap(core);
	code->decoded[code->length] = undefined;
	dpu_translate(code);
}

/* Returns NULL if every entry is in use for some other program. */
static struct dpu_code *look_up(struct dpu_code_cache *cache, const struct dpu_core *core)
{
	struct dpu_code *oldest = NULL;

	if (core->code_serial && core->code->serial == core->code_serial)
		return core->code;
	for (unsigned int i = 0; i < NR_ENTRIES; i++) {
		struct dpu_code *code = cache->entries[i];

		if (matches(code, core))
			return code;
		if (!code->users && (!oldest || code->last_use < oldest->last_use))
			oldest = code;
	}
	if (oldest) {
		fill(oldest, core);
		oldest->serial = ++cache->clock;
	}
	return oldest;
}

void dpu_code_get(struct dpu_core *core)
{
	struct dpu_code_cache *cache = core->config.cache;
	struct dpu_code *code;

	pthread_mutex_lock(&cache->lock);
	while (!(code = look_up(cache, core)))
		pthread_cond_wait(&cache->entry_unused, &cache->lock);
	code->users++;
	code->last_use = ++cache->clock;
	core->code = code;
	core->code_serial = code->serial;
	pthread_mutex_unlock(&cache->lock);
}

void dpu_code_put(struct dpu_core *core)
{
	struct dpu_code_cache *cache = core->config.cache;

	pthread_mutex_lock(&cache->lock);
	if (!--core->code->users)
		pthread_cond_broadcast(&cache->entry_unused);
	pthread_mutex_unlock(&cache->lock);
}
