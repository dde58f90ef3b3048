#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The check of the library's layers, on a small tree of its own.

setup() {
	checker=$BATS_TEST_DIRNAME/../../libdpu-shim/check-layers
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p {,obj/}libdpu-shim/{base,executable,transport,rank,debug,queue,api} tools model
	add base/low 'int low(void) { return 0; }'
	add api/high 'int low(void); int high(void) { return low(); }'
}

# add NAME CODE
add() {
	echo "$2" >"libdpu-shim/$1.c"
	cc -c -o "obj/libdpu-shim/$1.o" "libdpu-shim/$1.c"
}

# refused TEXT
refused() {
	run "$checker" obj
	[ "$status" -ne 0 ]
	[[ $output == *"$1"* ]]
}

@test "a layer may use an earlier one, and the model its own core" {
	echo '#include "libdpu-shim/base/low.h"' >libdpu-shim/api/high.h
	echo '#include "model/core/state.h"' >model/unit.c
	"$checker" obj
}

@test "a symbol of a later layer is refused" {
	add rank/middle 'int high(void); int middle(void) { return high(); }'
	refused 'rank/middle.o: uses high of obj/libdpu-shim/api/high.o'
}

@test "a header of a later layer is refused" {
	echo '#include "libdpu-shim/queue/job.h"' >libdpu-shim/debug/debug.h
	refused 'libdpu-shim/debug/debug.h:1:'
}

@test "the inside of the model's core is refused" {
	echo '#include "model/core/state.h"' >tools/main.c
	refused 'tools/main.c:1:'
}

@test "a file outside the layers is refused" {
	touch libdpu-shim/stray.h
	refused 'stray.h is in no layer'
}

@test "a missing object is an error" {
	rm obj/libdpu-shim/base/low.o
	refused low.o
}
