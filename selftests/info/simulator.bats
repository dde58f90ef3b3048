#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# shellcheck disable=SC2154 # bats sets stderr
# dpu-info with no hardware.

bats_require_minimum_version 1.5.0

# DPUs 0.0 and 5.3 alone.
two_dpus=disabledMask=0xfffff7fffffffffe

setup() {
	PATH=$BUILD/bin:$PATH
	unset UPMEM_PROFILE UPMEM_VERBOSE
	export UPMEM_PROFILE_BASE=backend=simulator
}

# json FILTER: that part of the last output.
json() {
	jq -cr "$1" <<<"$output"
}

@test "the text has the ranks, the limits and the profile" {
	run -0 dpu-info
	[[ $output == *"Simulated ranks: 40, with 2560 working DPUs"* ]]
	[[ $output =~ 0-39\ +v1A\ +350\ +-\ +64\ +-\ +-\ +free ]]
	[[ $output =~ mram_size\ +64\ MiB && $output =~ window_size\ +8\ GiB ]]
	[[ $output =~ queued_jobs\ +16\ jobs\ +profile\ key\ nrJobsPerRank ]]
	[[ $output =~ backend\ +simulator\ +UPMEM_PROFILE_BASE ]]
}

@test "ranks and limits follow the profile" {
	run -0 dpu-info --json --profile ' ChipId = v1b, simRanks=3,'
	[ "$(json '[.backend, [.ranks[].rank], .ranks[2].chip]')" = '["simulator",[0,1,2],"v1B"]' ]
	[ "$(json '.limits | [.tasklets, .wram_size, .iram_size, .mram_size] | map(.value)')" = \
		'[16,63488,3968,67108864]' ]
}

@test "each value of the profile has its origin" {
	UPMEM_PROFILE=simRanks=2 run -0 dpu-info --json -p simRanks=5,simCheck=1
	[ "$(json '.profile | [.backend, .simCheck, .simRanks, .simd] | map(.value + " " + .from)')" = \
		'["simulator UPMEM_PROFILE_BASE","true argument","2 UPMEM_PROFILE","auto default"]' ]
}

@test "any bytes in a value give valid JSON, and no control character" {
	run -0 dpu-info --json -p $'rankPath=%s"\\\e[2J\xff'
	[ "$(json .profile.rankPath.value)" = '%s"\?[2J?' ]
}

@test "the self-test passes on a whole rank, with progress, and says what it covers" {
	run -0 --separate-stderr dpu-info --check --mram ' 128 kib '
	[[ $output == *"128 KiB of its 64 MiB of MRAM,"*"(--mram all"*"rank 0, 64 DPUs: passed" ]]
	[[ $stderr == *"testing IRAM"*"testing WRAM"*"writing MRAM"*"running"*"reading MRAM"* ]]
}

@test "the self-test passes on v1B, and simCheck finds nothing in it" {
	run -0 --separate-stderr dpu-info --check --json -p "$two_dpus,chipId=v1B,simCheck=true"
	[ "$(json '.check | [.passed, .mram_bytes, .results[].dpus]')" = '[true,1048576,2]' ]
	[[ $stderr != *simCheck* ]]
}

# with_bad_bit ADDRESS OPTION...
with_bad_bit() {
	BAD_ADDRESS=$1 LD_PRELOAD=$BUILD/selftests/info/flip-bit.so \
		dpu-info --check -p "$two_dpus" "${@:2}" 2>/dev/null
}

@test "one bad bit in any memory, or a bad result, fails the DPU that has it" {
	for case in '0x800001f8 IRAM at 0x1f8' '0x800fff9 WRAM, or its copy in MRAM, at 0xfff8' \
		'0xbf03fff MRAM at 0x3f03ff8' 'sum its own sum of MRAM'; do
		run -1 with_bad_bit "${case%% *}"
		[[ ${lines[-2]} == *"2 DPUs: failed" && ${lines[-1]} == *"DPU 5.3: ${case#* } is 0x"* ]]
	done
}

@test "--mram all reaches the last byte, which the short test does not" {
	run -0 with_bad_bit 0xbffffff
	run -1 with_bad_bit 0xbffffff --mram ALL
	[[ $output == *"all of its MRAM"*"failed"$'\n'"    DPU 5.3: MRAM at 0x3fffff8 is"* ]]
	run -1 with_bad_bit 0x80007ff8 --mram all
	[[ $output == *"DPU 5.3: IRAM at 0x7ff8 is"* ]]
}

@test "a rank that cannot be allocated fails, with the cause" {
	run -1 --separate-stderr dpu-info --check -p disabledMask=0xffffffffffffffff
	[[ $output == *"rank 0: failed"*"after disabledMask"* ]]
}

@test "the report has the machine too" {
	run -0 --separate-stderr dpu-info --report --json -p "$two_dpus"
	[ "$(json '.files["/proc/version"]')" = "$(cat /proc/version)" ]
	[ "$(json '.files["/proc/cpuinfo"]' | grep -c '^model name')" = 1 ]
	[ "$(json '[.check.passed, (.kernel_log | type)]')" = '[true,"array"]' ]
}

@test "a bad command line is refused, with the cause" {
	for size in '' 0 -64K 65M 100K 1G 1MM '1 M 1' 64.5K 4194368K 99999999999999999999 'all of it'; do
		run -2 dpu-info --check --mram "$size"
		[[ $output == *"multiple of 64K up to 64M, not '$size'" ]]
	done
	run -2 dpu-info --mram 1M
	[[ $output == *"needs --check"* ]]
	run -2 dpu-info 3
	[[ $output == *"unexpected argument '3'"* ]]
	run -2 dpu-info --jsno
	[[ $output == *jsno*--help ]]
	run -2 dpu-info -p simRanks=1 -p simCheck=true
	[[ $output == *"give --profile once"* ]]
}

@test "a bad profile, or output that is lost, is an error" {
	run -1 --separate-stderr dpu-info --json -p regionMode=fast
	[[ -z $output && $stderr == *"regionMode=fast"*"perf, hybrid, safe" ]]
	run -1 sh -c 'dpu-info >/dev/full'
	[[ $output == *"standard output: No space left"* ]]
}

@test "a closed pipe ends the run, even if SIGPIPE is ignored" {
	exec {pipe}> >(:)
	wait $!
	for format in '' --json; do
		run -141 --separate-stderr bash -c "trap '' PIPE; dpu-info --check $format >&$pipe"
		[ -z "$stderr" ]
	done
}

@test "there is help, and a version" {
	run -0 dpu-info --help
	[[ $output == Usage:*--json*--check*--report* ]]
	run -0 dpu-info --version
	[ "$output" = "dpu-info $(dpu-info --json | jq -r .version)" ]
}
