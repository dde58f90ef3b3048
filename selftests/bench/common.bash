# SPDX-License-Identifier: MIT
# shellcheck shell=bash

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BUILD/bin:$PATH
	export UPMEM_PROFILE=backend=simulator NUM_ITERATIONS=2 NUM_WARMUPS=1
	cd "$BATS_TEST_TMPDIR" || return
}

# Prints the given columns of the CSV rows of transfers, on one line with ; after each row.
columns() {
	local wanted=$1

	shift
	dpu-bench --output-to-csv "$@" >results.csv || return
	awk -F, 'NR > 1 && $3 != "total"' results.csv | cut -d, -f"$wanted" | tr '\n' ';'
}
