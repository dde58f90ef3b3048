#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016 # The backquotes are Markdown's.
# The manual is true.

bats_require_minimum_version 1.5.0

setup() {
	top=$BATS_TEST_DIRNAME/../..
	unset UPMEM_PROFILE UPMEM_PROFILE_BASE UPMEM_VERBOSE LD_LIBRARY_PATH
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BUILD" build
}

follow() {
	TMPDIR=$PWD python3 "$BATS_TEST_DIRNAME/follow.py" "$1"
}

@test "the README's program gives the output shown" {
	follow "$top/README.md"
	[ -x host ]
}

@test "the getting-started page gives the output shown" {
	follow "$top/docs/getting-started.md"
	ls tmp.*/host
}

@test "a page with a wrong output, or a block that nothing runs, is noticed" {
	sed 's/^64 x 957/64 x 958/' "$top/README.md" >wrong.md
	run -1 follow wrong.md
	[[ $output == *"It printed:"$'\n'"64 x 957"* ]]
	sed 's/^make run/make walk/' "$top/README.md" >wrong.md
	run -1 follow wrong.md
	[[ $output == "no test covers"* ]]
}

@test "every link leads somewhere, and the README has every page" {
	for page in "$top"/*.md "$top"/docs/*.md; do
		while IFS='#' read -r file heading; do
			target=${page%/*}/${file:-${page##*/}}
			echo "$page: $file#$heading"
			[ -e "$target" ]
			[ -z "$heading" ] || sed -n 's/^#\+ //p' "$target" | tr 'A-Z ' 'a-z-' |
				tr -cd 'a-z0-9_\n-' | grep -qxF "$heading"
		done < <(sed '/^```/,/^```/d; s/`[^`]*`//g' "$page" | grep -oP '\]\(\K[^):]+(?=\))')
	done
	for page in "$top"/docs/*.md; do
		grep -qF "(docs/${page##*/})" "$top/README.md"
	done
}
