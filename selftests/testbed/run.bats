#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016,SC2154 # The guest expands its own scripts, and bats sets $stderr.
# qemu-testbed/run. A boot takes seconds, so each checks several things.

bats_require_minimum_version 1.5.0

setup_file() {
	top=$(realpath "$BATS_TEST_DIRNAME/../..")
	export top
	# A first download announces itself on stderr.
	"$top/qemu-testbed/kernel" 6.1 && "$top/qemu-testbed/kernel" 6.12
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

guest() {
	"$top/qemu-testbed/run" --timeout 300 "$@"
}

# refused TEXT ARGUMENT...
refused() {
	run -125 guest "${@:2}"
	[[ $output == *"$1"* ]]
}

@test "bad options are refused with their cause" {
	refused 'no command' --ranks 1
	refused "'25' is not a number from 0 to 24" --ranks 25 -- true
	refused "'two' is not a number" --ranks two -- true
	refused "'6.12', 'newest', 'debug'" --kernel 5.4 -- true
	refused "'missing' does not exist" --copy missing -- true
	refused "'missing' is not a file" --module missing -- true
	refused 'unrecognized arguments: --rank' --rank=1 -- true
	refused 'the guest has its own /proc' --module none --copy /proc/version -- true
	refused "has no module 'nothing'" --module none --guest-module nothing -- true
	refused '5.10 has no driver for --virtio-iommu' --kernel 5.10 --virtio-iommu -- true
	refused '--shell needs a terminal' --shell </dev/null
	truncate -s 2G huge
	refused 'limit of 1024 MiB' --module none --copy huge -- true
}

@test "arguments, both streams and the exit status pass exactly" {
	arguments=('' 'two  words' "it's" '$HOME `id` \n' $'line\nbreak' '*' $'\xff\xfe' -- --ranks)
	head -c 3000000 /dev/urandom >data
	status=0
	guest --module none --copy data -- \
		sh -c 'printf "%s\0" "$@" >/dev/stderr; sleep 999 & cat data; exit 7' sh \
		"${arguments[@]}" >out 2>err || status=$?
	[ "$status" = 7 ]
	cmp out data
	printf '%s\0' "${arguments[@]}" | cmp - err
}

@test "a copied program finds its libraries and its directory, as any user" {
	mkdir -m 700 'a, b' lib
	echo 'int answer(void) { return 42; }' | cc -shared -fPIC -xc -o lib/libanswer.so.1 -
	ln -s libanswer.so.1 lib/libanswer.so
	echo 'int answer(void); int main(void) { return answer(); }' |
		cc -xc -o 'a, b/program' - -Llib -lanswer -Wl,-rpath,"$PWD/lib"
	ln -s 'a, b' link
	run -0 --separate-stderr guest --module none --kernel ' 6.1' --chip V1B --copy link -- sh -c '
		pwd -P; su other -c "id -Gn; link/program"; echo $?; uname -r | cut -d . -f 1,2
		dpu-as --help >/dev/null; echo $?; no-such-program 2>/dev/null; echo $?'
	[ "$output" = "$(printf '%s\n' "$(pwd -P)" 'other dpu' 42 6.1 0 127)" ]
	[ -z "$stderr" ]
}

@test "a kernel warning fails a command that succeeded, and is shown" {
	mkdir module
	echo 'obj-m := warn.o' >module/Kbuild
	cat >module/warn.c <<-'END'
		#include <linux/module.h>
		static int code;
		module_param(code, int, 0);
		static int __init start(void) { WARN(1, "warned with %d\n", code); return 0; }
		module_init(start);
		MODULE_LICENSE("GPL");
	END
	MAKEFLAGS='' make -s -C "$("$top/qemu-testbed/kernel" 6.12)/build" M="$PWD/module" modules
	run -125 --separate-stderr guest --module module/warn.ko --module-args code=5 -- echo fine
	[ "$output" = fine ]
	[[ $stderr == *'kernel reported a problem'*'warned with 5'* ]]
}

@test "the kernel can patch code that another CPU is running" {
	run -0 guest --module none --ranks 0 -- sh -c '
		while :; do usleep 1; done &
		while :; do cat /proc/self/stat >/dev/null; done &
		for value in $(seq 300 | sed "s/.*/1 0/"); do
			echo $value >/proc/sys/kernel/sched_schedstats || exit
		done'
}

@test "a module that does not load fails the run" {
	echo junk >junk.ko
	refused 'the module did not load' --module junk.ko -- true
}

@test "a run that does not end is stopped, and leaves nothing behind" {
	mkdir scratch
	TMPDIR=$PWD/scratch run -124 guest --module none --timeout 1 -- sleep 999
	[[ $output == *'timed out after 1 s'* ]]
	[ -z "$(ls scratch)" ]
}

@test "--shell gives the terminal to bash, on which Ctrl-C ends only the command" {
	run -3 "$BATS_TEST_DIRNAME/type-in-shell" "$top/qemu-testbed/run" --shell --timeout 300 \
		--module none --ranks 0
	[[ $output == *'/dev/hvc0'*'interrupted with 130'* ]]
}

@test "--gdb stops in the module, and shows its variables" {
	guest --gdb --ranks 1 --module-args max_blocks=4321 -- \
		sh -c ': <>/dev/dpu_rank0 && echo opened' >out 2>err &
	until script=$(grep -os '/.*/gdbinit' err); do
		kill -0 $!
		sleep 0.2
	done
	run -0 gdb -batch -nx -x "$script" -ex 'break dpu_rank_open' -ex continue \
		-ex 'print dpu_params.max_blocks' -ex detach
	wait $! || { cat err && false; }
	[[ $output == *'Breakpoint 1'*'dpu_rank_open ('*'driver/rank/'*'= 4321'* ]]
	[ "$(<out)" = opened ]
}

@test "faults and hotplug are in effect when testbed-fault returns" {
	run -0 --separate-stderr guest --ranks 5 --iommu -- sh -c '
		device=/sys/bus/pci/devices/0000:05:00.0
		vendor() { xxd -p -l 2 $device/config; }
		testbed-fault 4 vanish && vendor
		testbed-fault 4 none && vendor
		testbed-fault 4 unplug && ls /dev/dpu_rank* | wc -l
		testbed-fault 4 plug && stat -c %G:%a /dev/dpu_rank* | uniq -c | xargs
		ls $device/iommu_group/devices
		testbed-fault 5 none || testbed-fault 0 melt || true'
	[ "${lines[*]}" = 'ffff 3412 4 5 dpu:660 0000:05:00.0' ]
	[[ $stderr == *"no rank '5'"*"no fault 'melt'"*dma-hang* ]]
}

@test "DIMMs are reserved memory on two nodes, in slots that firmware names" {
	run -0 --separate-stderr guest --device dimm --ranks 3 -- sh -c '
		grep ^2000000000 /proc/iomem; dmesg | grep -o "Node . PXM . .mem 0x2.*"
		cat /sys/devices/system/node/has_cpu /sys/class/dpu_rank/*/channel_id'
	[ "${lines[0]}" = '2000000000-25ffffffff : Reserved' ]
	[ "${lines[2]}" = 'Node 1 PXM 1 [mem 0x2200000000-0x23ffffffff]' ]
	[ "${lines[3]}" = 'Node 0 PXM 0 [mem 0x2400000000-0x25ffffffff]' ]
	[ "${lines[*]:4}" = '0-1 0 1 0' ]
}

@test "QEMU refuses bad properties with their cause" {
	qemu=("$BUILD/qemu-testbed/qemu-system-x86_64" -nodefaults -display none -machine q35
		-accel qtest -L /usr/share/qemu -L /usr/share/seabios)
	for pair in 'upmem-dimm,chip-id=2:chip-id must be' 'upmem-dimm,wiring=1:each byte of wiring' \
		'upmem-dimm,fault=melt:melt' 'upmem-dimm-slot,address=4096:multiple of 8 GiB'; do
		run -1 timeout 60 "${qemu[@]}" -device "${pair%:*}"
		[[ $output == *"${pair#*:}"* ]]
	done
	slot=(-device 'upmem-dimm-slot,address=0x200000000')
	run -1 timeout 60 "${qemu[@]}" -m 7G "${slot[@]}"
	[[ $output == *"at address 0x200000000 overlap"*ram* ]]
	run -1 timeout 60 "${qemu[@]}" "${slot[@]}" "${slot[@]}"
	[[ $output == *"at address 0x200000000 overlap"*upmem* ]]
}
