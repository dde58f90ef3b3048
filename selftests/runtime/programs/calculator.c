// SPDX-License-Identifier: MIT
/* The DPU's side of the arithmetic test. */
#include <defs.h>
#include <mram.h>

#include "../operations.h"

__host uint32_t operation, nr_trials;
__mram_noinit struct trial trials[MAX_TRIALS];

int main(void)
{
	for (uint32_t i = me(); i < nr_trials; i += NR_TASKLETS) {
		struct trial trial;

		mram_read(&trials[i], &trial, sizeof(trial));
		trial.result = apply(operation, trial.a, trial.b);
		mram_write(&trial, &trials[i], sizeof(trial));
	}
	return 0;
}
