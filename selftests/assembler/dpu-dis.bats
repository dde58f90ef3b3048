#!/usr/bin/env bats
# SPDX-License-Identifier: MIT

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BUILD/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

# What loading and running a program depends on, according to readelf.
contents() {
	readelf -x .text -x .data -x .data.__sys_host -x .mram -x .dpu.attributes "$1" 2>/dev/null
	readelf -sW "$1" | awk '$1 ~ /^[0-9]+:/ { print $2, $3, $4, $5, $8 }' | sort
}

assert_round_trip() {
	dpu-dis "$1" >again.s
	dpu-as --chip "$(sed -n '1s/.*--chip //p' again.s)" -o again.dpu again.s
	diff <(contents "$1") <(contents again.dpu)
}

@test "every example comes back the same, for both chips" {
	for program in "$BUILD"/examples/*/*.dpu; do
		assert_round_trip "$program"
	done
}

@test "gaps, undefined words, far jumps and data come back the same" {
	cat >a.s <<-'EOF'
		max: jump 4000; call r23, max; .quad 0x123, 0; lws r0, id4, 8; jump -1
		.data; .byte 1; odd: .ascii "text"; .zero 30; .long -1
		.section .dpu_host; .balign 256; .weak far; far: .quad 7
		.section .mram.noinit; .zero 12; .section .mram; filled: .fill 100, 2, 0x1234
	EOF
	dpu-as -o a.dpu a.s
	dpu-dis a.dpu | dpu-as -o again.dpu -
	# The gap before .dpu_host has become part of .data, so only its start is compared.
	diff <(readelf -x .data a.dpu | head -4) <(readelf -x .data again.dpu | head -4)
	diff <(readelf -x .text -x .mram a.dpu) <(readelf -x .text -x .mram again.dpu)
	readelf -sW again.dpu | grep -E '00000100 +8 OBJECT +WEAK .* far$'
}

@test "jumps lead to labels, and a comment gives the index and the word" {
	echo 'start: sub zero, r0, 0, z, 1f; or r0, zero, 5; 1: call zero, zero, start' |
		dpu-as -o a.dpu -
	run -0 dpu-dis a.dpu
	[[ $output == *'jz r0, .L2 '*$'\n.L2:\n\tjump start '* ]]
	[[ $output =~ move\ r0,\ 5\ +//\ +1:\ 606300500000 ]]
}

@test "symbols that dpu-as would refuse are left out" {
	echo 'aaa: nop; aab: jump aaa; aac: jump aab; aad: jump aac' | dpu-as -o a.dpu -
	LC_ALL=C sed -i 's/aab/aaa/; s/aac/one/; s/aad/a-d/' a.dpu
	dpu-dis a.dpu | dpu-as -o again.dpu -
	diff <(readelf -x .text a.dpu) <(readelf -x .text again.dpu)
}

@test "other files are refused with the reason" {
	run -1 dpu-dis absent
	[[ $output == *"cannot read 'absent': No such file"* ]]
	run -1 dpu-dis "$BATS_TEST_FILENAME"
	[[ $output == *'not an ELF file' ]]
	run -1 dpu-dis "$BUILD/bin/dpu-dis"
	[[ $output == *'not a DPU executable' ]]
	head -c 500 "$BUILD/examples/hello/hello.v1A.dpu" >short.dpu
	run -1 dpu-dis short.dpu
	[[ $output == *'cut short'* ]]
}

@test "damaged section headers give a listing or a message" {
	original=$BUILD/examples/hello/hello.v1A.dpu
	table=$(od -An -tu4 -j32 -N4 "$original")
	size=$(stat -c %s "$original")
	RANDOM=1
	for _ in {1..60}; do
		cp "$original" a.dpu
		printf '\xf1' | dd of=a.dpu bs=1 seek=$((table + RANDOM % (size - table))) \
			conv=notrunc status=none
		dpu-dis a.dpu >/dev/null 2>message || grep -q 'is damaged' message
	done
}

@test "a bad command line and a full disk are errors" {
	run -2 dpu-dis
	[[ $output == *'one executable'* ]]
	run -0 dpu-dis --help
	[[ $output == Usage:* ]]
	run -1 bash -c "dpu-dis '$BUILD/examples/hello/hello.v1A.dpu' >/dev/full"
	[[ $output == *'No space left'* ]]
}
