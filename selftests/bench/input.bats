#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# What dpu-bench accepts and refuses, as arguments, settings and files.
# shellcheck disable=SC2154 # bats sets $stderr

load common

# refused MESSAGE COMMAND...: a usage error that says MESSAGE, before anything has run.
refused() {
	run -2 --separate-stderr "${@:2}"
	[[ -z $output && $stderr == *"$1"* ]]
}

# The line is the third of its file, after a good one.
refused_line() {
	printf '(H0->perf->M0)\r\n\r\n%s\n' "$2" >tests
	refused "tests:3: $1" dpu-bench tests 64
}

@test "a file means the same however it is typed or saved" {
	expected='H0->perf->M0 threads=2,2048;M1->flat->H0 threads=2,64;W0->perf->H0,64;'
	for text in \
		'2 2 (H0->perf->M0 bytes=2K) (M1->flat->H0)\n(W0->perf->H0)\n' \
		'\xef\xbb\xbf# caf\xc3\xa9\r\n\r\n2 2(h0->PERF->m0 BYTES=2kib)(m1->Flat->h0)\r\n(w0->perf->h0)' \
		'2 2 H0 perf M0 bytes=2K M1 flat H0\n1 1 W0->perf->H0\n' \
		'-2 (H0 perf M0 2 2K) M1->flat->H0 2 0\n-1 w0 perf h0 1 64\n' \
		'# old\r\t2\t2 ( H0 -> perf -> M0  bytes = 2048 ) (M1->flat->H0) # two\r1 1 (W0->perf->H0)\r'; do
		printf '%b' "$text" >tests
		[ "$(columns 5,8 tests 64)" = "$expected" ]
	done
}

@test "a file that release 0.1.0 wrote means the same" {
	stored=$BATS_TEST_DIRNAME/release-0.1.cfg
	TB_DUMP_CFG_FILE=again dpu-bench "$stored" 8 >/dev/null
	diff <(grep -v '^#' "$stored") again
}

@test "lines that start with ## are shown in their place, as text" {
	printf '%s\r\n' '## 100%s %n' '# not this' 'H0 flat M0 ## nor this' '  ##then' >tests
	run -0 dpu-bench --hide-env --show-borders=0 tests 8
	[ "${lines[0]}" = '## 100%s %n' ]
	[[ ${lines[1]} == 'Test 1: '* ]]
	[ "${lines[-1]}" = '##then' ]
	[[ $output != *this* ]]
	run -0 dpu-bench --output-to-csv tests 8
	[[ $output != *'#'* ]]
	refused 'there is no test in it' dpu-bench - <<<'## only a title'
}

@test "a mistake in a file is named, with its line" {
	refused_line "expected a transfer, such as (H0->perf->M0), but found 'Host" 'Host->perf->M0'
	refused_line 'expected a place' '(G0->perf->M0)'
	refused_line 'expected an executor (perf, hybrid, safe, flat,' '(H0->fast->M0)'
	refused_line "expected ')' or an option" '(H0->perf->M0'
	refused_line 'expected an executor' '(H0→perf→M0)'
	[[ $stderr == *'but found the byte 0xe2'* ]]
	refused_line "expected a transfer, 'vs' or the end" 'H0 perf M0)'
	refused_line 'expected the number of threads' '-1 (H0 perf M0)'
	refused_line "expected a transfer, 'vs' or the end" '(H0->perf->M0) and more'
	refused_line 'expected a multiple of 8 up to 64M' '(H0->perf->M0 bytes=12)'
	refused_line 'the number of transfers is given as 2, but 1 follow' '2 1 (H0->perf->M0)'
	refused_line 'the number of threads is 0, but must be from 1' '1 0 (H0->perf->M0)'
	refused_line "the rank's number is 9999999999," '(H0->perf->M9999999999)'
	refused_line "expected the rank's number" '(H0->perf->M99999999999999999999)'
	refused_line 'sg cannot follow broadcast' '(H0->perf->M0 broadcast sg)'
	refused_line 'a test has at most 256 transfers' "$(printf '(H0->perf->M0)%.0s' {0..256})"
}

@test "a test that cannot run is refused before any other runs" {
	refused_line 'there is no rank 40' '(H0->perf->M40)'
	refused_line 'there is no NUMA node 63' '(H63->perf->M0)'
	refused_line 'safe: this region mode needs the driver' '(H0->safe->M0)'
	refused_line 'perf: one end must be host memory' '(M0->perf->M1)'
	refused_line 'perf: one end must be host memory' '(H0->perf->H0)'
	refused_line 'perf: a broadcast comes from host memory' '(M0->perf->H0 broadcast)'
	refused_line 'perf: scatter-gather reaches MRAM only' '(H0->perf->W0 sg)'
	refused_line 'perf: a rank is copied by at most 8 threads' '1 9 (H0->perf->M0)'
	refused_line 'stream: it does not move data between' '(M0->stream->H0)'
	refused_line 'add: both ends must be one rank' '(M0->add->M1)'
	refused_line 'ranks= goes with M*' '(H0->perf->M0 ranks=2)'
	refused_line 'the transfers of rank 0 differ' '(H0->perf->M0) vs (H0->flat->M0)'
	refused_line 'a program needs rank 0 to itself' '(M0->add->M0) (H0->perf->M0)'
	refused_line 'transfer 2 ends at byte 32832 of each DPU, which has room for 32768' \
		'(H0->perf->W0 bytes=32K) (W0->perf->H0)'
}

@test "a file that holds no tests says why" {
	refused 'neither a preset (see --help) nor a file' dpu-bench size
	refused 'Is a directory' dpu-bench .
	refused 'there is no test in it' dpu-bench - <<<'# nothing'
	refused 'at most 1048576 bytes' dpu-bench /dev/zero
	iconv -t UTF-16 <<<'(H0->perf->M0)' >wide
	refused 'save it as UTF-8' dpu-bench wide
}

@test "BYTES takes units, and is otherwise a multiple of 8 that fits in MRAM" {
	for size in 2048 0x800 2K 2k ' 2 KiB ' 2KB; do
		[ "$(columns 8 - "$size" <<<'(H0->flat->M0)')" = '2048;' ]
	done
	for size in 12 1G 65M 1.5K 8Q '' K 0x 18446744073709551624; do
		refused "BYTES is '$size', but must be a multiple of 8 up to 64M" dpu-bench sizes "$size"
	done
	refused "'extra' is one argument too many" dpu-bench sizes 8 extra
	refused '--help lists the flags' dpu-bench --fast sizes 8
}

@test "a bad setting is refused with its name and its range" {
	while read -r name value range; do
		refused "$name is '$value', but must be $range" env "$name=$value" dpu-bench sizes 8
	done <<-EOF
		NUM_ITERATIONS ten a whole number from -3600 to 100000
		NUM_SUBITERATIONS -1 a whole number from 0 to
		NUM_WARMUPS 1.5 a whole number from 0 to
		SAMPLING_FACTOR 0 a whole number from 1 to 64
		OUTPUT_TO_CSV 2 0 or 1
		BYTE_OFFSET 6 a multiple of 4
		BLOCK_BYTES 0 from 1 to
		FILL_PATTERN abc an even number of hex digits
		FILL_COMPRESS 50,50 five percentages that add up to 100
		FILL_COMPRESS 20,20,20,20,21 five percentages that add up to 100
	EOF
	refused 'NUM_ITERATIONS is 0' dpu-bench --num-iterations=0 sizes 8
	refused 'cannot both be set' dpu-bench --fill-pattern=00 --fill-compress=100,0,0,0,0 sizes 8
	refused missing/dump dpu-bench --tb-dump-cfg-file=missing/dump sizes 8
}

@test "a flag overrides its variable, and spaces and case do not matter" {
	[ "$(NUM_ITERATIONS=bad SHOW_ITERATIONS=' Yes ' BYTE_OFFSET='' \
		columns 4 - 8 --num-iterations ' 3' <<<'(H0->flat->M0)')" = 'all;1;2;3;' ]
}

@test "a profile in the environment cannot change a test behind its label" {
	UPMEM_PROFILE+=,nrThreadPerPool=4 refused 'UPMEM_PROFILE sets nrThreadPerPool=4' \
		dpu-bench --hide-env sizes 8
	UPMEM_PROFILE+=,nrThreadPerPool=1,simMemory=window dpu-bench sizes 8
}

@test "a test too large for the machine is refused at once" {
	run -1 dpu-bench --block-bytes=1 - 64M <<<'(H0->perf->M* ranks=40 sg)'
	[[ $output == *'the test needs '*' MiB of memory'* ]]
}
