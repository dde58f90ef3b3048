#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The public headers, as a user's compiler meets them.

setup() {
	include=$BUILD/include/dpu
	strict=(-pedantic -Wall -Wextra -Wshadow -Werror -I "$include")
	cd "$BATS_TEST_TMPDIR" || return
}

# each_compiles COMPILER FLAG...
each_compiles() {
	for header in "$include"/dpu*.h; do
		printf '#include <%s>\n#include <%s>\nint unit;\n' "${header##*/}"{,} |
			"$@" "${strict[@]}" -fsyntax-only -
	done
}

@test "each header compiles alone as C99" {
	each_compiles cc -x c -std=c99
}

@test "each header compiles alone as C++11" {
	each_compiles c++ -x c++ -std=c++11
}

@test "the types that the vendor's private headers embed are complete" {
	cc "${strict[@]}" -fsyntax-only -x c - <<-EOF
		#include <dpu_custom.h>
		#include <dpu_loader.h>
		#include <dpu_profiler.h>
		#include <dpu_vpd.h>
		struct copied {
			struct _dpu_profiling_context_t profiling;
			struct dpu_slice_target target;
			dpu_clock_division_t division;
			dpu_custom_command_t command;
		};
	EOF
}

@test "the library exports what the headers declare, and nothing else" {
	printf '#include "%s"\n' "$include"/dpu*.h >all.c
	# ccache would not replay the side file.
	CCACHE_DISABLE=1 gcc -I "$include" -fsyntax-only -aux-info prototypes all.c
	grep -F "/* $include/" prototypes | grep -oP '\*/ extern .*?\b\K\w+(?= \((?!\*))' |
		sort -u >declared
	nm -D --defined-only --without-symbol-versions "$BUILD/lib/libdpu.so" |
		awk '$2 != "A" { print $3 }' | sort >exported
	grep -qx dpu_alloc declared
	diff declared exported
}

@test "the macros work in C and in C++, in a fixed or a position-independent program" {
	for flags in "cc -x c -std=c99 -no-pie" "cc -x c -std=c99 -fPIE -pie" "c++ -x c++"; do
		$flags "${strict[@]}" -DPROGRAM="\"$BUILD/selftests/programs/dpu/data.v1A.dpu\"" \
			"$BATS_TEST_DIRNAME/user/macros.c" -L "$BUILD/lib" -ldpu -o macros
		run env LD_LIBRARY_PATH="$BUILD/lib" UPMEM_PROFILE=backend=simulator ./macros
		[ "$status" = 1 ]
		[[ $output == *"2 ranks, 66 DPUs, total 660"* ]]
		[[ $output =~ macros.c:[0-9]+\(main\):\ DPU\ Error\ \(undefined\ symbol\)$ ]]
	done
}
