# SPDX-License-Identifier: MIT
# shellcheck shell=bash

bats_require_minimum_version 1.5.0

setup() {
	[ -x "$BUILD/bin/dpu-clang" ] || skip 'the compiler was not built: it needs LLVM'
	PATH=$BUILD/bin:$PATH
	export UPMEM_PROFILE=backend=simulator LC_ALL=C
	unset UPMEM_PROFILE_BASE UPMEM_VERBOSE DPU_COMPILER_HOME
	cd "$BATS_TEST_TMPDIR" || return
}

# returns VALUE [PROGRAM]
returns() {
	run -0 dpu-run --timeout 120 "${2:-a.out}"
	# shellcheck disable=SC2154 # run sets it
	[[ $output == *"main returned $1" ]]
}
