#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# dpu-as as a command. The language itself is tested in C.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BUILD/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	echo 'stop' >good.s
	printf 'nop\nadd r0, r1\n' >bad.s
}

# Prints the value, size, type and binding of a symbol.
symbol() {
	readelf -sW "$1" | awk -v name="$2" '$8 == name { print $2, $3, $4, $5 }'
}

# Prints FILE:LINE@ADDRESS for each row of the line table.
rows() {
	readelf --debug-dump=decodedline "$1" | awk '$3 ~ /^0x8/ { printf "%s:%s@%s ", $1, $2, $3 }'
}

@test "the executable has the vendor's header, segments and attributes" {
	printf 'stop\n.data\n.long 1\n.section .mram.noinit\n.zero 16\n.section .mram\n.byte 1\n' >a.s
	dpu-as --chip V1b -o a.dpu a.s
	run -0 --separate-stderr readelf -aW a.dpu
	[[ $output =~ Type:\ +EXEC && $output =~ Flags:\ +0x2800000 ]]
	[ "$(od -An -tu2 -j18 -N2 a.dpu)" -eq 245 ]
	[ "$(awk '$1 == "LOAD" { printf "%s ", $3 }' <<<"$output")" = \
		'0x80000000 0x00000000 0x08000010 ' ]
	run -0 readelf -x .dpu.attributes a.dpu
	[[ $output == *'41140000 0075706d 656d0001 0a000000'*'05763142 00'* ]]
}

@test "symbols have their addresses, sizes and types" {
	cat >a.s <<-'EOF'
		.globl main
		main: nop; loop: nop; .Lhidden: nop
		helper: stop; .size helper, . - helper
		.section .dpu_host
		first: .long 1, 2, 3; .balign 8
		second: .zero 8; .size second, 4
		.section .mram.noinit
		buffer: .zero 100
	EOF
	dpu-as -D NR_TASKLETS=2*8 -o a.dpu a.s
	[ "$(symbol a.dpu main)" = '80000000 24 FUNC GLOBAL' ]
	[ "$(symbol a.dpu loop)" = '80000008 0 NOTYPE LOCAL' ]
	[ "$(symbol a.dpu helper)" = '80000018 8 FUNC LOCAL' ]
	[ "$(symbol a.dpu .Lhidden)" = '' ]
	[ "$(symbol a.dpu first)" = '00000000 12 OBJECT LOCAL' ]
	[ "$(symbol a.dpu second)" = '00000010 4 OBJECT LOCAL' ]
	[ "$(symbol a.dpu buffer)" = '08000000 100 OBJECT LOCAL' ]
	[ "$(symbol a.dpu __sys_used_mram_end)" = '08000068 0 NOTYPE GLOBAL' ]
	[ "$(symbol a.dpu NR_TASKLETS)" = '00000010 0 NOTYPE GLOBAL' ]
}

@test "the line table follows included files, and gives a macro's caller" {
	printf '.macro twice\nnop\nnop\n.endm\nnop\n' >part.inc
	printf '.include "part.inc"\n.org 2\ntwice\n' >a.s
	dpu-as -o a.dpu a.s
	[ "$(rows a.dpu)" = \
		'part.inc:5@0x80000000 a.s:3@0x80000010 a.s:3@0x80000018 a.s:-@0x80000020 ' ]
}

@test "the line table follows .loc, and the preprocessor's line markers" {
	printf '.file 1 "." "k.c"\nnop\n.loc 1 20 3 prologue_end\nnop\n' >a.s
	printf '# 30 "b.S" 2\n\nstop\n' >b.s
	dpu-as -o a.dpu a.s b.s
	[ "$(rows a.dpu)" = 'a.s:0@0x80000000 k.c:20@0x80000008 b.S:31@0x80000010 b.S:-@0x80000018 ' ]
}

@test "files are looked for beside the source, then in each -I, then in the runtime" {
	mkdir source first second
	echo 'A = 1' >source/a.inc
	echo 'A = 2' >first/a.inc
	echo 'B = 30' >first/b.inc
	echo 'B = 40' >second/b.inc
	printf 'xyz' >second/bytes
	cat >source/a.s <<-'EOF'
		.include "a.inc"; .include "b.inc"; .include "runtime.inc"
		main: fault A + B + FLAG * 100
		.data; blob: .incbin "bytes"
	EOF
	dpu-as -I first -I second -D FLAG -o a.dpu source/a.s
	run -0 dpu-dis a.dpu
	[[ $output == *'fault 131 '* && $output == *'.byte 0x78, 0x79, 0x7a'* ]]
}

@test "the chip sets the limits" {
	echo '.rept 4000; nop; .endr' >a.s
	dpu-as -o a.dpu a.s
	run -1 dpu-as --chip v1B -o a.dpu a.s
	[[ $output == *'needs 4000 instructions, but the IRAM of v1B holds 3968' ]]
	echo '.include "runtime.inc"; main:' >a.s
	run -1 dpu-as --chip v1B -D NR_TASKLETS=17 -o a.dpu a.s
	[[ $output == *'1 to 16 on v1B' ]]
}

@test "an error names its place and leaves the old output alone" {
	echo precious >out
	run -1 dpu-as -o out bad.s
	[ "$output" = "bad.s:2: error: no form of 'add' takes (register, register)" ]
	[ "$(cat out)" = precious ]
}

@test "the output is never one of the sources" {
	echo '.include "good.s"' >a.s
	run -1 dpu-as -o good.s good.s
	[[ $output == *"'good.s' is one of the sources" ]]
	run -1 dpu-as -o ./good.s a.s
	[ "$(cat good.s)" = stop ]
}

@test "pipes work on both sides" {
	dpu-as -o /dev/stdout - <good.s | cat >a.dpu
	run -0 dpu-dis a.dpu
	[[ $output == *stop* ]]
}

@test "files that cannot be read or written are named" {
	run -1 dpu-as -o out absent.s
	[[ $output == *"cannot read 'absent.s': No such file"* ]]
	run -1 dpu-as -o out .
	[[ $output == *'Is a directory' ]]
	run -1 dpu-as -o absent/out good.s
	[[ $output == *'absent/out'*'No such file'* ]]
	echo '.include "absent.inc"' >a.s
	run -1 dpu-as -o out a.s
	[[ $output == "a.s:1: error: cannot find 'absent.inc'"* ]]
}

@test "binary, endless and self-including files are refused" {
	printf 'n\0o\0p\0' >a.s
	run -1 dpu-as -o out a.s
	[[ $output == *'not text in ASCII or UTF-8' ]]
	run -1 dpu-as -o out /dev/zero
	[[ $output == *'larger than 64 MiB' ]]
	echo '.include "a.s"' >a.s
	run -1 dpu-as -o out a.s
	[[ $output == *'nested more than 200 deep' ]]
}

@test "a bad command line is explained" {
	run -2 dpu-as good.s
	[[ $output == *'-o'* ]]
	run -2 dpu-as -o out
	[[ $output == *'a source file'* ]]
	run -2 dpu-as --chip v2 -o out good.s
	[[ $output == *"'v2'"*'v1A and v1B'* ]]
	run -2 dpu-as --frob
	run -1 dpu-as -D 'N=1+' -o out good.s
	[[ $output == '-D:1: error: expected an expression'* ]]
	run -0 dpu-as --help
	[[ $output == Usage:* ]]
}

@test "--debug-dir keeps the working directory out of the executable" {
	dpu-as -o here.dpu good.s
	grep -qF "$(pwd -P)" here.dpu
	dpu-as --debug-dir /elsewhere -o there.dpu good.s
	run -1 grep -qF "$(pwd -P)" there.dpu
	readelf --debug-dump=info there.dpu | grep -q 'DW_AT_comp_dir *: /elsewhere$'
}
