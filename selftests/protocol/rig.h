/* SPDX-License-Identifier: MIT */
/* A link joined to a model, with a record of every command that passes. */
#ifndef DPU_SELFTESTS_PROTOCOL_RIG_H
#define DPU_SELFTESTS_PROTOCOL_RIG_H

#include "model/model.h"
#include "selftests/harness/test.h"

#define RIG_MAX_SENT 4096

struct rig {
	struct dpu_link link;
	struct dpu_port port;
	struct dpu_command queue[DPU_LINK_MIN_CAPACITY];
	struct dpu_model_config config;
	struct dpu_model *model;
	u64 sent[RIG_MAX_SENT][DPU_NR_CIS];
	size_t nr_sent;
	size_t nr_checked;
};

/* Fills in what @config leaves at zero: a v1A DIMM at 700 MHz, divided by 2. */
struct rig *rig_create(struct dpu_model_config config);
/* The same, reset, and with nothing recorded. */
struct rig *rig_create_ready(struct dpu_model_config config);
/* A strict one, on a board with permuted wiring. */
struct rig *strict_rig(u8 chip_id);
void rig_destroy(struct rig *rig);
void rig_reset(struct rig *rig, u64 enabled);
void rig_forget_sent(struct rig *rig);

/* One instruction that jumps to itself. */
extern const u64 spin[1];
/* Loads @code, and boots thread 0. */
void run_program(struct rig *rig, u64 dpus, const u64 *code, u32 count);

/* Whether any recorded command has @word for @ci. */
bool rig_was_sent(const struct rig *rig, unsigned int ci, u64 word);

/* Commits @word to CI 0 alone, bypassing the link, and returns what CI 0 then reads. */
u64 rig_raw(struct rig *rig, u64 word);

/* Asserts that the next recorded commands are these words on the CIs in @cis, else EMPTY. */
void rig_expect(struct rig *rig, u8 cis, const u64 *words, size_t count);
#define expect_sent(rig, cis, ...)                                \
	do {                                                      \
		const u64 words_[] = { __VA_ARGS__ };             \
		rig_expect(rig, cis, words_, ARRAY_SIZE(words_)); \
	} while (0)
#define expect_no_more(rig) assert_int_equal((rig)->nr_checked, (rig)->nr_sent)

#define assert_ok(call) assert_int_equal(call, 0)

#endif
