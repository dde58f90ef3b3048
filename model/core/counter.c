// SPDX-License-Identifier: MIT
/* The performance counters. They are worked out from the core's totals when read. */
#include "model/core/state.h"

/* `time` gives bits 35 to 4. */
#define HIDDEN_BITS 4

/* The request of time_cfg is a mode above a reset bit. */
#define REQUEST_RESET 1

enum counter_mode {
	MODE_CYCLES = 1,
	MODE_INSTRUCTIONS = 2,
	MODE_STOP = 3,
	/* Only v1B has the third bit. */
	MODE_SHOW_CYCLES = 5,
	MODE_STOP_BOTH = 6,
	MODE_RUN_BOTH = 7,
};

static u64 total_of(const struct dpu_machine *machine, enum dpu_count_source source)
{
	if (source == DPU_COUNT_NOTHING)
		return 0;
	return source == DPU_COUNT_CYCLES ? machine->counts.cycles : machine->counts.instructions;
}

static u64 value_of(const struct dpu_machine *machine, const struct dpu_counter *counter)
{
	return counter->base + total_of(machine, counter->source);
}

static void set_sources(struct dpu_machine *machine, enum dpu_count_source first,
			enum dpu_count_source second)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(machine->counters); i++) {
		struct dpu_counter *counter = &machine->counters[i];
		u64 value = value_of(machine, counter);

		counter->source = i ? second : first;
		counter->base = value - total_of(machine, counter->source);
	}
}

u32 dpu_counter_read(const struct dpu_machine *machine)
{
	return value_of(machine, &machine->counters[machine->shown_counter]) >> HIDDEN_BITS;
}

bool dpu_counter_shows_instructions(const struct dpu_machine *machine)
{
	return machine->counters[machine->shown_counter].source == DPU_COUNT_INSTRUCTIONS;
}

static void set_mode(struct dpu_machine *machine, enum counter_mode mode)
{
	switch (mode) {
	case MODE_CYCLES:
		set_sources(machine, DPU_COUNT_CYCLES, DPU_COUNT_NOTHING);
		machine->shown_counter = 0;
		break;
	case MODE_INSTRUCTIONS:
		set_sources(machine, DPU_COUNT_INSTRUCTIONS, DPU_COUNT_NOTHING);
		machine->shown_counter = 0;
		break;
	case MODE_STOP:
		set_sources(machine, DPU_COUNT_NOTHING, DPU_COUNT_NOTHING);
		break;
	case MODE_SHOW_CYCLES:
		machine->shown_counter = 0;
		break;
	case MODE_STOP_BOTH:
		set_sources(machine, DPU_COUNT_NOTHING, DPU_COUNT_NOTHING);
		machine->shown_counter = 1;
		break;
	case MODE_RUN_BOTH:
		set_sources(machine, DPU_COUNT_CYCLES, DPU_COUNT_INSTRUCTIONS);
		break;
	}
}

void dpu_counter_configure(struct dpu_core *core, u32 request)
{
	struct dpu_machine *machine = &core->machine;

	set_mode(machine, request >> 1 & (core->chip.v1b ? 7 : 3));
	if (!(request & REQUEST_RESET))
		return;
	for (unsigned int i = 0; i < ARRAY_SIZE(machine->counters); i++)
		machine->counters[i].base = -total_of(machine, machine->counters[i].source);
}
