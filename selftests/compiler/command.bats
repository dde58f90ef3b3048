#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The command, as build files use it.

load common

write_sources() {
	echo 'int part(void); int main(void) { return part(); }' >main.c
	echo 'int leaf(void); int part(void) { return leaf() + 2; }' >part.c
	printf '#define VALUE 40\n.globl leaf\nleaf: move r0, VALUE\njump r23\n' >leaf.S
}

@test "sources, objects and assembly link in any mixture, under either name" {
	write_sources
	dpu-upmem-dpurte-clang --target=dpu-upmem-dpurte -O2 -g -flto main.c part.c leaf.S
	returns 42
	dpu-clang -c main.c leaf.S
	dpu-clang -O2 -S part.c
	dpu-clang -o mixed main.o part.s leaf.o
	returns 42 mixed
	dpu-clang -r -o joined.obj part.c leaf.o
	echo 'main.o "joined.obj" -o listed' >arguments
	dpu-clang @arguments
	returns 42 listed
}

@test "assembly may end its lines with CR" {
	printf '// a comment\r.globl main\rmain: move r0, 42\rjump r23\r' >a.s
	dpu-clang -target dpu-upmem-dpurte a.s
	returns 42
}

@test "assembly from -S calls the runtime" {
	echo 'volatile float x = 6.5; int main(void) { return x * x; }' >a.c
	dpu-clang -O2 -S a.c
	dpu-clang a.s
	returns 42
}

@test "an archive gives only the members that are needed, in any order" {
	write_sources
	echo 'int main(void) { return 1; }' >a-second-main-with-a-long-name.c
	dpu-clang -c part.c leaf.S a-second-main-with-a-long-name.c
	ar rcs libparts.a leaf.o a-second-main-with-a-long-name.o part.o
	dpu-clang libparts.a main.c
	returns 42
	dpu-clang -o by-name main.c -L . -lparts -lm
	returns 42 by-name
}

@test "a program's function replaces the runtime's" {
	echo 'int atoi(const char *); int main(void) { return atoi("1"); }' >main.c
	echo 'int atoi(const char *text) { return 42; }' >in-c.c
	printf '.globl atoi\natoi: move r0, 42\njump r23\n' >in-assembly.s
	for own in in-c.c in-assembly.s; do
		dpu-clang main.c "$own"
		returns 42
	done
}

@test "the preprocessor sees a DPU of the chosen chip" {
	echo '__DPU__ __dpu_v1A__ __dpu_v1B__ __arm__ __SIZEOF_LONG__ __SIZEOF_POINTER__' >a.c
	[ "$(dpu-clang -E -P a.c | tail -1)" = '1 1 __dpu_v1B__ __arm__ 8 4' ]
	[ "$(dpu-clang -E -P -mcpu=v1B a.c | tail -1)" = '1 __dpu_v1A__ 1 __arm__ 8 4' ]
}

@test "dependency files name the output" {
	mkdir out
	touch own.h
	echo '#include "own.h"' | tee a.c >b.S
	dpu-clang -MMD -c -o out/a.o a.c
	[[ $(<out/a.d) == 'out/a.o: a.c '*own.h* ]]
	dpu-clang -MD -MT target -MF list -c b.S
	[[ $(<list) == 'target: b.S '*own.h* ]]
}

@test "tasklets and stacks are set when linking" {
	echo '#include <defs.h>
		__host int room[3]; int main(void) { room[me()] = check_stack() / 64; }' >a.c
	dpu-clang -O2 -DNR_TASKLETS=1 -c a.c
	dpu-clang a.o -D NR_TASKLETS=3 -DSTACK_SIZE_DEFAULT=600 -DSTACK_SIZE_TASKLET_1='(2 * 1000)'
	dpu-run --get room=room a.out
	[ "$(od -An -td4 room | xargs)" = '2 7 2' ]
}

@test "assembly gets the preprocessor, and start-up code unless it has its own" {
	for source in entry-named-section.s:5 entry-plain-text.s:5 entry-none.s:5 sum.S:10; do
		dpu-clang "$BATS_TEST_DIRNAME/../assembler/sources/${source%:*}"
		run -0 --separate-stderr dpu-run --timeout 60 --get answer a.out
		[[ $output == "answer = ${source#*:} "* ]]
	done
}

@test "faults and checks show lines of C" {
	cat >a.c <<-'END'
		#include <mram.h>
		__dma_aligned char buffer[16];
		int main(void)
		{
			mram_read(DPU_MRAM_HEAP_POINTER + OFFSET, buffer, 8);
		}
	END
	dpu-clang -O2 -g -DOFFSET=0x4000000 a.c
	run -3 dpu-run a.out
	[[ $output == *a.c:5* ]]
	dpu-clang -O2 -g -DOFFSET=4 a.c
	run -4 dpu-run --check a.out
	[[ $output == *a.c:5* ]]
}

@test "the same sources give the same executable" {
	dpu-clang -O2 "$BATS_TEST_DIRNAME/portable/control.c"
	mv a.out first
	dpu-clang -O2 "$BATS_TEST_DIRNAME/portable/control.c"
	cmp first a.out
	run -1 grep -F "$BUILD" a.out
}

@test "DPU_COMPILER_HOME chooses another compiler" {
	mkdir -p other/bin
	ln -s /bin/echo other/bin/dpu-upmem-dpurte-clang
	[ "$(DPU_COMPILER_HOME=other dpu-clang -O2 a.c)" = '-O2 a.c' ]
	[[ $(DPU_COMPILER_HOME=$BUILD dpu-clang --version) == 'dpu-clang '* ]]
	DPU_COMPILER_HOME=none run -1 dpu-clang a.c
	[[ $output == *'cannot run none/bin/'*DPU_COMPILER_HOME* ]]
}

@test "without LLVM, make says what it leaves out" {
	run -0 make -C "$BATS_TEST_DIRNAME/../.." BUILD="$PWD/build" LLVM_CONFIG= compiler
	[[ $output == *'left out'*llvm-dev* ]]
}
