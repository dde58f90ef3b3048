#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# dpu-run on the driver. One boot runs every command, and the tests read what each printed.

modes=(perf hybrid safe)

setup_file() {
	local programs=$BUILD/selftests/programs/dpu

	"$BATS_TEST_DIRNAME/../../qemu-testbed/run" --strict --timeout 300 --copy "$programs" -- \
		"$BATS_TEST_DIRNAME/user/guest.sh" "$programs" "${modes[@]}" >"$BATS_FILE_TMPDIR/all"
}

# result NAME: what the command printed, then "status N".
result() {
	sed -n "s/^$1| //p" "$BATS_FILE_TMPDIR/all"
}

@test "data goes in and logs come out, in each mode" {
	for mode in "${modes[@]}"; do
		run result "$mode-data"
		[ "$(grep -c '^=== DPU#0x300[01]' <<<"$output")" = 66 ]
		[ "$(grep -c '^the sum is 37$' <<<"$output")" = 66 ]
		[ "$(grep -c ': block = 4660 ' <<<"$output")" = 66 ]
		[[ $output == *"status 0" ]]
	done
}

@test "a fault is explained, in each mode" {
	for mode in "${modes[@]}"; do
		run result "$mode-fault"
		[[ $output == *"tasklet 1: division by zero (fault 2) at divide+1 (bugs.s:"*"), called from main+"* ]]
		[[ $output == before*bugs.s:*"=> "*"r5  00abcdef"*"status 3" ]]
	done
}

@test "a runaway is shown and stopped, in each mode" {
	for mode in "${modes[@]}"; do
		run result "$mode-runaway"
		[[ $output =~ ^before.*tasklet\ 1\ +running\ +[0-9]+\ runaway\+0.*status\ 124$ ]]
	done
}

@test "what main returned is read through the driver" {
	run result returns
	[[ $output == *"hidden = 6 "*"main returned -1 in tasklet 0, 42 in tasklets 1-3"*"status 0" ]]
}

@test "what needs the simulator says so, and then works there" {
	for option in break check stats trace; do
		run result "$option"
		[[ $output == *"--$option needs the simulator"*"backend=simulator"*"status 2" ]]
	done
	run result simulated
	[[ $output == *"stack overflow"*"status 4" ]]
}

@test "an executable for the other chip is refused" {
	run result chip
	[[ $output == *"built for v1B, but rank "?" is v1A: build it again"*"status 1" ]]
}
