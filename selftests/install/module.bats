#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# Installing the module on a server, by hand and through DKMS. The server is a guest with udev.

bats_require_minimum_version 1.5.0

top=$(realpath "$BATS_TEST_DIRNAME/../..")
work=$BATS_FILE_TMPDIR

# staged TARGET
staged() {
	make -s -C "$top" "$1" KDIR="$("$top/qemu-testbed/kernel" 6.12)/build" \
		MODULE_BUILD="$work/module" DESTDIR="$work/a stage"
}

setup_file() {
	local path copies=()

	staged install-module
	cd "$top" || return
	for path in scripts/install-module driver/60-dpu.rules debian "$work/module/dpu.ko" \
		/lib/systemd/systemd-udevd /lib/udev/rules.d/80-drivers.rules /usr/lib/*/libkmod.so.2 \
		/usr/sbin/{depmod,modprobe,modinfo,groupadd,dkms} /usr/lib/dkms /etc/kernel/postinst.d/dkms \
		/usr/bin/{udevadm,make,install,find,sed,grep,readlink,mktemp,cp,ls}; do
		copies+=(--copy "$path")
	done
	qemu-testbed/run --device dimm --ranks 1 --module none --timeout 600 "${copies[@]}" -- \
		selftests/install/on-server "$work/module/dpu.ko" >"$work/log" 2>&1 ||
		{ cat "$work/log" && false; }
}

# step NAME: sets output to what that step of on-server printed.
step() {
	run -0 sed -n "/^== $1\$/,/^status / { /^==/!p }" "$work/log"
}

@test "install-module and uninstall-module take DESTDIR, and leave the scaffolding out" {
	cd "$work/a stage"
	cmp lib/modules/6.12.*-cloud-amd64/updates/dpu.ko "$work/module/dpu.ko"
	cmp etc/udev/rules.d/60-dpu.rules "$top/driver/60-dpu.rules"
	run -1 grep -q fail_nth "$work/module/dpu.ko"

	staged uninstall-module
	[ -z "$(find . ! -type d)" ]
	run -2 staged uninstall-module
	[[ $output == 'Nothing is installed in '* ]]
}

@test "it refuses a user, and a system that has another module of that name" {
	step user
	[[ $output == 'Only root can add a module'*'status 1' ]]
	step rival
	[[ $output == 'Another module has the name dpu'*'/extra/dpu.ko.xz.'*'status 1' ]]
}

@test "once it is installed, udev loads the module at boot" {
	step boot
	[ "${lines[*]}" = 'free status 0' ]
}

@test "the nodes belong to a new group, dpu, and plugdev gives no access" {
	step nodes
	[ "${lines[*]}" = 'dpu:660 dpu:660 status 0' ]
	step plugdev
	[[ $output == *'Permission denied'*'status 1' ]]
}

@test "once it is removed, nothing loads it" {
	step removed
	[[ $output == *'Module dpu not found'*'status 1' ]]
}

@test "a kernel for which the module does not build can still be installed, with a warning" {
	step new-kernel
	[[ $output == *'WARNING: the module dpu could not be installed for Linux 99.0'*'status 0' ]]
	step no-headers
	[[ $output == *'once linux-headers-99.1 is installed'*'status 0' ]]
}

@test "so can the package beside such a kernel, and its hook is silent once it is removed" {
	step package
	[[ $output == *'WARNING: the module dpu could not be installed for Linux 99.0'*'status 0' ]]
	step package-removed
	[ "$output" = 'status 0' ]
}
