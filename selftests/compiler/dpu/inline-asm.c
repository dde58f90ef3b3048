// SPDX-License-Identifier: MIT
#include <assert.h>
#include <stdint.h>

static volatile int five = 5;
static int table[4] = { 10, 11, 12, 13 };

__asm__(".text\n"
	"doubled: add r0, r0, r0\n"
	"	jump r23");

static void operands(void)
{
	int sum = five, loaded, first, second;
	uint64_t pair = 0x100000000 * five + 7;

	__asm__("add %0, %0, %1" : "+r"(sum) : "i"(-2));
	assert(sum == 3);
	__asm__("add %0, %0, 1" : "+g"(table[1]));
	assert(table[1] == 12);
	__asm__("swapd %0, %1" : "=r"(pair) : "r"(pair));
	assert(pair == 0x700000005);
	__asm__("lw %0, %1" : "=r"(loaded) : "m"(table[five - 3]));
	assert(loaded == 12);
	__asm__("sw %0, %1" : "=m"(table[0]) : "r"(sum));
	__asm__("lw %[to], zero, %[from]" : [to] "=r"(loaded) : [from] "i"(table) : "memory");
	assert(loaded == 3);
	__asm__("move %0, 1; add %1, %2, 1" : "=&r"(first), "=r"(second) : "r"(five));
	assert(first == 1 && second == 6);
}

/* Before LLVM 16, an output has a value only where the statement does not jump. */
static int predecessor(int number)
{
	__asm__ goto("add %0, %0, -1, mi, %l[none]" : "+r"(number) : : : none);
	return number;
none:
	return 100;
}

static int sign_of(int number)
{
	__asm__ goto("jz %0, %l[zero]; jlts %0, 0, %l[below]" : : "r"(number) : : zero, below);
	return 1;
zero:
	return 0;
below:
	return -1;
}

static __attribute__((noinline)) void clobber(void)
{
	__asm__ volatile("move r13, 0; move r14, 0; move r15, 0; move r16, 0; move r17, 0\n"
			 "move.u d18, 0; move r20, 0; move r21, 0"
			 :
			 :
			 : "r13", "r14", "r15", "r16", "r17", "d18", "r20", "r21");
}

static int call_from_assembly(int number)
{
	register int argument __asm__("r0") = number;

	__asm__("call r23, doubled" : "+r"(argument) : : "r23");
	return argument;
}

int main(void)
{
	void (*volatile unknown)(void) = clobber;
	int a = five, b = five, c = five, d = five, e = five;

	operands();
	assert(predecessor(five) == 4 && predecessor(five - 5) == 100);
	assert(sign_of(five) == 1 && sign_of(five - 5) == 0 && sign_of(-five) == -1);
	unknown();
	assert(a == five && b == five && c == five && d == five && e == five);
	assert(call_from_assembly(five) == 10);
	return 42;
}
