#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# shellcheck disable=SC2046 # The flags are meant to be split.
# Programs find and bind to the library, however they were built.

bats_require_minimum_version 1.5.0

setup() {
	source=$BATS_TEST_DIRNAME/vendor-style.c
	cd "$BATS_TEST_TMPDIR" || return
	unset LD_LIBRARY_PATH UPMEM_PROFILE UPMEM_PROFILE_BASE UPMEM_VERBOSE
}

expect_it_runs() {
	run -0 "$@"
	[ "$output" = '3 DPUs' ]
}

@test "the flags compile, link and run, before or after the sources" {
	cc -std=c99 -Wall -Werror -o host "$source" $("$BUILD/bin/dpu-pkg-config" --cflags --libs dpu)
	expect_it_runs ./host
	cc -Wl,--as-needed $("$BUILD/bin/dpu-pkg-config" --cflags --libs dpu) -o host "$source"
	expect_it_runs ./host
}

@test "a moved tree gives its own paths, even through a link" {
	mkdir -p moved/bin moved/share
	cp -a "$BUILD/lib" "$BUILD/include" moved
	cp -a "$BUILD/share/pkgconfig" moved/share
	cp "$BUILD/bin/dpu-pkg-config" moved/bin
	ln -s moved/bin/dpu-pkg-config link

	[ "$(./link --variable=java dpu)" = "$(realpath moved)/share/java/dpu.jar" ]
	cc -o host "$source" $(./link --cflags --libs dpu)
	[[ $(ldd host) == *"$(realpath moved)/lib/"* ]]
	expect_it_runs ./host
}

@test "dpu-pkg-config has help, and passes on pkg-config's errors" {
	run -0 "$BUILD/bin/dpu-pkg-config" --help
	[[ $output == Usage:* ]]
	run -1 "$BUILD/bin/dpu-pkg-config" --libs no-such-package
	[[ $output == *no-such-package* ]]
}

@test "a program linked against any of the vendor's releases binds in silence" {
	cc -c -I"$BUILD/include/dpu" -o host.o "$source"
	# Like the vendor's, these libraries have no symbol versions.
	nm -u host.o | awk '$2 ~ /^dpu_/ { print "void " $2 "(void) {}" }' >stub.c
	for release in 0.0 2020.3 2021.3 2021.4 2023.1 2023.2 2024.1 2024.2 2025.1; do
		cc -shared -fPIC -Wl,-soname,"libdpu.so.$release" -o stub.so stub.c
		cc -o host host.o stub.so
		expect_it_runs env LD_LIBRARY_PATH="$BUILD/lib" LD_BIND_NOW=1 ./host
	done
}

@test "a process has one copy, whatever names it loads" {
	run -0 env LD_LIBRARY_PATH="$BUILD/lib" LD_PRELOAD='libdpu.so.2021.3 libdpu.so libdpu-shim.so' \
		cat /proc/self/maps
	[ "$(grep -c 'r-xp.*libdpu' <<<"$output")" = 1 ]
}

@test "the exports are the version script's, and each is declared" {
	sed -n 's/^\t\([a-z_0-9]*\);$/\1/p' "$BATS_TEST_DIRNAME/../../libdpu-shim/libdpu-shim.map" |
		sort >listed
	nm -D --defined-only "$BUILD/lib/libdpu.so" | awk '$2 == "T" { sub(/@.*/, "", $3); print $3 }' |
		sort | diff listed -
	while read -r name; do
		grep -qr "\b$name(" "$BUILD/include/dpu"
	done <listed
}
