// SPDX-License-Identifier: MIT
/* Gives each DPU a number, and prints the greeting that it leaves in its log. */
#include <stdio.h>
#include <string.h>

#include "../example.h"

static void print_greeting(struct dpu_set_t dpu, uint32_t index)
{
	char log[256] = "", expected[64];
	FILE *stream = fmemopen(log, sizeof(log) - 1, "w");

	if (!stream)
		err(EXIT_FAILURE, "fmemopen");
	DPU_ASSERT(dpu_log_read(dpu, stream));
	fclose(stream);
	fputs(log, stdout);

	snprintf(expected, sizeof(expected), "Hello from DPU %u!\n", index);
	if (!strstr(log, expected))
		errx(EXIT_FAILURE, "DPU %u did not greet us", index);
}

int main(int argc, char **argv)
{
	struct dpu_set_t set, dpu;
	uint32_t i;

	DPU_ASSERT(dpu_alloc(parse_nr_dpus(argc, argv, 1), NULL, &set));
	load_program(set);
	DPU_FOREACH(set, dpu, i)
		DPU_ASSERT(dpu_copy_to(dpu, "number", 0, &i, sizeof(i)));

	DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));

	DPU_FOREACH(set, dpu, i)
		print_greeting(dpu, i);
	DPU_ASSERT(dpu_free(set));
	return EXIT_SUCCESS;
}
