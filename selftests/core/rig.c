// SPDX-License-Identifier: MIT
#include "selftests/core/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "common/window.h"
#include "model/core/state.h"
#include "tools/dpu-as/assembler.h"

#define STOP 0x7ef320000000
#define SLICE 10000
#define MAX_SLICES 1000

static size_t memory_size(const struct rig *rig)
{
	return rig->config.window ? DPU_WINDOW_SIZE : DPU_MRAM_SIZE;
}

struct rig *rig_create(unsigned int options)
{
	struct rig *rig = calloc(1, sizeof(*rig));

	assert_non_null(rig);
	rig->config = (struct dpu_core_config){
		.chip = dpu_chip_from_id(DPU_CHIP_ID_DIMM |
					 (options & RIG_V1B ? DPU_CHIP_ID_V1B : 0)),
		.schedule = options & RIG_EXACT ? DPU_SCHEDULE_EXACT : DPU_SCHEDULE_FAST,
		.cache = dpu_code_cache_create(),
		.window = options & RIG_WINDOW,
		.blanks = options & RIG_WINDOW ? dpu_blank_map_create() : NULL,
		.dpu = RIG_DPU,
	};
	assert_non_null(rig->config.cache);
	rig->config.mram = mmap(NULL, memory_size(rig), PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	assert_ptr_not_equal(rig->config.mram, MAP_FAILED);
	madvise(rig->config.mram, memory_size(rig), MADV_NOHUGEPAGE);
	rig->core = dpu_core_create(&rig->config);
	assert_non_null(rig->core);
	dpu_core_connect_mram(rig->core, true);
	return rig;
}

void rig_destroy(struct rig *rig)
{
	dpu_core_destroy(rig->core);
	dpu_code_cache_destroy(rig->config.cache);
	dpu_blank_map_destroy(rig->config.blanks);
	munmap(rig->config.mram, memory_size(rig));
	free(rig->text);
	free(rig);
}

void rig_each(void (*body)(struct rig *rig))
{
	for (unsigned int options = 0; options <= (RIG_V1B | RIG_EXACT); options++) {
		struct rig *rig = rig_create(options);

		body(rig);
		rig_destroy(rig);
	}
}

static size_t assemble(const char *text, u64 words[DPU_MAX_IRAM_SIZE])
{
	struct dpu_assembly *as = dpu_assemble(&(struct dpu_as_input){ .path = "-", .text = text });
	const void *image;
	size_t size;

	if (dpu_assembly_error(as))
		fail_msg("%s: %s", text, dpu_assembly_error(as));
	image = dpu_assembly_image(as, DPU_AS_IRAM, &size);
	memcpy(words, image, size);
	dpu_assembly_free(as);
	return size / sizeof(*words);
}

u64 rig_encode(const char *instruction)
{
	u64 words[DPU_MAX_IRAM_SIZE];

	assert_int_equal(assemble(instruction, words), 1);
	return words[0];
}

void rig_load(struct rig *rig, const char *format, ...)
{
	u64 words[DPU_MAX_IRAM_SIZE];
	va_list arguments;
	size_t length;

	free(rig->text);
	va_start(arguments, format);
	assert_true(vasprintf(&rig->text, format, arguments) > 0);
	va_end(arguments);

	length = assemble(rig->text, words);
	words[length++] = STOP;
	dpu_core_clear(rig->core);
	for (u32 pc = 0; pc < length; pc++)
		dpu_core_write_iram(rig->core, pc, words[pc]);
}

bool rig_active(struct rig *rig)
{
	return dpu_core_running(rig->core) && !dpu_core_faults(rig->core)->halted;
}

void rig_finish(struct rig *rig)
{
	for (int slices = 0; rig_active(rig); slices++) {
		if (slices == MAX_SLICES)
			fail_msg("never ends: %s", rig->text);
		dpu_core_run(rig->core, SLICE);
	}
}

void rig_launch(struct rig *rig)
{
	assert_false(dpu_core_boot(rig->core, 0));
	rig_finish(rig);
}

static u32 value_named(struct rig *rig, unsigned int thread, const char *name)
{
	struct dpu_thread_state state;

	dpu_core_thread_state(rig->core, thread, &state);
	if (*name == 'r')
		return state.registers[strtoul(name + 1, NULL, 10)];
	if (*name == '@')
		return dpu_core_read_wram(rig->core, strtoul(name + 1, NULL, 0) / sizeof(u32));
	if (!strcmp(name, "zf"))
		return state.zero_flag;
	if (!strcmp(name, "cf"))
		return state.carry_flag;
	assert_string_equal(name, "pc");
	return state.pc;
}

void rig_expect(struct rig *rig, const char *format, ...)
{
	const char *schedule = rig->config.schedule == DPU_SCHEDULE_FAST ? "fast" : "exact";
	char list[256], *rest = list, *item;
	unsigned int thread = 0;
	va_list arguments;

	va_start(arguments, format);
	assert_in_range(vsnprintf(list, sizeof(list), format, arguments), 1, sizeof(list) - 1);
	va_end(arguments);

	if (dpu_core_faults(rig->core)->halted != !!strstr(list, "fault"))
		fail_msg("%s, %s: %s: cause of fault %d, expected %s", rig->config.chip->name,
			 schedule, rig->text, dpu_core_fault_detail(rig->core)->cause, list);
	while ((item = strsep(&rest, " "))) {
		const char *name = strsep(&item, "=");

		if (*name == 't')
			thread = strtoul(name + 1, NULL, 10);
		else if (item && value_named(rig, thread, name) != (u32)strtoll(item, NULL, 0))
			fail_msg("%s, %s: %s: %s of thread %u is %#x, expected %s",
				 rig->config.chip->name, schedule, rig->text, name, thread,
				 value_named(rig, thread, name), item);
	}
}

void rig_expect_fault(struct rig *rig, enum dpu_fault_kind kind, struct dpu_fault_detail expected)
{
	const struct dpu_fault_detail *detail = dpu_core_fault_detail(rig->core);
	const struct dpu_faults *faults = dpu_core_faults(rig->core);

	rig_expect(rig, "fault");
	for (unsigned int i = 0; i < DPU_NR_FAULT_KINDS; i++)
		assert_int_equal(faults->raised[i], i == kind);
	assert_int_equal(faults->thread[kind], expected.thread);
	assert_true(dpu_core_read_run(rig->core, expected.thread));
	assert_int_equal(detail->cause, expected.cause);
	assert_int_equal(detail->thread, expected.thread);
	assert_int_equal(detail->pc, expected.pc);
	assert_int_equal(detail->value, expected.value);
	assert_int_equal(detail->size, expected.size);
}

void rig_run_cases(struct rig *rig, const struct rig_case *cases, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		rig_run(rig, "%s", cases[i].program);
		rig_expect(rig, "%s", cases[i].expected);
	}
}

struct dpu_core_counts rig_counts(struct rig *rig)
{
	struct dpu_core_counts counts;

	dpu_core_counts(rig->core, &counts);
	return counts;
}

/* checkpatch-ignore: MACRO_ARG_PRECEDENCE, since a member takes no brackets. */
#define assert_same(a, b, member)                                                              \
	do {                                                                                   \
		if (memcmp(&(a)->core->member, &(b)->core->member, sizeof((a)->core->member))) \
			fail_msg("%s differs: %s", #member, (a)->text ?: "");                  \
	} while (0)

void rig_assert_same(struct rig *a, struct rig *b)
{
	for (unsigned int id = 0; id < DPU_MAX_THREADS; id++) {
		for (unsigned int number = 0; number < DPU_NR_REGISTERS; number++)
			assert_same(a, b, machine.threads[id].r[number]);
		assert_same(a, b, machine.threads[id].flags);
		assert_same(a, b, machine.threads[id].pc);
	}
	assert_same(a, b, machine.run_bits);
	assert_same(a, b, machine.rounds);
	assert_same(a, b, machine.counts);
	assert_same(a, b, machine.counters);
	assert_same(a, b, machine.shown_counter);
	assert_same(a, b, machine.faults);
	assert_same(a, b, machine.fault_detail.cause);
	assert_same(a, b, machine.fault_detail.pc);
	assert_same(a, b, machine.fault_detail.value);
	assert_same(a, b, machine.atomic_bits);
	assert_same(a, b, machine.wram);
	assert_same(a, b, iram);
	assert_false(memcmp(a->config.mram, b->config.mram, RIG_DATA_SIZE));
}

void rig_catch_up(struct rig *exact, struct rig *other)
{
	dpu_core_run(exact->core, rig_counts(other).instructions - rig_counts(exact).instructions);
	rig_assert_same(exact, other);
}

static void collect(void *context, const struct dpu_finding *finding)
{
	struct rig *rig = context;

	assert_in_range(rig->nr_findings, 0, RIG_MAX_FINDINGS - 1);
	rig->findings[rig->nr_findings++] = *finding;
}

void rig_check(struct rig *rig)
{
	struct dpu_core_observer observer = { .finding = collect, .context = rig };

	assert_true(dpu_core_observe(rig->core, &observer));
}
