// SPDX-License-Identifier: MIT
/* With convention.S: each side calls the other, and uses its variables. */
/* checkpatch-ignore: AVOID_EXTERNS, since assembly has no header */
#include <assert.h>

long in_assembly(int first, long pair, int third);
int calls_c(void);

extern int from_assembly;
int only_for_assembly = 30;

long in_c(int r0, long d2, int r1, long d4, long d6, int first_on_stack, int second_on_stack)
{
	assert(r0 == 1 && d2 == 0x200000003 && r1 == 4 && d4 == 5 && d6 == -6);
	assert(first_on_stack == 7 && second_on_stack == 8);
	return 0x900000003;
}

int main(void)
{
	assert(in_assembly(1, 0x200000003, 4) == 0x300000007);
	assert(from_assembly == 5);
	return calls_c();
}
