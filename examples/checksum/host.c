// SPDX-License-Identifier: MIT
/* Has each DPU add up bytes of its own, one DPU's transfer at a time, and checks the sums. */
#include <stdio.h>

#include "../example.h"

#define INPUT_SIZE (64 * 1024)

/* Fills @input with the bytes of DPU @index, and returns their sum. */
static uint32_t make_input(uint8_t input[INPUT_SIZE], uint32_t index)
{
	uint32_t state = index, sum = 0;

	for (size_t i = 0; i < INPUT_SIZE; i++) {
		state = state * 1664525 + 1013904223;
		input[i] = state >> 24;
		sum += input[i];
	}
	return sum;
}

int main(int argc, char **argv)
{
	uint32_t nr_dpus = parse_nr_dpus(argc, argv, 64), size = INPUT_SIZE, *expected, i;
	static uint8_t input[INPUT_SIZE];
	struct dpu_set_t set, dpu;

	DPU_ASSERT(dpu_alloc(nr_dpus, NULL, &set));
	load_program(set);
	expected = calloc(nr_dpus, sizeof(*expected));
	if (!expected)
		err(EXIT_FAILURE, "calloc");

	DPU_ASSERT(dpu_broadcast_to(set, "input_size", 0, &size, sizeof(size), DPU_XFER_DEFAULT));
	DPU_FOREACH(set, dpu, i) {
		expected[i] = make_input(input, i);
		DPU_ASSERT(dpu_copy_to(dpu, "input", 0, input, sizeof(input)));
	}

	DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));

	DPU_FOREACH(set, dpu, i) {
		uint32_t checksum;

		DPU_ASSERT(dpu_copy_from(dpu, "checksum", 0, &checksum, sizeof(checksum)));
		if (checksum != expected[i])
			errx(EXIT_FAILURE, "DPU %u gave %#x, not %#x", i, checksum, expected[i]);
	}
	printf("Summed %u bytes on each of %u DPUs: all checksums are correct\n", size, nr_dpus);

	free(expected);
	DPU_ASSERT(dpu_free(set));
	return EXIT_SUCCESS;
}
