/* SPDX-License-Identifier: MIT */
/*
 * A core on its own, with programs given as text. Expected values in these tests are worked out
 * from the definition of the instruction set, never copied from a run.
 */
#ifndef DPU_SELFTESTS_CORE_RIG_H
#define DPU_SELFTESTS_CORE_RIG_H

#include "model/core.h"
#include "selftests/harness/test.h"

#define RIG_MAX_FINDINGS 8
#define RIG_DPU 43
/* The bytes of MRAM that rig_assert_same() compares. */
#define RIG_DATA_SIZE 2048

struct rig {
	struct dpu_core_config config;
	struct dpu_core *core;
	/* The latest program, for messages. */
	char *text;
	struct dpu_finding findings[RIG_MAX_FINDINGS];
	unsigned int nr_findings;
};

enum rig_options {
	RIG_V1B = 1,
	RIG_EXACT = 2,
	RIG_WINDOW = 4,
};

struct rig *rig_create(unsigned int options);
void rig_destroy(struct rig *rig);
/* Calls @body with a new rig for each chip and schedule. */
void rig_each(void (*body)(struct rig *rig));

#define CORE_TEST(name)                         \
	static void name##_on(struct rig *rig); \
	TEST(name)                              \
	{                                       \
		rig_each(name##_on);            \
	}                                       \
	static void name##_on(struct rig *rig)

#define rig_printf __attribute__((__format__(printf, 2, 3)))

/* Clears the core and writes a program, with a `stop` added, to its IRAM. */
rig_printf void rig_load(struct rig *rig, const char *format, ...);
u64 rig_encode(const char *instruction);
bool rig_active(struct rig *rig);
/* Runs until the core is idle or halted, and fails the test if that takes too long. */
void rig_finish(struct rig *rig);
/* Boots thread 0, and finishes. */
void rig_launch(struct rig *rig);

#define rig_run(rig, ...) (rig_load(rig, __VA_ARGS__), rig_launch(rig))

/*
 * Checks a list such as "r0=5 zf=1 cf=0 pc=3 t2 r0=6 @16=0xff": registers of thread 0, then of
 * thread 2, and the word at a WRAM address. The core must be halted just if the list has "fault".
 */
rig_printf void rig_expect(struct rig *rig, const char *format, ...);
void rig_expect_fault(struct rig *rig, enum dpu_fault_kind kind, struct dpu_fault_detail expected);

struct rig_case {
	const char *program;
	const char *expected;
};

void rig_run_cases(struct rig *rig, const struct rig_case *cases, size_t count);

struct dpu_core_counts rig_counts(struct rig *rig);
/* Fails unless the two cores are alike in all that a program or a host could find out. */
void rig_assert_same(struct rig *a, struct rig *b);
/* Runs a rig with the exact schedule up to the count of instructions of @other, and compares. */
void rig_catch_up(struct rig *exact, struct rig *other);
/* Turns the checks on, and collects their findings. */
void rig_check(struct rig *rig);

#endif
