#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The library and the tools, built by other compilers than the system's.

bats_require_minimum_version 1.5.0

top=$BATS_TEST_DIRNAME/../..

# builds_with COMPILER: not optimising saves most of the time.
builds_with() {
	local build=$BATS_TEST_TMPDIR

	make -s -C "$top" BUILD="$build" CC="$1" CFLAGS=-O0 >/dev/null
	UPMEM_PROFILE=backend=simulator run -0 "$build/examples/vector-add/vector-add"
	[[ $output == *'all sums are correct' ]]
}

@test "gcc 10 builds them" {
	builds_with "$("$top/qemu-testbed/kernel" 5.10)/bin/gcc"
}

@test "clang builds them" {
	builds_with clang
}
