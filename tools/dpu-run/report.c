// SPDX-License-Identifier: MIT
/* Showing a DPU that has faulted, or that is still running. */
#include <dpu_memory.h>
#include <dpu_program.h>
#include <dpu_runner.h>
#include <dpu_target_macros.h>

#include "isa/isa.h"
#include "tools/dpu-run/run.h"

/* DPUs mostly go wrong alike; the rest are counted. */
#define MAX_DPUS_SHOWN 4
#define INSTRUCTIONS_BEFORE 4
#define INSTRUCTIONS_AFTER 2
#define REGISTERS_PER_LINE 6
#define PLACE_WIDTH 28

const char *dpu_name(struct dpu_t *dpu, char name[DPU_NAME_SIZE])
{
	snprintf(name, DPU_NAME_SIZE, "DPU %u.%u.%u",
		 dpu_get_rank_id(dpu_get_rank(dpu)) & DPU_TARGET_MASK, dpu_get_slice_id(dpu),
		 dpu_get_member_id(dpu));
	return name;
}

void print_instruction(FILE *stream, const struct dpu_program_t *program, u32 pc, u64 instruction)
{
	char text[DPU_INSTRUCTION_TEXT_SIZE];
	u32 offset;
	const char *function = dpu_inspect_function(program, pc, &offset);
	int width = fprintf(stream, "%4u %.128s+%u", pc, function, offset);

	dpu_format_instruction(instruction, text);
	fprintf(stream, "%*s %s", max_t(int, PLACE_WIDTH - width, 0), "", text);
}

static void print_code(FILE *stream, const struct run *run, struct dpu_t *dpu, u32 pc)
{
	u32 iram_size = dpu_get_description(dpu_get_rank(dpu))->hw.memories.iram_size;
	u32 end = min_t(u32, pc + INSTRUCTIONS_AFTER + 1, iram_size);

	for (u32 at = pc - min_t(u32, pc, INSTRUCTIONS_BEFORE); at < end; at++) {
		dpuinstruction_t instruction;

		check(dpu_copy_from_iram_for_dpu(dpu, &instruction, at, 1));
		fputs(at == pc ? " => " : "    ", stream);
		print_instruction(stream, run->program, at, instruction);
		fputc('\n', stream);
	}
}

void print_registers(FILE *stream, const struct dpu_inspect_tasklet *tasklet)
{
	for (unsigned int i = 0; i < DPU_INSPECT_NR_REGISTERS; i++)
		fprintf(stream, "%sr%-2u %08x%s", i % REGISTERS_PER_LINE ? "  " : "    ", i,
			tasklet->registers[i], (i + 1) % REGISTERS_PER_LINE ? "" : "\n");
	fprintf(stream, "    zero flag %d, carry flag %d\n", tasklet->zero_flag,
		tasklet->carry_flag);
}

/* The runtime ends a tasklet with a stop that jumps to itself. */
static const char *activity(const struct dpu_inspect_tasklet *tasklet)
{
	struct dpu_instruction next;

	if (tasklet->running)
		return "running";
	if (dpu_decode(tasklet->instruction, &next) && next.opcode == DPU_OP_STOP &&
	    next.condition == DPU_CC_TRUE && next.target == tasklet->pc)
		return "ended";
	return tasklet->pc ? "asleep" : "idle";
}

static void print_tasklets(FILE *stream, const struct run *run,
			   const struct dpu_inspect_state *state)
{
	for (u32 i = 0; i < state->nr_tasklets; i++) {
		const struct dpu_inspect_tasklet *tasklet = &state->tasklets[i];

		if (i >= run->program->nr_threads_enabled && !tasklet->running)
			continue;
		fprintf(stream, "  tasklet %-2u %-7s ", i, activity(tasklet));
		print_instruction(stream, run->program, tasklet->pc, tasklet->instruction);
		fputc('\n', stream);
		/* One line of source serves the neighbours that are at the same place. */
		if (i + 1 >= run->program->nr_threads_enabled || tasklet[1].pc != tasklet->pc)
			print_source(stream, run->program, tasklet->pc);
	}
}

static void print_fault(FILE *stream, const struct run *run, struct dpu_t *dpu,
			const struct dpu_inspect_state *state, bool first)
{
	const struct dpu_inspect_tasklet *tasklet = &state->tasklets[state->fault_tasklet];

	fprintf(stream, "dpu-run: %s\n", state->explanation);
	if (!first)
		return;
	print_source(stream, run->program, tasklet->pc);
	if (state->fault_caller >= 0)
		print_source(stream, run->program, state->fault_caller);
	fputc('\n', stream);
	print_code(stream, run, dpu, tasklet->pc);
	fputc('\n', stream);
	print_registers(stream, tasklet);
	if (state->fault == DPU_INSPECT_HALTED) {
		fputc('\n', stream);
		print_tasklets(stream, run, state);
	}
}

/* Goes by the last poll. */
static u32 report(FILE *stream, struct run *run, bool faults)
{
	struct dpu_set_t dpu;
	u32 count = 0;

	DPU_FOREACH(run->set, dpu) {
		struct dpu_inspect_state state = { .size = sizeof(state) };
		char name[DPU_NAME_SIZE];
		bool done, fault;

		check(dpu_status_dpu(dpu.dpu, &done, &fault));
		if (!(faults ? fault : !done) || count++ >= MAX_DPUS_SHOWN)
			continue;
		check(dpu_inspect_get_state(dpu, &state));
		if (faults) {
			print_fault(stream, run, dpu.dpu, &state, count == 1);
		} else {
			fprintf(stream, "%s:\n", dpu_name(dpu.dpu, name));
			print_tasklets(stream, run, &state);
		}
	}
	if (count > MAX_DPUS_SHOWN)
		fprintf(stream, "dpu-run: and %u more %s\n", count - MAX_DPUS_SHOWN,
			faults ? "in fault" : "still running");
	return count;
}

u32 report_faults(FILE *stream, struct run *run)
{
	return report(stream, run, true);
}

u32 report_running(FILE *stream, struct run *run)
{
	return report(stream, run, false);
}
