#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# Compiled programs give the right results, at each level.

load common

levels=(-O0 -O1 -O2 -O3 -Os -Oz)

prints_as_on_the_host() {
	local source=$BATS_TEST_DIRNAME/portable/$1.c

	cc -fwrapv -fsigned-char -ffp-contract=off -o native "$source"
	./native >expected
	[ -s expected ]
	for level in "${levels[@]}"; do
		echo "$level"
		dpu-clang -Wall -Werror -fwrapv "$level" -DSTACK_SIZE_DEFAULT=8192 "$source"
		dpu-run --quiet --timeout 120 a.out >found
		diff expected found
	done
}

# Its main() asserts, and ends by returning 42.
passes() {
	for level in -O0 -O2 -Oz; do
		echo "$level"
		dpu-clang -Wall -Werror "$level" "$@"
		returns 42
	done
}

@test "integer operators of each width give the host's results" {
	prints_as_on_the_host integers
}

@test "built-in functions give the host's results" {
	prints_as_on_the_host built-ins
}

@test "float gives the host's results, on edge cases and random values" {
	prints_as_on_the_host float
}

@test "double gives the host's results, on edge cases and random values" {
	prints_as_on_the_host double
}

@test "calls of every kind give the host's results" {
	prints_as_on_the_host calls
}

@test "switches, loops and gotos give the host's results" {
	prints_as_on_the_host control
}

@test "variables of every kind give the host's results" {
	prints_as_on_the_host data
}

@test "Csmith's programs give the host's results" {
	run -0 "$BATS_TEST_DIRNAME/csmith/compare" 2 9 -O0 -O2 -Oz
	[[ $output != *FAILED* ]]
	[ "$(grep -c same <<<"$output")" -ge 12 ]
}

@test "inline assembly has operands, labels and clobbers" {
	passes "$BATS_TEST_DIRNAME/dpu/inline-asm.c"
}

@test "tasklets load, store and copy through pointers to MRAM" {
	passes -DNR_TASKLETS=7 "$BATS_TEST_DIRNAME/dpu/mram.c"
}

@test "C and assembly call each other" {
	passes "$BATS_TEST_DIRNAME"/dpu/convention.{c,S}
}
