// SPDX-License-Identifier: MIT
#include <ctype.h>

#include "libdpu-shim/debug/debug.h"

#define MAX_LINES_IN_PLACE 3

dpu_error_t dpu_debug_open(struct dpu_rank_t *rank)
{
	dpu_error_t error = DPU_OK;

	rank->debug = calloc(DPU_NR_DPUS, sizeof(struct dpu_debug));
	if (!rank->debug)
		return dpu_out_of_memory();
	for (unsigned int i = 0; i < DPU_NR_DPUS && !error; i++) {
		dpu_debug_of(&rank->dpus[i])->dpu = &rank->dpus[i];
		error = dpu_watch_start(&rank->dpus[i]);
	}
	return error;
}

void dpu_debug_close(struct dpu_rank_t *rank)
{
	if (!rank->debug)
		return;
	for (unsigned int i = 0; i < DPU_NR_DPUS; i++)
		dpu_watch_end(&rank->dpus[i]);
	free(rank->debug);
	rank->debug = NULL;
}

void dpu_debug_reset(struct dpu_rank_t *rank, u64 dpus)
{
	unsigned int number;

	dpu_for_each_bit(number, dpus) {
		dpu_debug_of(&rank->dpus[number])->faults = (struct dpu_faults){};
		dpu_watch_reset(&rank->dpus[number]);
	}
}

dpu_error_t dpu_check_single(struct dpu_set_t set, const char *doing)
{
	dpu_error_t error = dpu_set_check(set);

	if (error || set.kind == DPU_SET_DPU)
		return error;
	return dpu_fail(DPU_ERR_INVALID_DPU_SET, "%s takes a single DPU: use DPU_FOREACH", doing);
}

void dpu_append_place(char *text, size_t size, const struct dpu_program_t *program, u32 pc)
{
	struct dpu_inspect_line lines[MAX_LINES_IN_PLACE];
	u32 offset, count = dpu_inspect_lines(program, pc, lines, ARRAY_SIZE(lines));
	const char *function = dpu_inspect_function(program, pc, &offset);
	char *place = text + strlen(text);

	dpu_append(text, size, "%.128s+%u", function, offset);
	for (u32 i = 0; i < count; i++)
		dpu_append(text, size, "%s%.48s:%u%s", i ? " from " : " (", basename(lines[i].file),
			   lines[i].number, i + 1 == count ? ")" : "");
	/* The names are the executable's choice, and must not drive a terminal. */
	for (; *place; place++)
		if (iscntrl((u8)*place))
			*place = '?';
}
