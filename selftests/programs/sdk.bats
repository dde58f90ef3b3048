#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# shellcheck disable=SC2030,SC2031 # setup() sets the variables again for each test.
# What projects' build files expect of an SDK, after one `source upmem_env.sh`.

bats_require_minimum_version 1.5.0

setup() {
	unset UPMEM_PROFILE UPMEM_VERBOSE LD_LIBRARY_PATH DPU_COMPILER_HOME
	cd "$BATS_TEST_TMPDIR" || return
	prefix=$(realpath "$BUILD")
	project=$BATS_TEST_DIRNAME/two-halves
	sources=$BATS_TEST_DIRNAME/../assembler/sources
	# shellcheck source=/dev/null
	source "$BUILD/upmem_env.sh" simulator
}

# A stand-in for the vendor's SDK, whose compiler notes its arguments and then calls ours.
make_other_sdk() {
	mkdir -p 'other sdk/bin'
	cat >'other sdk/bin/dpu-upmem-dpurte-clang' <<-EOF
		#!/bin/sh
		echo "\$*" >>'$PWD/calls'
		unset DPU_COMPILER_HOME
		exec '$prefix/bin/dpu-upmem-dpurte-clang' "\$@"
	EOF
	chmod +x 'other sdk/bin/dpu-upmem-dpurte-clang'
}

build_and_run_project() {
	cmake -S "$project" -B out
	cmake --build out
	run -0 out/host out/kernel-prefix/src/kernel-build/kernel
	[ "${lines[0]}" = '2 DPUs' ]
	[ "$(grep ^tasklet <<<"$output" | sort | xargs)" = 'tasklet 0 tasklet 0 tasklet 1 tasklet 1' ]
}

@test "upmem_env.sh goes back to the front after another SDK's script" {
	PATH=/other/bin:$PATH LD_LIBRARY_PATH=/other/lib:$LD_LIBRARY_PATH UPMEM_HOME=/other
	# shellcheck source=/dev/null
	source "$BUILD/upmem_env.sh" ''
	[[ $PATH == "$prefix/bin:/other/bin:"* && $PATH != *":$prefix/bin"* ]]
	[ "$LD_LIBRARY_PATH" = "$prefix/lib:/other/lib" ]
	[ "$UPMEM_HOME" = "$prefix" ]
}

@test "each of the SDK's libraries links from lib and lib64, and is the one library" {
	for name in dpu dpuverbose dpuhw dpu-ufi; do
		for directory in lib lib64; do
			cc -o host "$project/host.c" -I "$UPMEM_HOME/include/dpu" \
				-L "$UPMEM_HOME/$directory" "-l$name"
			run ./host absent
			[[ $output == *'2 DPUs'* ]]
		done
	done
}

@test "a prebuilt host that lists several of the vendor's sonames gets one copy of the library" {
	for name in libdpu.so.2021.3 libdpuverbose.so.2021.3; do
		echo 'int stub;' | cc -shared -x c - -Wl,-soname,$name -o $name
	done
	cc -o host "$project/host.c" -I "$UPMEM_HOME/include/dpu" -Wl,--no-as-needed \
		./libdpu*.2021.3 \
		-L "$UPMEM_HOME/lib" -ldpu
	readelf -d host | grep -F libdpuverbose.so.2021.3
	[ "$(ldd host | grep -c "$prefix/lib/libdpu")" = 1 ]
	run ./host absent
	[[ $output == *'2 DPUs'* ]]
}

@test "a CMake project builds both of its halves, and they run" {
	build_and_run_project
}

@test "DPU_COMPILER_HOME chooses another compiler for CMake and for make, and keeps our library" {
	make_other_sdk
	export DPU_COMPILER_HOME="$PWD/other sdk"
	build_and_run_project
	grep -q -- '-DNR_TASKLETS=2' calls
	ldd out/host | grep -F "$prefix/lib/libdpu"

	dpu-upmem-dpurte-clang -O2 -o kernel "$project/kernel/kernel.c"
	[ "$(tail -1 calls)" = "-O2 -o kernel $project/kernel/kernel.c" ]
}

@test "assembly gets the start-up code and the preprocessor from the compiler" {
	for expected in entry-none.s=5 sum.S=10; do
		dpu-upmem-dpurte-clang -o program "$sources/${expected%=*}"
		run -0 dpu-run --quiet --timeout 60 --get answer program
		[[ $output == "answer = ${expected#*=} ("* ]]
	done
}

@test "a copy of the installed examples builds with its own Makefile, and they run" {
	cp -r "$UPMEM_HOME/share/doc/dpu-stack/examples" .
	run -0 make -C examples run
	[ "$(grep -c 'on 64 DPUs: all sums are correct' <<<"$output")" = 2 ]
	[[ $output == *'Hello from DPU 0!'* && $output == *'all checksums are correct'* ]]
	[ -x examples/build/raw-ioctl ]
}
