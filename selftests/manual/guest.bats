#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016 # The backquotes are Markdown's.

bats_require_minimum_version 1.5.0

@test "the README's command runs its program through the driver, in each mode" {
	cd "$BATS_TEST_DIRNAME/../.."
	command=$(sed -n '/^qemu-testbed\/run /,/^```/{/^```/!p}' README.md)
	run -0 --separate-stderr timeout 600 bash -c "${command//build\//$BUILD/}"
	[ "$(grep -c 'on 64 DPUs: all sums are correct' <<<"$output")" = 3 ]
}
