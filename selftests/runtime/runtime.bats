#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The runtime of DPU C, on the simulator.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BUILD/bin:$PATH
	export UPMEM_PROFILE=backend=simulator LC_ALL=C
	unset UPMEM_PROFILE_BASE UPMEM_VERBOSE DPU_COMPILER_HOME
	here=$BATS_TEST_DIRNAME
	headers=$BUILD/share/dpu-stack/dpu/include
	cd "$BATS_TEST_TMPDIR" || return
}

# compile SOURCE FLAG... gives ./program
compile() {
	dpu-upmem-dpurte-clang -g -Wall -Wextra -Werror -o program "$@"
}

# Runs a program of asserting/ with the simulator's checks on: both chips, each at its most tasklets.
passes() {
	for flags in '-mcpu=v1A -O2 -DNR_TASKLETS=24' '-mcpu=v1B -Oz -DNR_TASKLETS=16' \
		'-mcpu=v1A -O0 -DNR_TASKLETS=5'; do
		echo "$flags"
		# shellcheck disable=SC2086 # a list of words
		compile "$here/asserting/$1.c" $flags
		run dpu-run --quiet --check --timeout 120 program
		[ "$status $output" = '0 passed' ]
	done
}

# Compares a program of portable/ with the same on the host.
prints_as_on_the_host() {
	cc -fno-builtin -DNR_TASKLETS=4 -o native "$here/portable/$1.c"
	./native | sort >expected
	[ -s expected ]
	compile "$here/portable/$1.c" -O2 -fno-builtin -DNR_TASKLETS=4
	dpu-run --quiet --check --timeout 120 program >found
	sort found | diff expected -
}

@test "mutexes, pools, virtual mutexes and atomic bits keep a counter whole" {
	passes locks
}

@test "barriers, semaphores and handshakes hold tasklets back, and wake them" {
	passes sleeping
}

@test "the three allocators give blocks that do not overlap" {
	passes heap
}

@test "DMA, MRAM pointers and copies between the memories" {
	passes mram
}

@test "unaligned writes of neighbouring bytes lose none" {
	passes unaligned
}

@test "the sequential reader shows whole items across pages" {
	passes seqread
}

@test "the performance counter and profiles count cycles and instructions" {
	passes counters
}

@test "tasklets know their number, their stack and their chip" {
	passes tasklets
}

@test "printf gives the host's text" {
	prints_as_on_the_host printf
}

@test "the string functions give the host's results" {
	prints_as_on_the_host strings
}

@test "the block functions give the host's results" {
	prints_as_on_the_host memory
}

@test "ctype.h and stdlib.h give the host's results" {
	prints_as_on_the_host numbers
}

@test "complex products and quotients are the host's" {
	prints_as_on_the_host complex
}

@test "each misuse of the runtime is a fault with its own code, in the tasklet that made it" {
	# The code for each mistake of faults.c, from the first.
	local codes=(1 1 1 2 2 2 2 2 2 3 4 4 6 7 8 9)

	compile "$here/programs/faults.c" -O2 -DDPU_PROFILING -DNR_TASKLETS=3
	run -0 dpu-run program
	for mistake in $(seq ${#codes[@]}); do
		run -3 dpu-run --set "mistake=$mistake" program
		echo "$mistake: ${lines[0]}"
		[[ ${lines[0]} == *"tasklet 2: "*"(fault ${codes[mistake - 1]})"* ]]
		# The runtime's own faults are traced to the line that called it.
		[[ ${lines[0]} == *faults.c:* ]]
	done
}

@test "a log that overflows is an error, and writes nothing past its end" {
	cat >full.c <<-EOF
		#include <stdio.h>
		STDOUT_BUFFER_INIT(64)
		int main(void) { for (int i = 0; i < 20; i++) printf("%d\n", i); return 0; }
	EOF
	compile full.c -O2
	run -1 dpu-run --get DPU_MRAM_HEAP_POINTER_NAME:8 program
	[[ $output == *'printed more than the 64 bytes of its log'*'= 0 (0'* ]]
}

@test "every header compiles alone and twice, in old and new C, with no warning" {
	for header in "$headers"/*.h; do
		printf '#include <%s>\n' "${header##*/}"{,} >"${header##*/}.c"
		echo 'extern int unit;' >>"${header##*/}.c"
	done
	dpu-upmem-dpurte-clang -std=gnu89 -Wall -Wextra -Werror -Wsystem-headers -fsyntax-only ./*.h.c
	dpu-upmem-dpurte-clang -std=c11 -Wall -Wextra -pedantic -Werror -fsyntax-only ./*.h.c
}

@test "every header is included by one of these tests" {
	for header in "$headers"/*.h; do
		grep -rqF "#include <${header##*/}>" "$here"/{asserting,portable,programs}
	done
}

@test "a program pays only for what it uses" {
	(cd "$headers" && printf '#include <%s>\n' ./*.h) >empty.c
	echo 'int main(void) { return 0; }' >>empty.c
	compile empty.c -O2
	[ "$(readelf -sW program | awk '$4 == "FUNC" { print $8 }' | sort | xargs)" = '__bootstrap main' ]
}
