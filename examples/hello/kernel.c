// SPDX-License-Identifier: MIT
/* Writes one line to the log. */
#include <attributes.h>
#include <stdint.h>
#include <stdio.h>

__host uint32_t number;

int main(void)
{
	printf("Hello from DPU %u!\n", number);
	return 0;
}
