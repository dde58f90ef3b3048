// SPDX-License-Identifier: MIT
/* What main returned. The start-up code stops each tasklet at __sys_end, with the value in r0. */
#include <dpu_program.h>

#include "tools/dpu-run/run.h"

/* @tasklets is a mask of those that returned; the values of the others are 0. */
struct returns {
	u32 tasklets;
	s32 values[DPU_INSPECT_MAX_TASKLETS];
};

static void read_returns(const struct run *run, struct dpu_set_t dpu, u32 end_pc,
			 struct returns *returns)
{
	struct dpu_inspect_state state = { .size = sizeof(state) };

	check(dpu_inspect_get_state(dpu, &state));
	for (u32 i = 0; i < run->program->nr_threads_enabled; i++) {
		if (state.tasklets[i].pc == end_pc) {
			returns->tasklets |= BIT(i);
			returns->values[i] = state.tasklets[i].registers[0];
		}
	}
}

/* The last of the neighbouring tasklets that returned the same value as @first. */
static u32 last_alike(const struct returns *returns, u32 first)
{
	u32 last = first;

	while (returns->tasklets & BIT(last + 1) &&
	       returns->values[last + 1] == returns->values[first])
		last++;
	return last;
}

static void print_returns(FILE *stream, const struct run *run, const struct returns *returns)
{
	const char *before = "main returned";

	if (!returns->tasklets)
		fputs("main did not return", stream);
	for (u32 first = 0, last; returns->tasklets >> first; first = last + 1) {
		first += __ffs64(returns->tasklets >> first);
		last = last_alike(returns, first);
		fprintf(stream, "%s %d", before, returns->values[first]);
		before = ",";
		if (last - first + 1 == run->program->nr_threads_enabled)
			break;
		if (first == last)
			fprintf(stream, " in tasklet %u", first);
		else
			fprintf(stream, " in tasklets %u-%u", first, last);
	}
	fputc('\n', stream);
}

void report_returns(FILE *stream, struct run *run)
{
	struct dpu_symbol_t end;
	struct returns *all;
	struct dpu_set_t dpu;
	bool alike = true;
	u32 index;

	if (!find_visible_symbol(run->program, "__sys_end", &end))
		return;
	all = allocate(run->nr_dpus, sizeof(*all));
	DPU_FOREACH(run->set, dpu, index) {
		read_returns(run, dpu, pc_of(end.address), &all[index]);
		alike &= !memcmp(&all[index], all, sizeof(*all));
	}

	DPU_FOREACH(run->set, dpu, index) {
		char name[DPU_NAME_SIZE];

		fputs("dpu-run: ", stream);
		if (!alike)
			fprintf(stream, "%s: ", dpu_name(dpu.dpu, name));
		print_returns(stream, run, &all[index]);
		if (alike)
			break;
	}
	free(all);
}
