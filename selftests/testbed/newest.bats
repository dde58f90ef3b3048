#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The next Debian release's QEMU and compiler. For make test-kernels, since QEMU takes minutes.

bats_require_minimum_version 1.5.0

top=$BATS_TEST_DIRNAME/../..

@test "the device works in trixie's QEMU, which needs a newer meson" {
	export BUILD=$BUILD/trixie DPU_QEMU_SUITE=trixie
	for device in pci dimm; do
		run -0 --separate-stderr "$top/qemu-testbed/run" --device $device --strict --ranks 1 -- \
			dpu-info --check --mram 64K -p backend=hw
		[[ $output == *'DPUs: passed' ]]
	done
	[[ $("$BUILD/qemu-testbed/qemu-system-x86_64" --version) == 'QEMU emulator version 10.'* ]]
}

@test "the newest kernel's gcc builds the library and the tools" {
	# Its plugin for the linker needs its own C library.
	make -s -C "$top" BUILD="$BATS_TEST_TMPDIR" LDFLAGS=-fno-use-linker-plugin \
		CC="$("$top/qemu-testbed/kernel" newest)/bin/gcc" >/dev/null
	UPMEM_PROFILE=backend=simulator run -0 "$BATS_TEST_TMPDIR/examples/vector-add/vector-add"
	[[ $output == *'all sums are correct' ]]
}
