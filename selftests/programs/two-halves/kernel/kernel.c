// SPDX-License-Identifier: MIT
#include <defs.h>
#include <stdio.h>

int main(void)
{
	printf("tasklet %u\n", me());
	return 0;
}
