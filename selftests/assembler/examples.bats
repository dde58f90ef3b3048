#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The examples on the simulator, from another directory than the checkout.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BUILD/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	export UPMEM_PROFILE=backend=simulator
}

# Runs an example on both chips with the simulator's checks on, and expects exactly this output.
expect() {
	local expected=$1 name=$2

	shift 2
	for chip in 0x2 0x42; do
		run -0 env UPMEM_PROFILE="$UPMEM_PROFILE,simCheck=true,chipId=$chip" \
			"$BUILD/examples/$name/$name" "$@"
		[ "$(grep -v '^=== DPU' <<<"$output")" = "$expected" ]
	done
}

@test "hello prints each DPU's log" {
	expect $'Hello from DPU 0!\nHello from DPU 1!' hello 2
}

@test "checksum works across ranks" {
	expect 'Summed 65536 bytes on each of 65 DPUs: all checksums are correct' checksum 65
}

@test "vector-add uses 64 DPUs unless told otherwise" {
	expect 'Added 640000 elements on 64 DPUs: all sums are correct' vector-add
	expect 'Added 30000 elements on 3 DPUs: all sums are correct' vector-add 3
}

@test "the vector kernel takes nothing, part of a block, and rounds of blocks with a tail" {
	python3 -c 'import array
array.array("I", range(8192)).tofile(open("a", "wb"))
array.array("I", range(0, 2 * 8192, 2)).tofile(open("twice", "wb"))'
	for count in 0 2 256 5130; do
		dpu-run --set a=@a --set b=@a --set nr_elements=$count --get sum:32K=sum \
			"$BUILD/examples/vector-add/vector-add.v1A.dpu"
		cat <(head -c $((4 * count)) twice) /dev/zero | cmp -n 32768 - sum
	done
}

@test "a bad number of DPUs is refused" {
	for count in 0 -1 many 3x ''; do
		run -2 "$BUILD/examples/vector-add/vector-add" "$count"
		[[ $output == *usage* ]]
	done
}

@test "the program in the manual counts its tasklets" {
	awk '/^```/ { inside = $0 == "```asm"; next } inside' \
		"$BATS_TEST_DIRNAME/../../docs/assembly.md" >count.s
	dpu-as -o count.dpu count.s
	run -0 dpu-run --quiet count.dpu
	[[ $output == *'4 tasklets'* ]]
}
