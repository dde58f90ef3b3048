#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# dpu-info on the driver. One boot runs every command, and the tests read what each printed.

# Of the stock kernels, only 5.10 has hwmon.
setup_file() {
	"$BATS_TEST_DIRNAME/../../qemu-testbed/run" --kernel 5.10 --dead-dpus 0x40000002000 --timeout 300 \
		--module-args max_blocks=4096 -- "$BATS_TEST_DIRNAME/in-guest" >"$BATS_FILE_TMPDIR/all"
}

# result NAME: what the command printed, then "status N".
result() {
	sed -n "s/^$1| //p" "$BATS_FILE_TMPDIR/all"
}

# json NAME FILTER
json() {
	result "$1" | sed '$d' | jq -cr "$2"
}

@test "each rank is shown, with its dead DPUs" {
	run result text
	[[ $output == *"Ranks: 2, with 126 working DPUs"*"status 0" && $output != *Hardware:* ]]
	[[ $output =~ 1\ +v1A\ +[0-9]+\ +-\ +62\ +45\ C\ +safe,hybrid,perf\ +free.\ +dead\ DPUs.*:\ 1\.5\ 5\.2 ]]
	[ "$(json json '[.backend, .no_hardware, (.ranks[1] | .path, .dead_dpus, .owner)]')" = \
		'["hw",null,"/dev/dpu_rank1",[13,42],null]' ]
}

@test "each chip's temperature is shown" {
	[ "$(json json '.ranks[0].temperatures_c')" = '[45,55,65,75,85,95,105,115]' ]
}

@test "the driver's limits are shown, with their parameters" {
	[[ $(result text) =~ max_blocks\ +4096\ blocks\ +module\ parameter\ max_blocks ]]
	[ "$(json json .limits.max_pinned_bytes.value)" = $((8 << 20)) ]
}

@test "another user sees who owns a rank" {
	pid=$(result owned-pid | head -n 1)
	[ "$(json owned '.ranks[0] | [.state, (.owner | .pid, .uid, .user, .command)]')" = \
		"[\"owned\",$pid,1001,\"other\",\"cat\"]" ]
	[[ $(result report) == *"owned by other, pid $pid (cat)"* ]]
}

@test "the self-test passes in each mode, around dead DPUs and a rank in use" {
	run result report
	[[ $output == *"rank 0: skipped"*"it is in use"*"status 0" ]]
	for mode in safe hybrid perf; do
		[[ $output == *"rank 1, $mode mode, 62 DPUs: passed"* ]]
	done
}

@test "the report has the kernel's side" {
	run result report
	[[ $output == *"/proc/version: Linux version 5.10"* ]]
	[[ $output == *"/sys/module/dpu/parameters/max_blocks: 4096"* ]]
	[[ $output == *"dpu_rank1/disabled_dpus: 0x0000040000002000"* ]]
	[[ $output =~ dpu_rank1/dimm_vpd:[[:space:]]+[0-9a-f]{32} ]]
	[[ $output == *"Kernel messages"*"dpu_rank1: 62 working DPUs"* ]]
}

@test "hardware that fails is reported, and so is a rank that is offline" {
	[[ $(result failed) == *"safe mode, 1 DPU: failed"*"while testing WRAM: "*"status 1" ]]
	[[ $(result offline) == *offline*"asked for through debugfs"*"status 0" ]]
}

@test "with no permission it says what to do, and a test of nothing does not pass" {
	run result denied
	[[ $output == *"/dev/dpu_rank0: Permission denied: "*"60-dpu.rules"* ]]
	[[ $output == *"/dev/dpu_rank1: Permission denied: "*"the group other"* ]]
	[[ $output == *"Nothing was tested"*"status 1" ]]
	[[ $(result no-path) == *"Nothing was tested"*"at /dev/null"*"status 1" ]]
}

@test "with no device or no module it says which" {
	[[ $(result no-device) == *"module is loaded, but has no device"*dmesg*"status 1" ]]
	[[ $(result no-module) == *"not loaded"*"modprobe dpu"*"Simulated ranks: 40"*"status 0" ]]
}
