// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "selftests/protocol/rig.h"

#define MEMORY_SIZE ((size_t)DPU_NR_DPUS * DPU_MRAM_SIZE)

static int commit(struct dpu_port *port, const u64 words[DPU_NR_CIS])
{
	struct rig *rig = container_of(port, struct rig, port);

	if (rig->nr_sent < RIG_MAX_SENT)
		memcpy(rig->sent[rig->nr_sent++], words, sizeof(*rig->sent));
	dpu_model_commit(rig->model, words);
	return 0;
}

static int update(struct dpu_port *port, u64 words[DPU_NR_CIS])
{
	dpu_model_update(container_of(port, struct rig, port)->model, words);
	return 0;
}

static int run(struct dpu_link *link, struct dpu_command *commands, unsigned int count)
{
	return dpu_link_run_on(link, &container_of(link, struct rig, link)->port, commands, count);
}

static int relax(struct dpu_link *link)
{
	if (!dpu_model_help(container_of(link, struct rig, link)->model))
		usleep(200);
	return 0;
}

struct rig *rig_create(struct dpu_model_config config)
{
	struct rig *rig = calloc(1, sizeof(*rig));

	assert_non_null(rig);
	config.chip_id = config.chip_id ?: 0x04;
	config.clock.fck_mhz = config.clock.fck_mhz ?: 700;
	config.clock.divider = config.clock.divider ?: 2;
	config.schedule = DPU_SCHEDULE_EXACT;
	config.pool = dpu_pool_create(2);
	config.memory = mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	assert_non_null(config.pool);
	assert_ptr_not_equal(config.memory, MAP_FAILED);

	rig->config = config;
	rig->model = dpu_model_create(&config);
	assert_non_null(rig->model);
	rig->port = (struct dpu_port){ .commit = commit, .update = update };
	rig->link = (struct dpu_link){
		.run = run,
		.relax = relax,
		.queue = rig->queue,
		.capacity = ARRAY_SIZE(rig->queue),
		.chip_id = config.chip_id,
		.cis = DPU_ALL_CIS,
	};
	return rig;
}

void rig_reset(struct rig *rig, u64 enabled)
{
	assert_ok(dpu_control_reset(&rig->link, &rig->config.clock, enabled));
}

void rig_forget_sent(struct rig *rig)
{
	rig->nr_sent = 0;
	rig->nr_checked = 0;
}

struct rig *rig_create_ready(struct dpu_model_config config)
{
	struct rig *rig = rig_create(config);

	rig_reset(rig, DPU_ALL_DPUS);
	rig_forget_sent(rig);
	return rig;
}

struct rig *strict_rig(u8 chip_id)
{
	return rig_create((struct dpu_model_config){ .chip_id = chip_id,
						     .strict = true,
						     .seed = test_seed(),
						     .wiring = 0x2d72,
						     .swap_nibbles = true });
}

void rig_destroy(struct rig *rig)
{
	dpu_model_destroy(rig->model);
	dpu_pool_destroy(rig->config.pool);
	munmap(rig->config.memory, MEMORY_SIZE);
	free(rig);
}

const u64 spin[1] = { 0x8c6300000000 };

void run_program(struct rig *rig, u64 dpus, const u64 *code, u32 count)
{
	assert_ok(dpu_control_write_iram(&rig->link, dpus, 0, code, count));
	assert_ok(dpu_control_launch(&rig->link, dpus, 0, false));
}

bool rig_was_sent(const struct rig *rig, unsigned int ci, u64 word)
{
	for (size_t i = 0; i < rig->nr_sent; i++)
		if (rig->sent[i][ci] == word)
			return true;
	return false;
}

u64 rig_raw(struct rig *rig, u64 word)
{
	u64 words[DPU_NR_CIS] = { word };

	dpu_model_commit(rig->model, words);
	dpu_model_update(rig->model, words);
	return words[0];
}

void rig_expect(struct rig *rig, u8 cis, const u64 *words, size_t count)
{
	for (size_t i = 0; i < count; i++, rig->nr_checked++) {
		assert_true(rig->nr_checked < rig->nr_sent);
		for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
			u64 sent = rig->sent[rig->nr_checked][ci];
			u64 expected = cis & BIT(ci) ? words[i] : 0;

			if (sent != expected)
				fail_msg("command %zu, CI %u: %016lx, not %016lx", rig->nr_checked,
					 ci, sent, expected);
		}
	}
}
