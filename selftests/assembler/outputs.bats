#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# How every tool writes its output file.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BUILD/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	echo 'stop' >a.s
	dpu-as -o expected a.s
	echo precious | tee old >log
}

@test "an inherited file is appended to, under any of its names" {
	# shellcheck disable=SC2094 # Naming the file twice is the point.
	{
		dpu-as -o /dev/stdout a.s
		dpu-as -o /dev/fd/7 a.s 7>&1 >/dev/null
		dpu-as -o log a.s
	} >>log
	cat old expected expected expected | cmp - log
}

@test "links keep leading to the file" {
	ln log hard
	dpu-as -o hard a.s
	cmp log expected
	ln -s absent dangling
	dpu-as -o dangling a.s
	[ -L dangling ]
	cmp absent expected
}

@test "a named pipe stays one" {
	mkfifo pipe
	dpu-as -o pipe a.s 3>&- &
	cmp pipe expected
	wait $!
	[ -p pipe ]
}

@test "a regular file is replaced whole or not at all, and keeps its permissions" {
	chmod 640 log
	echo 'stop; .section .mram; x: .zero 9000' | dpu-as -o large -
	run -1 bash -c "trap '' XFSZ; ulimit -f 4; dpu-run -p backend=simulator -g x=log large"
	[[ $output == *"cannot write 'log'"* ]]
	cmp log old
	dpu-as -o log a.s
	cmp log expected
	[ "$(stat -c %a log)" = 640 ]
	[ "$(echo log*)" = log ]
}

@test "a closed pipe ends a tool quietly, even if its parent ignores the signal" {
	echo '.section .mram; .fill 1000000, 1, 1' >large.s
	dpu-as -o large large.s
	for command in 'dpu-as -o /dev/stdout large.s' 'dpu-dis large'; do
		run -141 bash -o pipefail -c "trap '' PIPE; $command | head -c 1 >/dev/null"
		[ "$output" = '' ]
	done
}
