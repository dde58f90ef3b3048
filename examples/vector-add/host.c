// SPDX-License-Identifier: MIT
/* Adds two vectors, a slice on each DPU, with parallel transfers, and checks every sum. */
#include <stdio.h>

#include "../example.h"

#define ELEMENTS_PER_DPU 10000

static void transfer(struct dpu_set_t set, dpu_xfer_t direction, const char *symbol,
		     uint32_t *vector)
{
	struct dpu_set_t dpu;
	size_t i;

	DPU_FOREACH(set, dpu, i)
		DPU_ASSERT(dpu_prepare_xfer(dpu, &vector[i * ELEMENTS_PER_DPU]));
	DPU_ASSERT(dpu_push_xfer(set, direction, symbol, 0, ELEMENTS_PER_DPU * sizeof(*vector),
				 DPU_XFER_DEFAULT));
}

int main(int argc, char **argv)
{
	uint32_t nr_dpus = parse_nr_dpus(argc, argv, 64), per_dpu = ELEMENTS_PER_DPU;
	size_t length = (size_t)nr_dpus * per_dpu;
	uint32_t *a, *b, *sum;
	struct dpu_set_t set;

	DPU_ASSERT(dpu_alloc(nr_dpus, NULL, &set));
	load_program(set);

	a = calloc(length, sizeof(*a));
	b = calloc(length, sizeof(*b));
	sum = calloc(length, sizeof(*sum));
	if (!a || !b || !sum)
		err(EXIT_FAILURE, "calloc");
	for (size_t i = 0; i < length; i++) {
		a[i] = random();
		b[i] = random();
	}

	DPU_ASSERT(dpu_copy_to(set, "nr_elements", 0, &per_dpu, sizeof(per_dpu)));
	transfer(set, DPU_XFER_TO_DPU, "a", a);
	transfer(set, DPU_XFER_TO_DPU, "b", b);
	DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
	transfer(set, DPU_XFER_FROM_DPU, "sum", sum);

	for (size_t i = 0; i < length; i++)
		if (sum[i] != a[i] + b[i])
			errx(EXIT_FAILURE, "element %zu is %u, not %u", i, sum[i], a[i] + b[i]);
	printf("Added %zu elements on %u DPUs: all sums are correct\n", length, nr_dpus);

	free(a);
	free(b);
	free(sum);
	DPU_ASSERT(dpu_free(set));
	return EXIT_SUCCESS;
}
