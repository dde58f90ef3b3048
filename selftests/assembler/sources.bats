#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# Whole programs from sources/, assembled and run.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BUILD/bin:$PATH
	export UPMEM_PROFILE=backend=simulator
	program=$BATS_TEST_TMPDIR/a.dpu
	cd "$BATS_TEST_DIRNAME/sources" || return
}

@test "start-up code runs first wherever it stands, and compilers' directives change nothing" {
	for source in entry-named-section.s entry-plain-text.s directives.s; do
		run -0 dpu-as -o "$program" "$source"
		[ "$output" = '' ]
		run -0 --separate-stderr dpu-run --timeout 60 --get answer "$program"
		[ "$output" = 'answer = 5 (0x5)' ]
	done
}

@test "source that needs start-up code or the preprocessor is told so" {
	run -1 dpu-as -o "$program" entry-none.s
	[[ $output == 'entry-none.s:8: error: '*'no start-up code'*runtime.inc* ]]
	run -1 dpu-as -o "$program" sum.S
	[[ $output == 'sum.S:2: error: '*'C preprocessor'* ]]
	[ ! -e "$program" ]
}

@test "preprocessed source runs, and keeps its lines" {
	cc -E sum.S | dpu-as -o "$program" -
	run -0 --separate-stderr dpu-run --get answer "$program"
	[ "$output" = 'answer = 10 (0xa)' ]
	readelf --debug-dump=decodedline "$program" | grep -E '^sum.S +7 +0x80000000'
}

@test "source of release 0.1.0 gives the same contents and symbols as it did then" {
	dpu-as -o "$program" release-0.1.s
	{
		readelf -x .text -x .data -x .data.__sys_host -x .mram "$program" | grep 0x | cut -c3-48
		readelf -sW "$program" | awk '$8 && $1 ~ /[0-9]:/ { print $8, $2, $3, $4, $5 }' |
			LC_ALL=C sort
	} | sed 's/ *$//' | diff <(sed 1d release-0.1.txt) -
}
