#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# What dpu-bench runs, checks and prints, on the simulator. No test looks at a speed.
# shellcheck disable=SC2154 # bats sets $stderr

load common

sabotaged() {
	SABOTAGE=$1 LD_PRELOAD=$BUILD/selftests/bench-saboteur.so dpu-bench "${@:3}" - 1K <<<"$2"
}

need_avx2() {
	grep -qw avx2 /proc/cpuinfo || skip 'the baselines need AVX2'
}

@test "with no arguments it prints its usage and the topology" {
	run -0 dpu-bench
	[[ $output == Usage:*--num-iterations*'Topology (simulator)'*H0:*'M0 to M39'* ]]
}

@test "each preset runs the tests that it is named for" {
	[ "$(columns 5 sizes 72)" = 'H0->perf->M0;M0->perf->H0;' ]
	[ "$(columns 5 modes 72)" = 'H0->perf->M0;H0->flat->M0;M0->perf->H0;M0->flat->H0;' ]
	[ "$(columns 5 broadcast 72)" = 'H0->perf->M0 broadcast;H0->perf->M0;' ]
	[ "$(columns 7 ranks 72)" = '64;64;128;128;256;256;' ]
	[[ $(columns 5 threads 72) == *'M0 threads=2;'*'H0 threads=8;' ]]
	[[ $(columns 5 engines 72) == 'H0->perf->M0 simd=none;'* ]]
	[[ $(columns 5 sg 1000) == *'M0 sg;'*'M0 interleaved;'*'H0 sg;'*'H0 interleaved;'* ]]
}

@test "the baselines move the right bytes, across the end of a run" {
	need_avx2
	[[ $(columns 5,6 baselines 8200) == *'linewise->M0,RAM;'*'stream->M0,RAM;'*'registers->H0'* ]]
	grep -q 'M0->floor->H0,RAM' results.csv
	dpu-bench - 8 <<<'M0 floor H0'
}

@test "the latency preset gives percentiles, of a hundred samples an iteration" {
	run -0 dpu-bench --num-iterations=1 latency
	[[ $output == *'us median'*'us p99'*'us max | W0->perf->H0 (simulator)'* ]]
	columns 1 --num-iterations=1 --show-iterations - 8 <<<'latency (H0->perf->M0)'
	sorted=$(awk -F, '$3 == 1 && $4 != "all" { print $11 }' results.csv | sort -g)
	[ "$(wc -l <<<"$sorted")" -eq 100 ]
	[ "$(sed -n 2p results.csv | cut -d, -f12,13)" = "$(tail -n 2 <<<"$sorted" | paste -sd,)" ]
}

@test "the simulator preset counts the instructions of both examples, on both chips" {
	for chip in 0x2 0x42; do
		UPMEM_PROFILE+=,chipId=$chip columns 1 simulator 16K
		# The checksum takes 10 instructions for 4 bytes, and the addition 7 for 8.
		awk -F, '$5 ~ /checksum/ { low = 10 / 4 } $5 ~ /add/ { low = 7 / 8 }
			NR > 1 && ($14 < low * $9 || $14 > 1.2 * low * $9) { exit 1 }
			$3 == "total" && !($15 > 0) { exit 1 } END { if (NR < 5) exit 1 }' results.csv
	done
}

@test "transfers run at once, on one rank or several, and each gets a row" {
	run -0 dpu-bench - 4K <<<'4 2 (H0->perf->M0) (M0->perf->H0 sg) (H0->perf->W0) (W1->flat->H0)'
	[[ $output == 'NUM_ITERATIONS    = 2 '*'262144 bytes | M0->perf->H0 sg threads=2 (simulator)'* ]]
	[[ $output == *'Transfer 4 '*'Wall clock '*' 1048576 bytes'* ]]
}

@test "CSV is all that is on standard output, and its figures agree" {
	TB_VERBOSE=1 OUTPUT_TO_CSV=1 SHOW_ITERATIONS=1 dpu-bench broadcast 64K >out.csv 2>log
	[ "$(head -n 1 out.csv)" = "test,turn,transfer,iteration,route,device,dpus,bytes_per_dpu,bytes,\
gb_per_s,median_ms,p99_ms,max_ms,instructions,cycles_per_instruction,median_host_cycles" ]
	[ "$(wc -l <out.csv)" -eq 13 ]
	awk -F, 'NF != 16 || NR > 1 && ($9 != 4194304 || ($10 * $11 * 1e6 / $9 - 1) ^ 2 > 1e-6) {
		exit 1 }' out.csv
	grep -q simMemory=window log
}

@test "size 0 sweeps, until a memory is full" {
	[ "$(columns 8 - 0 <<<'(H0->flat->W0)')" = '64;128;256;512;1024;2048;4096;8192;16384;32768;' ]
	[[ $(columns 8 --sampling-factor=4 - 0 <<<'(H0->flat->W0) (W0->flat->H0 bytes=32600)') == \
		'64;32600;80;32600;96;32600;112;32600;128;32600;160;32600;' ]]
}

@test "the settings and the rules can be left out" {
	run -0 dpu-bench --hide-env --show-borders=0 sizes 8
	[[ $output != *NUM_ITERATIONS* && $output != *'|'* && $output != *---* ]]
}

@test "every way of filling, placing and checking passes" {
	export ALWAYS_VALIDATE=1 VALIDATE_SOURCE=1
	dpu-bench --validate-direct --fill-compress=20,20,20,20,20 sizes 65544
	dpu-bench --fill-pattern=c0ffee --byte-offset=4 --block-bytes=37 sg 1000
	dpu-bench --num-subiterations=3 --num-warmups=0 --block-bytes=1 sg 8
	dpu-bench --num-iterations=-1 - 8 <<<'(H0->perf->M0)'
}

@test "a wrong byte is reported with its DPU, its offset and both values" {
	run -1 sabotaged write '(H0->perf->M0)' --fill-pattern=0a0b0c
	[[ $output == *'mismatch in H0->perf->M0: DPU 5, offset 17: the byte is 0x0d, expected 0x0c' ]]
	run -1 sabotaged read '(M0->perf->H0)' --fill-pattern=40
	[[ $output == *'mismatch in M0->perf->H0: DPU 5, offset 17: the byte is 0x41, expected 0x40' ]]
	[[ $output != *GB/s* ]]
}

@test "FILL_COMPRESS zeroes the upper half of each element" {
	# Byte 17 is in the upper half of 2 bytes, and in the lower half of 4.
	run -1 sabotaged write '(H0->perf->M0)' --fill-compress=0,100,0,0,0
	[[ $output == *'expected 0x00' ]]
	run -1 sabotaged write '(H0->perf->M0)' --fill-compress=0,0,100,0,0
	[[ $output == *expected* && $output != *'expected 0x00' ]]
}

@test "what a warm-up wrote does not pass for the timed loop's work" {
	run -1 sabotaged lazy '(H0->perf->M0)'
	[[ $output == *'DPU 0, offset 0: the byte'* ]]
}

@test "VALIDATE_DIRECT finds two mistakes that cancel out" {
	for test in '(H0->perf->M0)' '(M0->perf->H0)'; do
		run -0 sabotaged both "$test"
		run -1 sabotaged both "$test" --validate-direct
		[[ $output == *"DPU 5, offset 0: the DPU's checksum"* ]]
	done
}

@test "ALWAYS_VALIDATE finds a mistake that a later iteration would repair" {
	run -0 sabotaged once '(H0->perf->M0)'
	run -1 sabotaged once '(H0->perf->M0)' --always-validate
}

@test "VALIDATE_SOURCE finds a bad source before anything is timed" {
	run -1 sabotaged write '(M0->perf->H0)' --validate-source --use-interactive
	[[ $output == *mismatch* && $output != *'press Enter'* ]]
}

@test "USE_INTERACTIVE reads a line before the timed loop and one after it" {
	echo '(H0->perf->M0)' >tests
	printf '\n\nleft\n' >answers
	{
		dpu-bench --use-interactive tests 8 2>log
		[ "$(cat)" = left ]
	} <answers
	[ "$(grep -c 'press Enter' log)" -eq 2 ]
}

@test "with no end to the repeats, an interrupt gives checked results" {
	mkfifo log
	dpu-bench --num-subiterations=0 --use-interactive sizes 8 >out 2>log </dev/null 3>&- &
	{
		read -r
		kill -INT $!
		wait $!
	} <log
	[ "$(grep -c '^Transfer' out)" -eq 1 ]
}

@test "TB_PAUSE stops the process, and gives its id" {
	dpu-bench --tb-pause sizes 8 >out 2>log 3>&- &
	until [ "$(cut -d' ' -f3 /proc/$!/stat)" = T ]; do sleep 0.05; done
	kill -CONT $!
	wait $!
	grep -q "process $! " log
}

@test "the dumped file runs the same tests, and a failed run leaves it alone" {
	first=$(columns 1-3,5-9 --tb-dump-cfg-file=dump - 1K <<-EOF
		2 4 (H0->perf->M0 sg) (W*->flat->H0 ranks=2 bytes=8) vs (M1->perf->H0 simd=none)
		latency (H0->flat->M0 broadcast)
	EOF
	)
	[ "$(columns 1-3,5-9 dump)" = "$first" ]
	cp dump before
	run -1 sabotaged write '(H0->perf->M0)' --tb-dump-cfg-file=dump
	cmp dump before
}

@test "a closed pipe ends the run, even where SIGPIPE was being ignored" {
	# shellcheck disable=SC2016 # for the inner shell
	run timeout 60 bash -c 'trap "" PIPE; dpu-bench --num-iterations=-1 sizes | true
		exit "${PIPESTATUS[0]}"'
	[ "$status" -eq 141 ]
}

@test "the plot has a curve for each route, and is well-formed" {
	run -0 env PYTHONPATH="$BATS_TEST_DIRNAME/../../tools/dpu-bench/figures" python3 -B - <<-EOF
		import xml.dom.minidom, plot
		curve = [(64, 1.0), (1024, 3.5)]
		svg = plot.draw({"H0->perf->M0": curve, "M0->linewise->H0": curve})
		for line in xml.dom.minidom.parseString(svg).getElementsByTagName("polyline"):
		    print(line.getAttribute("stroke"), line.getAttribute("points"))
	EOF
	[[ $output == *'#0072b2 56.0,251.0 416.0,88.5'*'#d55e00 472.0,251.0 832.0,88.5'* ]]
}
