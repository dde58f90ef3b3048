// SPDX-License-Identifier: MIT
/* The register of each control interface: command words in, results out. */
#include "model/rank.h"

/* A host gives up after 101 reads, of which a stale one and a lagging one take two. */
#define MAX_LATE_READS 98
#define DECODE_FAULT BIT_ULL(48)

/* A 64-bit linear congruential generator; its high half is random enough for delays. */
static u32 random_u32(struct dpu_model *model)
{
	model->random = model->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return model->random >> 32;
}

static bool is_straight(const struct dpu_wiring *wiring)
{
	return wiring->to_dpu == DPU_WIRING_STRAIGHT && !wiring->swap;
}

static void soft_reset(struct dpu_model *model, unsigned int ci)
{
	struct dpu_interface *interface = &model->interfaces[ci];

	/* The reset's own result is coloured, so that the next one is not. */
	interface->colour = true;
	interface->unwired = false;
	interface->jammed = false;
	interface->selected = 0;
	for (unsigned int member = 0; member < DPU_NR_MEMBERS; member++) {
		struct dpu_unit *unit = &model->units[dpu_number(ci, member)];

		dpu_unit_lock(unit);
		dpu_unit_soft_reset(unit);
		dpu_unit_unlock(unit);
	}
}

/* @word is as it arrives, past the board: the chip works only if it names the board's maps. */
static bool describes_wiring(const struct dpu_wiring *wiring, u64 word)
{
	return (u16)(word >> 16) == wiring->to_dpu && (u16)(word >> 32) == wiring->to_cpu &&
	       dpu_ci_byte(word, 0) == (wiring->swap ? 0xff : 0);
}

/* Commands to the chip itself differ only in bytes that are 00 or ff, so any wiring will do. */
static bool run_chip_command(struct dpu_model *model, unsigned int ci, u64 word, u32 *payload)
{
	const struct dpu_wiring *wiring = &model->wiring;

	if (!dpu_ci_byte(word, 6)) {
		model->interfaces[ci].unwired = describes_wiring(wiring,
								 dpu_wiring_to_dpu(wiring, word));
		*payload = dpu_wiring_to_cpu(wiring, DPU_CI_BIT_ORDER_ANSWER);
		return true;
	}

	word = word << 8 >> 8 | (u64)DPU_CI_KIND_CHIP << 56;
	if (word == DPU_CI_IDENTITY) {
		*payload = dpu_wiring_to_cpu(wiring, model->config.chip_id);
		return true;
	}
	switch (word & ~0xffULL) {
	case DPU_CI_SOFT_RESET:
		soft_reset(model, ci);
		return true;
	case DPU_CI_THERMAL:
	case DPU_CI_NEXT_COMMAND_DURATION:
	case DPU_CI_NEXT_RESULT_DURATION:
	case DPU_CI_NEXT_RESULT_SAMPLING:
		return true;
	default:
		return false;
	}
}

/* Returns false for a decode fault. */
static bool run_command(struct dpu_model *model, unsigned int ci, u64 word, u32 *payload)
{
	struct dpu_interface *interface = &model->interfaces[ci];
	u8 kind = dpu_ci_kind(word);
	bool straight = is_straight(&model->wiring);

	/* Until it knows the wiring, a chip can only count the bits of an opcode. */
	if (straight ? kind == DPU_CI_KIND_CHIP : hweight8(kind) == 1)
		return run_chip_command(model, ci, word, payload);
	if (!straight && !interface->unwired)
		return false;
	if (kind == DPU_CI_KIND_FRAME)
		return dpu_stream_run(model, ci, word, payload);
	if (kind != DPU_CI_KIND_STRUCTURE)
		return false;
	interface->structure = word;
	return true;
}

static u64 answer(struct dpu_model *model, unsigned int ci, u64 word)
{
	struct dpu_interface *interface = &model->interfaces[ci];
	u32 payload = 0;
	u64 result;

	if (word == DPU_CI_BYTE_ORDER) {
		result = dpu_wiring_to_cpu(&model->wiring, DPU_CI_BYTE_ORDER_ANSWER);
	} else {
		bool decoded = run_command(model, ci, word, &payload);

		result = (interface->colour ? DPU_CI_RESULT_COLOUR : 0) | DPU_CI_RESULT_VALID;
		result |= (BIT_ULL(model->condition.temperatures[ci]) - 1)
			  << 8 * DPU_CI_TEMPERATURE_BYTE;
		result = (result | payload) ^ (decoded ? 0 : DECODE_FAULT);
	}
	interface->colour = !interface->colour;
	return result;
}

/* Most results are prompt, so that a strict model is still quick. */
static unsigned int longest_delay(struct dpu_model *model)
{
	u32 draw = random_u32(model) % 256;

	return !draw ? MAX_LATE_READS : draw < 64 ? 3 : 0;
}

static void delay_result(struct dpu_model *model, struct dpu_interface *interface, u64 previous,
			 unsigned int longest)
{
	interface->late = random_u32(model) % (longest + 1);
	if (interface->command == DPU_CI_BYTE_ORDER)
		return;
	interface->lag = random_u32(model);
	interface->stale = !dpu_ci_kind(previous) && interface->late ? previous : 0;
}

static void show(struct dpu_interface *interface, u64 command, u64 result)
{
	interface->command = command;
	interface->result = result;
	interface->stale = 0;
	interface->lag = 0;
	interface->late = 0;
	interface->unread = false;
}

static bool is_operation(u64 word)
{
	return dpu_ci_kind(word) == DPU_CI_KIND_STRUCTURE || dpu_ci_kind(word) == DPU_CI_KIND_FRAME;
}

/* The vendor's driver probes every chip, but nothing more is sent to one that has no DPU left. */
static bool ignores(const struct dpu_model *model, unsigned int ci, u64 word)
{
	if (model->condition.silent_cis & BIT(ci))
		return true;
	if (model->interfaces[ci].jammed)
		return (word & ~0xffULL) != DPU_CI_SOFT_RESET;
	return model->config.strict && is_operation(word) &&
	       dpu_members_on(model->config.dead_dpus, ci) == DPU_ALL_MEMBERS;
}

static void commit_word(struct dpu_model *model, unsigned int ci, u64 word, unsigned int longest)
{
	struct dpu_interface *interface = &model->interfaces[ci];
	u64 previous = interface->command == DPU_CI_BYTE_ORDER ? 0 : interface->result;

	if (word == DPU_CI_EMPTY) {
		if (model->chip->v1b)
			show(interface, word, 0);
	} else if (dpu_ci_kind(word) == DPU_CI_KIND_NOP || ignores(model, ci, word)) {
		show(interface, word, word);
	} else {
		show(interface, word, answer(model, ci, word));
		interface->unread = is_operation(word);
		if (model->config.strict)
			delay_result(model, interface, previous, longest);
	}
}

static bool is_at_work(const struct dpu_model *model)
{
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		if (model->interfaces[ci].unread)
			return true;
	return atomic_load(&model->active);
}

/*
 * The microcontroller polls, so its answer replaces the host's words a few reads later. On silicon
 * a message that @collides with a job corrupts it now and then; here it always does.
 */
static void consult_mcu(struct dpu_model *model, const u64 words[DPU_NR_CIS], bool collides)
{
	u64 reply[DPU_NR_CIS];

	memcpy(reply, words, sizeof(reply));
	if (model->condition.silent_mcu || !dpu_mcu_receive(model, reply))
		return;
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		model->interfaces[ci].jammed |= collides;
		model->interfaces[ci].result = reply[ci];
		model->interfaces[ci].late = model->config.strict ? random_u32(model) % 3 : 0;
	}
}

void dpu_model_commit(struct dpu_model *model, const u64 words[DPU_NR_CIS])
{
	unsigned int longest = model->config.strict ? longest_delay(model) : 0;
	bool for_mcu = dpu_ci_kind(words[0]) == DPU_CI_KIND_NOP;
	bool collides = for_mcu && model->config.strict && is_at_work(model);
	unsigned int dpu;

	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		commit_word(model, ci, words[ci], longest);
	if (for_mcu)
		consult_mcu(model, words, collides);

	/* Only now, or the first DPU to end could pass for the last. */
	dpu_for_each_bit(dpu, model->started)
		dpu_pool_submit(model->config.pool, &model->units[dpu].job);
	model->started = 0;
}

static u64 read_word(struct dpu_interface *interface)
{
	u64 word = interface->stale;

	if (word) {
		interface->stale = 0;
	} else if (interface->late) {
		interface->late--;
		word = interface->command;
	} else {
		word = interface->result ^ interface->lag;
		interface->lag = 0;
		interface->unread = false;
	}
	return word;
}

void dpu_model_update(struct dpu_model *model, u64 words[DPU_NR_CIS])
{
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		words[ci] = read_word(&model->interfaces[ci]);
}
