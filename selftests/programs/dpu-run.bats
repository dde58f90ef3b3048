#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# dpu-run on the simulator.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BUILD/bin:$PATH
	programs=$BUILD/selftests/programs/dpu
	data=$programs/data.v1A.dpu
	work=$programs/work.v1A.dpu
	bugs=$programs/bugs.v1A.dpu
	returns=$programs/returns.v1A.dpu
	export UPMEM_PROFILE_BASE=backend=simulator
	unset UPMEM_PROFILE UPMEM_VERBOSE
	cd "$BATS_TEST_TMPDIR" || return
}

# refuses STATUS TEXT ARGUMENT...
refuses() {
	run "-$1" dpu-run "${@:3}"
	[[ $output == *"$2"* ]]
}

# finds BUG STATUS PATTERN
finds() {
	for chip in v1A v1B; do
		run "-$2" dpu-run --check --dpus 8 --timeout 60 --set "bug=$1" "$programs/bugs.$chip.dpu"
		[[ $output =~ simCheck:\ DPU\ [0-9.]+,\ tasklet\ $3 ]]
		[[ $output == *bugs.s:* ]]
		[ "$(grep -c simCheck <<<"$output")" = 1 ]
	done
}

@test "one DPU's log is all that goes to standard output" {
	run -0 --separate-stderr dpu-run "$data"
	[ "$output" = "the sum is 10" ]
}

@test "what main returned is shown for each tasklet, and does not change the exit status" {
	run -0 dpu-run --dpus 3 "$returns"
	[ "$output" = "dpu-run: main returned 42" ]
	run -0 dpu-run --set values=-1,0,0,7 "$programs/returns.v1B.dpu"
	[ "$output" = "dpu-run: main returned -1 in tasklet 0, 0 in tasklets 1-2, 7 in tasklet 3" ]
	run -0 dpu-run --set bug=6 "$bugs"
	[ "$output" = "dpu-run: main returned 6 in tasklet 1" ]
	run -0 dpu-run --quiet "$returns"
	[ -z "$output" ]
	run -3 dpu-run --set bug=1 "$bugs"
	[[ $output != *"main returned"* ]]
}

@test "a main that stops its tasklet has returned nothing" {
	printf '.include "runtime.inc"\n.text; .globl main; main: stop\n' >stops.s
	dpu-as -I "$BATS_TEST_DIRNAME/../../examples/include" -o stops stops.s
	run -0 dpu-run stops
	[ "$output" = "dpu-run: main did not return" ]
}

@test "--set and --get reach variables that a host cannot see" {
	run -0 dpu-run -q --set hidden=100 --get hidden "$returns"
	[ "$output" = "hidden = 106 (0x6a)" ]
	refuses 1 'no symbol "NR_TASKLETS"' --get NR_TASKLETS "$returns"
}

@test "of several variables with one name, the global one is meant" {
	echo '.data; twice: .long 1; name: .long 2; .text; stop' >a.s
	echo '.data; twice: .long 3; .globl name; name: .long 4' >b.s
	dpu-as -o both a.s b.s
	run -0 dpu-run --get name both
	[ "$output" = "name = 4 (0x4)" ]
	refuses 1 '2 local symbols "twice"' --get twice both
}

@test "a program in C has its variables, functions and lines within reach" {
	cat >kernel.c <<-EOF
		int total;
		int add(int term)
		{
			static int calls, same;
			calls++, same += term;
			return total += term;
		}
		int main(void)
		{
			static int same = 100;
			for (int i = 1; i <= 3; i++)
				same += add(i);
			return same;
		}
	EOF
	dpu-upmem-dpurte-clang -O0 -o kernel kernel.c
	run -0 dpu-run --get total --get calls --get add.same kernel
	[[ $output == 'total = 6 '*' = 3 '*'add.same = 6 '*'main returned 110' ]]
	refuses 1 'write FUNCTION.same' --get same kernel
	run -0 dpu-run --break add --break kernel.c:12 kernel
	[ "$(grep -c '^break: .* at add+0' <<<"$output")" = 3 ]
	[ "$(grep -c 'kernel.c:12: same += add(i);' <<<"$output")" = 3 ]
}

@test "--break shows the place and the registers at each call, and goes on" {
	run -0 dpu-run -q --break add_up --get hidden "$returns"
	[ "$(grep -c '^break: DPU 0.0.0, tasklet 0 at add_up+0$' <<<"$output")" = 3 ]
	[[ ${lines[1]} == "    "*source/dma.c:10 ]]
	[ "$(grep -oP 'r1  0*\K\d' <<<"$output" | xargs)" = "3 2 1" ]
	[ "${lines[-1]}" = "hidden = 6 (0x6)" ]
}

@test "--break takes a line, an offset, and several places on several DPUs" {
	line=$(grep -n 'id4, values' "$BATS_TEST_DIRNAME/dpu/returns.s" | cut -d: -f1)
	for place in "returns.s:$line" " dpu/returns.s : $line " main+5 \
		"$BATS_TEST_DIRNAME/../programs/dpu/returns.s:$line"; do
		run -0 dpu-run -q --break "$place" "$returns"
		[ "$(grep -oP 'tasklet \K\d(?= at main\+5$)' <<<"$output" | sort | xargs)" = "0 1 2 3" ]
		[[ ${lines[1]} == *"returns.s:$line: 2: lw r0, id4, values" ]]
	done
	run -0 dpu-run -q --dpus 2 -b main -b add_up "$returns"
	[ "$(grep -c ^break: <<<"$output")" = $((2 * (4 + 3))) ]
}

@test "--break counts a line once for each time that it is entered" {
	# In turn: a line in two pieces, a file whose name ends another's, and a loop's body.
	for expected in dma.c:10=3 a.c:10=3 dma.c:20=6; do
		run -0 dpu-run -q --break "${expected%=*}" "$returns"
		[ "$(grep -c ^break: <<<"$output")" = "${expected#*=}" ]
	done
	run -0 dpu-run -q --break a.c:10 "$returns"
	[[ ${lines[0]} == *"at add_up+1" ]]
}

@test "--break refuses a place with no code, before the run" {
	refuses 1 "no function 'values'" --break values "$returns"
	refuses 1 "no function ''" --break '' "$returns"
	refuses 1 "past the end of IRAM" --break main+4095 "$returns"
	refuses 1 "no code comes from a file 'ma.c'" --break ma.c:10 "$returns"
	refuses 1 "the next line that has some is 20" --break dma.c:11 "$returns"
	refuses 1 "no code at line 22 or after it" --break dma.c:22 "$returns"
	for place in dma.c: dma.c:0 dma.c:ten main+ main+-1; do
		refuses 2 "--break needs a whole number" --break "$place" "$returns"
	done
}

@test "a closed pipe ends a run that would never end" {
	for option in --trace --break=runaway; do
		run -141 timeout 60 bash -o pipefail -c \
			"trap '' PIPE; dpu-run $option --set bug=2 '$bugs' | head -1 >/dev/null"
	done
}

@test "--get appends to standard output, after the log" {
	echo precious >log
	dpu-run --set words=0x0a6b6f,0,0,0 --get sum:3=/dev/stdout "$data" >>log
	printf 'precious\nthe sum is 682863\nok\n' | cmp - log
}

@test "several DPUs' logs have headings" {
	run -0 dpu-run --dpus 70 "$data"
	[ "$(grep -c '^=== DPU#0x[0-9a-f]* ===$' <<<"$output")" = 70 ]
	[ "$(grep -c '^the sum is 10$' <<<"$output")" = 70 ]
	run -0 dpu-run -q --dpus ALL --profile simRanks=2 "$data"
	[ "${#lines[@]}" = 256 ]
}

@test "a program that never prints runs in silence" {
	run -0 dpu-run "$work"
	[ -z "$output" ]
}

@test "the chip follows the executable, unless a profile names one" {
	run -0 dpu-run "$programs/data.v1B.dpu"
	refuses 1 "built for v1B, but rank 0 is v1A" --profile chipId=0x2 "$programs/data.v1B.dpu"
	UPMEM_PROFILE_BASE+=,chipId=0x2 refuses 1 "built for v1B" "$programs/data.v1B.dpu"
}

@test "--set and --get move numbers of each size, and spare the neighbours" {
	run -0 dpu-run -q --set byte=-1 --set ' half = 0XBEEF ' --set wide=0x123456789a \
		--set words='10, 020,-5,' --get byte --get other --get half --get wide --get sum \
		--get words "$data"
	diff - <(echo "$output") <<-EOF
		the sum is 29
		byte = 255 (0xff, -1)
		other = 2 (0x2)
		half = 48879 (0xbeef, -16657)
		wide = 78187493530 (0x123456789a)
		sum = 29 (0x1d)
		words =
		       0: 0000000a 00000014 fffffffb 00000004
	EOF
}

@test "--set stores a real number as a float or a double" {
	run -0 dpu-run -q --set words=1.5 --set wide=1.5 --get words:4 --get wide "$data"
	[[ $output == *"(0x3fc00000)"*"(0x3ff8000000000000)" ]]
}

@test "files go to every DPU, and come back end to end" {
	printf 'thirteen byte' >in
	run -0 dpu-run --dpus 2 --set block=@in --get block:13=out \
		--set DPU_MRAM_HEAP_POINTER_NAME=@in --get __sys_used_mram_end:13=heap "$data"
	cat in in | cmp - out
	cmp out heap
}

@test "with several DPUs, each value names its DPU" {
	run -0 dpu-run --dpus 2 --get sum "$data"
	[ "$(grep -c '^DPU 0\.[0-7]\.[0-7]: sum = 10 ' <<<"$output")" = 2 ]
}

@test "a failed run leaves an output file alone" {
	echo precious >out
	run -3 dpu-run --set bug=1 --get bug=out "$bugs"
	[ "$(cat out*)" = precious ]
}

@test "--stats counts exactly" {
	run -0 dpu-run --stats --dpus 2 "$work"
	[[ $output == *"instructions: 418"* ]]
	[[ $output == *"MRAM reads:   4 (48 bytes)"*"MRAM writes:  2 (64 bytes)"* ]]
	[[ $output =~ 96.7%\ +404\ +hot.*3.3%\ +14\ +main ]]
	# One tasklet issues every 11 cycles, and waits for its three transfers.
	[[ $output =~ cycles:\ +([0-9]+) ]]
	((BASH_REMATCH[1] > 209 * 11 && BASH_REMATCH[1] < 209 * 11 + 400))
}

@test "--trace shows each instruction, with its place and operands" {
	run -0 dpu-run --trace "$work"
	[ "${#lines[@]}" = 209 ]
	[[ ${lines[8]} =~ ^t0\ +9\ hot\+2\ +add\ r2,\ r2,\ -1,\ nz,.*r2=0x64$ ]]
}

@test "a fault shows the log, the cause, the source, the code and the registers" {
	run -3 dpu-run --set bug=1 "$bugs"
	[ "${lines[0]}" = before ]
	[[ ${lines[1]} == *"DPU 0.0.0, tasklet 1: division by zero (fault 2) at divide+1 (bugs.s:"*"), called from main+"* ]]
	[[ ${lines[2]} =~ bugs.s:[0-9]+:\ fault\ 2\ //\ the\ divisor\ is\ zero$ ]]
	[[ ${lines[3]} == *"// the faulty call" ]]
	[[ $output =~ =\>\ +[0-9]+\ divide\+1\ +fault\ 2 ]]
	[[ $output == *"r5  00abcdef"* ]]
}

@test "faults beyond the first few are counted" {
	run -3 dpu-run --dpus 64 --set bug=1 "$bugs"
	[ "$(grep -c 'division by zero' <<<"$output")" = 4 ]
	[[ $output == *"and 60 more in fault" ]]
}

@test "examining a fault adds nothing to the statistics" {
	run -3 dpu-run --set bug=1 --trace --stats "$bugs"
	[[ $output == *"instructions: $(grep -c '^t[0-9]' <<<"$output")"$'\n'* ]]
}

@test "--timeout ends a runaway, shows every tasklet, and keeps the log" {
	run -124 dpu-run --set bug=2 --timeout 1.5s "$bugs"
	[ "${lines[0]}" = before ]
	[[ $output =~ tasklet\ 0\ +ended\ +[0-9]+\ __bootstrap\+ ]]
	[[ $output =~ tasklet\ 1\ +running\ +[0-9]+\ runaway\+0.*for\ ever.*tasklet\ 2\ +ended ]]
}

@test "a signal ends a runaway in the same way" {
	mkfifo trace
	dpu-run --set bug=2 --trace "$bugs" >trace 2>report &
	exec 5<trace
	grep -qm1 runaway+0 <&5
	kill -TERM $!
	cat <&5 >/dev/null
	wait $! || status=$?
	[ "$status" = 143 ]
	grep -q 'tasklet 1 *running .* runaway+0' report
}

@test "--check finds a stack overflow" {
	finds 3 4 '1: stack overflow, by 8 bytes, at overflow\+0'
}

@test "--check finds a rounded DMA address" {
	finds 4 4 '1: DMA rounds the MRAM address 0x[0-9a-f]*[4c] down to 0x[0-9a-f]*[08] at misalign\+2'
}

@test "--check finds a read of MRAM that nobody wrote" {
	finds 5 4 '1: read of MRAM that nobody wrote, .* at read_unwritten\+2'
	run -0 dpu-run --check --set bug=5 --set unwritten=1 "$bugs"
}

@test "--check finds tasklets asleep on a barrier" {
	finds 6 4 '[02]: the launch ended with 2 tasklets asleep at skip_barrier\+'
}

@test "--check ends a deadlock" {
	finds 7 3 '1: deadlock: spinning for ever on lock [0-9]+ at lock_twice\+1'
}

@test "--check shows both places of a data race" {
	finds 8 4 '1: data race: reads WRAM address 0x[0-9a-f]+ at race\+4 \(bugs.s:[0-9]+\), which tasklet 0 wrote at race\+2 \(bugs.s:[0-9]+\)'
	[[ ${lines[1]} == *"// the unguarded load" && ${lines[2]} == *"// the unguarded store" ]]
}

@test "simCheck in the environment works as --check does, and is off by default" {
	run -0 dpu-run --set bug=3 "$bugs"
	UPMEM_PROFILE=simCheck=true refuses 4 "stack overflow" --set bug=3 "$bugs"
}

@test "correct programs draw no finding" {
	for program in "$BUILD"/examples/*/*.dpu "$programs"/*.dpu; do
		run -0 dpu-run --check "$program"
		[[ $output != *simCheck* ]]
	done
}

@test "bad arguments are named" {
	refuses 2 "exactly one DPU executable"
	refuses 2 "exactly one DPU executable" "$data" "$data"
	refuses 2 "see dpu-run --help" --fast "$data"
	for count in 0 -1 1.5 many '' 99999999999; do
		refuses 2 "--dpus needs a whole number above 0, not '$count'" --dpus "$count" "$data"
	done
	for seconds in 0 -1 nan soon 5m; do
		refuses 2 "--timeout needs a number of seconds" --timeout "$seconds" "$data"
	done
	for move in sum sum= =1; do
		refuses 2 "--set needs VARIABLE=VALUE" --set "$move" "$data"
	done
	for value in 256 -129 ten 1.5 --1 %n; do
		refuses 2 "byte needs a number that fits in 8 bits, not '$value'" --set "byte=$value" "$data"
	done
	refuses 2 "too many values for the 16 bytes of words" --set words=1,2,3,4,5 "$data"
	refuses 2 "--get needs VARIABLE" --get sum= "$data"
	refuses 2 "give --profile once" -p simRanks=1 -p simCheck=true "$data"
}

@test "what cannot be done is refused before the run" {
	head -c 65 /dev/zero >large
	head -c 100 "$data" >truncated
	refuses 1 "cannot find the executable missing" missing
	refuses 1 "another processor" "$BUILD/bin/dpu-run"
	refuses 1 "cut short" truncated
	refuses 1 'no symbol "total"' --get total "$data"
	refuses 1 "sum has only 4 bytes" --get sum:8 "$data"
	refuses 1 "larger than the 64 bytes of block" --set block=@large "$data"
	refuses 1 "cannot read 'missing'" --set block=@missing "$data"
	refuses 1 regionMode --profile regionMode=fast "$data"
	refuses 1 allocation --dpus 65 --profile simRanks=1 "$data"
	refuses 1 "cannot write 'no/such/file'" --get sum=no/such/file "$data"
	[[ $output != *"the sum"* ]]
}

@test "a full disk is an error" {
	run -1 dpu-run --get sum=/dev/full "$data"
	run -1 sh -c "dpu-run '$data' >/dev/full"
}

@test "--help and the manual page name the same options" {
	run -0 dpu-run --help
	diff <(grep -oP -- '--[a-z]+' <<<"$output" | sort -u) \
		<(sed 's/\\-/-/g' "$BATS_TEST_DIRNAME/../../tools/dpu-run/dpu-run.1" |
			grep -oP -- '--[a-z]+' | sort -u)
}
