#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The code is as short as the instruction set allows.

load common

# compiles_to MNEMONICS SOURCE
compiles_to() {
	dpu-clang -O2 -S -o code.s -xc - <<<"$2"
	cat code.s
	[ "$(awk '/^\t[a-z]/ { print $1 }' code.s | xargs)" = "$1" ]
}

@test "offsets fold into loads, and shifts into additions" {
	compiles_to 'lsl_add lw jump' 'int f(int (*p)[2], int i) { return p[i][1]; }'
	compiles_to 'lw jump' 'int a[24]; int f(void) { return a[__builtin_dpu_tid()]; }'
	compiles_to 'lsl_add jump' 'int f(int x) { return x * 9; }'
}

@test "short factors use the multiplier of bytes" {
	compiles_to 'mul_sl_ul jump' 'int f(signed char a, unsigned char b) { return a * b; }'
}

@test "a pair is loaded, widened and stored whole" {
	compiles_to 'lw.s sd jump' 'void f(long *to, int *from) { *to = *from; }'
}

@test "a loop's step makes its jump" {
	compiles_to 'sw add jump' 'void f(volatile int *p, int n) { do *p = 1; while (--n); }'
}

@test "no instruction has three registers of one bank" {
	dpu-clang -O2 -S -o code.s -xc - <<-'END'
		void f(volatile unsigned *p)
		{
			unsigned a = p[0], b = p[1], c = p[2], d = p[3], e = p[4];

			p[0] = a + c; p[1] = a ^ e; p[2] = c - e; p[3] = b & d; p[4] = a | b;
			p[5] = a; p[6] = b; p[7] = c; p[8] = d; p[9] = e;
		}
	END
	sed -nE 's/.* r([0-9]+), r([0-9]+), r([0-9]+)$/\1 \2 \3/p' code.s >triples
	[ "$(wc -l <triples)" = 5 ]
	# shellcheck disable=SC2016 # an awk program
	run -0 awk '$1 != $2 && $1 != $3 && $1 % 2 == $2 % 2 && $1 % 2 == $3 % 2' triples
	[ "$output" = '' ]
}

@test "the sum of an unrolled loop needs no stack" {
	dpu-clang -O2 -S -o code.s -xc - <<-'END'
		long f(const long *p)
		{
			long sum = 0;
		#pragma unroll
			for (int i = 0; i < 64; i++)
				sum += p[i];
			return sum;
		}
	END
	[ "$(grep -c '^.ld ' code.s)" = 64 ]
	run -1 grep r22 code.s
}

@test "a program that is too large at -O2 is made smaller" {
	{
		echo 'volatile int x; int main(void) {'
		yes 'for (int i = 0; i < 30; i++) x += i;' | head -60
		echo 'return x; }'
	} >a.c
	run -0 dpu-clang -O2 a.c
	[[ $output == 'a.out: warning: '*IRAM*-Oz ]]
	returns 26100
}

@test "variables that are never alive together share the stack" {
	cat >a.c <<-'END'
		void (*volatile use)(char *);
		int main(void) { { char a[700]; use(a); } { char b[700]; use(b); } }
	END
	run -0 dpu-clang -O2 a.c
	[ "$output" = '' ]
}
