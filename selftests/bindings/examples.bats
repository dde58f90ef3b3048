#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# Each example is built and run as its page of the manual says.

setup() {
	export PATH=$BUILD/bin:$PATH UPMEM_PROFILE=backend=simulator
	program=$BUILD/examples/vector-add/vector-add.v1A.dpu
	verdict='Added 64000 elements on 64 DPUs: all sums are correct'
}

@test "the C++ example" {
	# shellcheck disable=SC2046 # these are several flags
	c++ -std=c++17 -Wall -Wextra -Werror -o "$BATS_TEST_TMPDIR/add" examples/cpp/vector-add.cpp \
		$(dpu-pkg-config --cflags --libs dpu)
	[ "$("$BATS_TEST_TMPDIR/add" "$program")" = "$verdict" ]
}

@test "the Java example" {
	[ "$(java -cp "$(dpu-pkg-config --variable=java dpu)" examples/java/VectorAdd.java "$program")" = "$verdict" ]
}

@test "the Python example" {
	export PYTHONPATH=$BUILD/lib/python3/dist-packages LD_LIBRARY_PATH=$BUILD/lib
	[ "$(/usr/bin/python3 -B examples/python/vector_add.py "$program")" = "$verdict" ]
}
