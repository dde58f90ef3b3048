#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The cache that holds QEMU and the kernels.

bats_require_minimum_version 1.5.0

setup() {
	export DPU_CACHE=$BATS_TEST_TMPDIR/cache RUNS=$BATS_TEST_TMPDIR/runs
}

# cached_by CODE INPUT: in a shell of its own, as the scripts that use the cache are.
cached_by() {
	bash -euc ". \"\$0\"; recipe() { echo >>\"\$RUNS\"; $1; }; cached thing recipe \"\$1\"" \
		"$BATS_TEST_DIRNAME/../../qemu-testbed/lib/cache.sh" "$2"
}

@test "callers that race share one run of the recipe, and wait for it" {
	for caller in 1 2 3; do
		cat "$(cached_by 'sleep 0.3; echo made >file' a)/file" >"$BATS_TEST_TMPDIR/$caller" &
	done
	wait
	[ "$(cat "$BATS_TEST_TMPDIR"/[123] | xargs)" = 'made made made' ]
	[ "$(wc -l <"$RUNS")" = 1 ]
}

@test "another input or another recipe gets another directory" {
	first=$(cached_by true a)
	[ "$(cached_by true a)" = "$first" ]
	[ "$(cached_by true b)" != "$first" ]
	[ "$(cached_by : a)" != "$first" ]
}

@test "a recipe that fails halfway shows why, and the next run starts clean" {
	recipe="test ! -e half; touch half; ls '$BATS_TEST_TMPDIR/needed'; touch whole"
	run -1 cached_by "$recipe" a
	[[ $output == *needed*'recipe failed'* ]]
	touch "$BATS_TEST_TMPDIR/needed"
	[ -e "$(cached_by "$recipe" a)/whole" ]
}
