#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# dpu-bench on the driver, and the counter behind `make bench`, in one boot.

bats_require_minimum_version 1.5.0

setup_file() {
	local overhead=$BUILD/tools/dpu-bench/overhead
	local checksum=$BUILD/examples/checksum/checksum.v1A.dpu

	cd "$BATS_TEST_DIRNAME/../.." || return
	# shellcheck disable=SC2016 # the guest's shell expands it
	qemu-testbed/run --timeout 300 --dead-dpus 0x2000 --copy "$overhead" --copy "$checksum" \
		-- sh -ec '
		dpu-bench
		export NUM_ITERATIONS=1 NUM_WARMUPS=0 OUTPUT_TO_CSV=1
		dpu-bench --validate-direct modes 1K
		dpu-bench --block-bytes=100 - 1K <<-EOF
			(H0->safe->M0 interleaved) (M1->hybrid->H0 sg)
			(H0->perf->M* ranks=2 broadcast)
		EOF
		dpu-bench simulator 2>&1 || echo "status $?"
		"$0" safe "$1"' "$overhead" "$checksum" >"$BATS_FILE_TMPDIR/output"
}

has() {
	grep -E "$1" "$BATS_FILE_TMPDIR/output"
}

@test "the topology has each rank, with its working DPUs and its modes" {
	has '^Topology \(emulated\)'
	has 'M0, W0: /dev/dpu_rank0, 64 v1A DPUs, free.* perf safe hybrid$'
	has 'M1, W1: /dev/dpu_rank1, 63 v1A DPUs'
}

@test "each region mode moves data both ways, and is labelled as emulated" {
	for mode in perf hybrid safe; do
		has ",H0->$mode->M0,emulated,64,1024,"
		has ",M0->$mode->H0,emulated,64,1024,"
	done
}

@test "ranks work at once, in different modes and without their dead DPUs" {
	has ',H0->safe->M0 interleaved,emulated,64,'
	has ',M1->hybrid->H0 sg,emulated,63,'
	has ',H0->perf->M\* broadcast ranks=2,emulated,127,'
}

@test "the simulator preset is not run on other ranks" {
	has 'needs UPMEM_PROFILE=backend=simulator'
	has '^status 2$'
}

@test "the counter sees the commands, and the system call that a safe transfer must make" {
	has '^safe system_calls [1-3]$'
	has '^safe allocation [1-9]'
	has '^safe round [1-9]'
}
