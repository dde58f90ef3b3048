// SPDX-License-Identifier: MIT
/* Each launch takes from the heap, prints a line, and ends with a mutex held. */
#include <alloc.h>
#include <defs.h>
#include <mutex.h>
#include <stdio.h>

MUTEX_INIT(lock);

static unsigned int launches;
static char *first_block;

int main(void)
{
	char *block;

	if (!mutex_trylock(lock))
		return 0;
	block = mem_alloc(8);
	if (!first_block)
		first_block = block;
	printf("launch %u, heap at %td\n", ++launches, block - first_block);
	return 0;
}
