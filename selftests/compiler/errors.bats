#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# What is wrong is said in the user's terms, and leaves no output.

load common

# refuses PATTERN ARGUMENT...
refuses() {
	run -1 dpu-clang "${@:2}"
	# shellcheck disable=SC2053 # it is a pattern
	[[ $output == $1 ]]
	[ ! -e a.out ]
}

# refuses_line PATTERN LINE: LINE is the second of a program.
refuses_line() {
	printf 'volatile int x;\n%s\n' "$2" >a.c
	refuses "a.c:2: error: $1" -O2 a.c
}

@test "an undefined symbol gets its line" {
	refuses_line "'missing' is not defined" 'int missing(void); int main(void) { return missing(); }'
	refuses_line "'missing' is not defined" 'extern int missing; int main(void) { return missing; }'
	refuses_line "'missing' is not defined" 'extern int missing; int *volatile p = &missing;
		int main(void) { return *p; }'
	echo 'int x;' >a.c
	refuses '*no main()' a.c
}

@test "a second definition gets both lines" {
	echo 'int x = 1; int main(void) { return x; }' >a.c
	printf '\nint x = 2;\n' >b.c
	refuses "b.c:2: error: 'x' is already defined, at a.c:1" a.c b.c
}

@test "bad assembly gets its line" {
	refuses_line '*frobnicate*' 'int main(void) { __asm__("nop\nfrobnicate r0"); }'
	refuses_line '*not a constant' 'int main(void) { __asm__("fault %0" : : "i"(x)); }'
	printf '#define A 1\n.globl main; main: nop\nfrobnicate A\n' >b.S
	refuses 'b.S:3: error: *frobnicate*' b.S
}

@test "what a DPU cannot do gets its line" {
	refuses_line '*atomic*mutex*' '_Atomic int n; int main(void) { n += x; }'
	refuses_line 'thread-local*' '_Thread_local volatile int n; int main(void) { return n; }'
	refuses_line '*vector*' 'typedef int V __attribute__((vector_size(16))); volatile V v; int main(void) { v += v; }'
	refuses_line "*'sqrt'*" 'int main(void) { return __builtin_sqrt(x); }'
	refuses_line '*constructor*' '__attribute__((constructor)) void f(void) { x = 1; } int main(void) {}'
}

@test "an error of C is clang's" {
	echo 'int main(void) { return y; }' >a.c
	refuses 'a.c:1:25: error: *undeclared*' a.c
	refuses '*unknown argument*-fno-such-thing*' -fno-such-thing a.c
}

@test "a program that is too large gets its size, the limit and its largest parts" {
	echo 'volatile char big[70000]; int main(void) { return big[1]; }' >a.c
	refuses '*needs 71* bytes, but the WRAM of v1A holds 65536; largest: big (70000), *stacks (1024)*' a.c
	echo 'int main(void) { __asm__(".rept 4000; nop; .endr"); }' >a.c
	refuses '*needs 40* instructions, but the IRAM of v1B holds 3968; largest: main (400*' -mcpu=v1B a.c
}

@test "calls that overflow the stack get a warning with the size that they need" {
	cat >a.c <<-'END'
		__attribute__((noinline)) int inner(int i) { volatile char b[600]; return b[i]; }
		int main(void) { volatile char a[600]; return a[inner(a[0])]; }
	END
	run -0 dpu-clang -O2 a.c
	[[ $output == "a.c:2: warning: "*'1024 bytes, but main (608) -> inner (600) needs 1208;'*=1208 ]]
	run -0 dpu-clang -O2 -DSTACK_SIZE_DEFAULT=1208 a.c
	[ "$output" = '' ]
}

@test "bad options and files are named" {
	echo 'int main(void) {}' | tee a.c >b.c
	cc -c -o host.o a.c
	dpu-clang -c a.c
	head -c 200 a.o >cut.o
	ar rc whole.a a.o
	head -c 300 whole.a >cut.a
	refuses '*no input files*'
	refuses '*missing.c*' missing.c
	refuses '*missing.o*No such file*' missing.o
	refuses 'host.o: error: not an object file of this compiler*' host.o
	refuses 'cut.o: error: *' cut.o
	refuses '*cut.a: *cut short' cut.a
	printf '.globl main\nmain: nop\0\n' >nul.s
	refuses 'nul.s: error: *NUL*' nul.s
	refuses "*'x86_64': the only target*" -target x86_64 a.c
	refuses '*libnone.a*' a.c -lnone
	refuses '*only C and assembly*' a.cpp
	refuses "*unknown chip 'v2'*" -mcpu=v2 a.c
	refuses '*-o needs a value' a.c -o
	refuses '*-o names one file*' -c -o a.out a.c b.c
	refuses "*linker option '-Tscript'*" -Wl,-Tscript a.c
	refuses '*NR_TASKLETS takes 1 to 24*' -DNR_TASKLETS=25 a.c
	refuses '*multiple of 8*' -DSTACK_SIZE_DEFAULT=100 a.c
}

@test "without clang, the command names its package" {
	echo 'int main(void) {}' >a.c
	# A copy of the command that looks for clang where there is none.
	sed 's|/bin/clang\x00|/bin/nOnE_\x00|g' "$BUILD/bin/dpu-clang" >copy
	chmod +x copy
	run -1 ./copy a.c
	[[ $output == *'install the package clang-1'[4-9] ]]
}

@test "neither a source nor an earlier output is lost" {
	echo 'int main(void) {}' | tee a.c >copy
	refuses "*'./a.c' is one of the inputs" -o ./a.c a.c
	refuses '*NR_TASKLETS*' -DNR_TASKLETS=0 -o copy a.c
	cmp a.c copy
}

@test "an object for one chip is not linked for the other" {
	echo 'int main(void) {}' >a.c
	dpu-clang -mcpu=v1B -c a.c
	refuses 'a.o: error: *-mcpu=v1B*' -mcpu=v1A a.o
}
