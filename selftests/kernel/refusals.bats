#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A probe writes to its range, so the DIMM backend must leave alone whatever it is unsure of.

# Part of each of the first three ranks changes its type in the firmware's memory map.
setup_file() {
	local ram='2M%0x2000000000-2+1' persistent='2M%0x2200000000-2+12'
	local soft_reserved='2M%0x2400000000-2+0xefffffff'

	# shellcheck disable=SC2016 # The guest expands these.
	qemu-testbed/run --device dimm --ranks 4 --timeout 300 \
		--kernel-args "memmap=$ram,$persistent,$soft_reserved" -- sh -c '
		echo forced: $(cat /sys/class/dpu_rank/*/state)
		rmmod dpu && insmod /dpu.ko
		echo unforced: $(cat /sys/class/dpu_rank/*/state)
		dmesg | grep dpu_region_mem' >"$BATS_FILE_TMPDIR/output"
}

logged() {
	grep -q "$1" "$BATS_FILE_TMPDIR/output"
}

@test "RAM is refused, even with force" {
	logged 'dpu_region_mem.0: .*0x0000002000000000 holds RAM'
}

@test "persistent memory is refused" {
	logged 'dpu_region_mem.1: .*0x0000002200000000 holds persistent memory'
}

@test "soft-reserved memory is refused" {
	logged 'dpu_region_mem.2: .*0x0000002400000000 holds soft-reserved memory'
}

@test "the refused ranges keep their numbers, and the one that is merely reserved works" {
	logged '^forced: offline offline offline free$'
	logged 'dpu_region_mem.3: dpu_rank3: 64 working DPUs'
}

@test "an unknown CPU is refused without force" {
	logged '^unforced: offline offline offline offline$'
	logged 'dpu_region_mem.3: .*not a Skylake or Cascade Lake Xeon'
}
