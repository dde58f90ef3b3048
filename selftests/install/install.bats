#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# shellcheck disable=SC2046 # The flags are meant to be split.
# shellcheck disable=SC2016 # Other shells expand these.
# shellcheck disable=SC2030,SC2031 # Each test has its own output.
# What a clone installs and packages, used once the clone is gone. Nothing is installed on the host.

bats_require_minimum_version 1.5.0

top=$BATS_TEST_DIRNAME/../..
work=$BATS_FILE_TMPDIR
# One from make install, since moved; and one from the packages.
prefixes=("$work/moved" "$work/packages/usr")

# A repository of the tree as it stands, so that changes are tested before they are committed.
clone() {
	local git=(git --git-dir "$work/origin.git" --work-tree "$top")

	git init -q --bare "$work/origin.git"
	"${git[@]}" add --all
	"${git[@]}" -c user.name=test -c user.email=test@example.org commit -qm snapshot
	git clone -q "file://$work/origin.git" "$work/checkout"
}

# record NAME COMMAND...: keeps the output and the status of what needs the clone.
record() {
	local status=0

	"${@:2}" >"$work/$1.log" 2>&1 || status=$?
	echo "status $status" >>"$work/$1.log"
}

use_the_clone() {
	local staged=(DESTDIR="$work/a 'stage'" PREFIX=/usr/local)

	unset MAKEFLAGS MAKELEVEL BUILD
	cd "$work/checkout" || exit
	record run make run
	(umask 077 && make install PREFIX="$work/prefix")

	mkdir -p "$work/a 'stage'/usr/local/include/dpu"
	touch "$work/a 'stage'/usr/local/include/dpu/mine.h"
	record no-java make install JAVA=no "${staged[@]}"
	record no-java-files find "$work/a 'stage'"
	make install "${staged[@]}"
	make uninstall "${staged[@]}"
	record relative make install PREFIX=usr

	make deb
	cp -r build/deb "$work/deb"
	record changes git status --porcelain --ignored
}

setup_file() {
	unset UPMEM_PROFILE_BASE UPMEM_VERBOSE UPMEM_HOME LD_LIBRARY_PATH PYTHONPATH "${!GIT_@}"
	export GIT_CONFIG_GLOBAL=/dev/null UPMEM_PROFILE=backend=simulator
	clone
	(use_the_clone)
	rm -rf "$work/checkout" "$work/origin.git"

	mv "$work/prefix" "$work/moved"
	for package in "$work"/deb/*.deb; do
		dpkg-deb --extract "$package" "$work/packages"
	done
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Leaves the vector addition's DPU program here, and sets bin and examples.
assemble_with() {
	bin=$1/bin
	examples=$1/share/doc/dpu-stack/examples
	for chip in v1A v1B; do
		"$bin/dpu-clang" -mcpu=$chip -O2 -DNR_TASKLETS=16 -o add.$chip.dpu "$examples/vector-add/kernel.c"
	done
}

# expect_sums COMMAND...
expect_sums() {
	run -0 "$@"
	[[ $output == Added*'on 64 DPUs: all sums are correct' ]]
}

# expect_library PREFIX PROGRAM
expect_library() {
	[ "$(realpath "$(ldd "$2" | awk '/libdpu/ { print $3 }')")" = \
		"$(realpath "$1/lib/libdpu-shim.so.0")" ]
}

@test "make run works in a fresh clone, and no target writes outside build/" {
	[[ $(<"$work/run.log") == *'on 64 DPUs: all sums are correct'*'status 0' ]]
	[ "$(<"$work/changes.log")" = $'!! build/\nstatus 0' ]
}

@test "no file names the checkout or the first prefix, and all may be read by everyone" {
	run -1 grep -rlF -e "$work/checkout" -e "$work/prefix" "$work/moved" "$work/packages"
	run -0 find "$work/moved" "$work/packages" -lname '/*' -o -xtype l -o ! -perm -444
	[ -z "$output" ]
}

@test "each tool runs on its own library, and has a manual page" {
	for prefix in "${prefixes[@]}"; do
		for tool in "$BUILD"/bin/*; do
			"$prefix/bin/${tool##*/}" --help
			ls "$prefix/share/man/man1/${tool##*/}".1*
		done
		for tool in bench info run; do
			expect_library "$prefix" "$prefix/bin/dpu-$tool"
		done
		"$prefix/bin/dpu-clang" -o hello.dpu "$prefix/share/doc/dpu-stack/examples/hello/kernel.c"
		[ "$("$prefix/bin/dpu-run" --set number=7 hello.dpu)" = 'Hello from DPU 7!' ]
	done
}

@test "the compiler finds its runtime, and its package needs the clang that it runs" {
	printf '%s\n' '#include <stdio.h>' 'int main(void) { printf("%d\n", 6 * 7); }' >answer.c
	for prefix in "${prefixes[@]}"; do
		"$prefix/bin/dpu-upmem-dpurte-clang" -o answer.dpu answer.c
		[ "$("$prefix/bin/dpu-run" answer.dpu)" = 42 ]
	done
	clang=$(grep -aom 1 'llvm-[0-9]*/bin/clang' "$work/packages/usr/bin/dpu-clang" | tr -dc 0-9)
	[[ $(dpkg-deb --field "$work"/deb/dpu-cc_*.deb Depends) == *"clang-$clang,"* ]]
}

@test "every soname, header and page of the build is there" {
	for prefix in "${prefixes[@]}"; do
		while read -r file; do
			ls "$prefix/$file"
		done < <(cd "$BUILD" && find lib/libdpu{,-shim,-ufi,hw,verbose}.so* include/dpu/* share/doc/dpu-stack/docs/*)
		[ -e "$prefix/share/doc/dpu-stack/java/com/upmem/dpu/DpuSet.html" ]
	done
	[ "$work/moved/lib64" -ef "$work/moved/lib" ]
}

@test "C programs build with dpu-pkg-config" {
	for prefix in "${prefixes[@]}"; do
		assemble_with "$prefix"
		cc -o host -DDPU_BINARY='"add"' "$examples/vector-add/host.c" \
			$("$bin/dpu-pkg-config" --cflags --libs dpu)
		expect_library "$prefix" host
		expect_sums ./host
		cc -D_GNU_SOURCE -c "$examples/raw-ioctl/raw-ioctl.c" $("$bin/dpu-pkg-config" --cflags dpu)
	done
}

@test "a C program builds with CMake, as the manual says" {
	for prefix in "${prefixes[@]}"; do
		cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")"
		assemble_with "$prefix"
		echo "#include \"$examples/vector-add/host.c\"" >host.c
		{
			echo 'cmake_minimum_required(VERSION 3.13)'
			echo 'project(host C)'
			echo 'add_compile_definitions(DPU_BINARY="add")'
			sed -n '/^```cmake/,/^```$/ { /^```/!p }' "$top/docs/installing.md"
		} >CMakeLists.txt
		cmake -DUPMEM_HOME="$prefix" .
		cmake --build .
		expect_library "$prefix" host
		expect_sums ./host
	done
}

@test "a C++ program builds" {
	for prefix in "${prefixes[@]}"; do
		assemble_with "$prefix"
		c++ -o host "$examples/cpp/vector-add.cpp" $("$bin/dpu-pkg-config" --cflags --libs dpu)
		expect_sums ./host add.v1A.dpu
	done
}

@test "a Java program runs" {
	for prefix in "${prefixes[@]}"; do
		assemble_with "$prefix"
		expect_sums java -cp "$("$bin/dpu-pkg-config" --variable=java dpu)" \
			"$examples/java/VectorAdd.java" add.v1A.dpu
	done
}

@test "a Python program runs, after upmem_env.sh" {
	for prefix in "${prefixes[@]}"; do
		assemble_with "$prefix"
		expect_sums bash -c 'source "$0" "" && /usr/bin/python3 -B "$@"' \
			"$prefix/share/upmem/upmem_env.sh" "$examples/python/vector_add.py" add.v1A.dpu
	done
}

@test "upmem_env.sh extends each path once, and takes only a real backend" {
	prefix=$(realpath "$work/moved")
	PYTHONPATH=/mine run -0 bash -euc 'source "$0"; source "$0" simulator
		echo "$UPMEM_HOME $(type -p dpu-run) $LD_LIBRARY_PATH $PYTHONPATH $UPMEM_PROFILE_BASE"' \
		"$prefix/upmem_env.sh"
	[ "$output" = "$prefix $prefix/bin/dpu-run $prefix/lib $prefix/lib/python3/dist-packages:/mine backend=simulator" ]
	run -2 bash -c 'source "$0" fpga' "$prefix/upmem_env.sh"
	[[ $output == *"auto, hw or simulator, not 'fpga'" ]]
}

@test "make install says when it leaves Java out, and refuses a relative prefix" {
	[[ $(<"$work/no-java.log") == *'Java binding was left out'*'status 0' ]]
	grep -q '/usr/local/lib/libdpu.so$' "$work/no-java-files.log"
	run -1 grep -E '\.jar$|jni|local/upmem_env' "$work/no-java-files.log"
	[[ $(<"$work/relative.log") == *"absolute path, not 'usr'"*'status 2' ]]
}

@test "make uninstall removes its own files and no other" {
	cd "$work/a 'stage'"
	[ "$(find . ! -type d)" = ./usr/local/include/dpu/mine.h ]
}

@test "the packages have the udev rule, the kernel's hooks, and no lintian error" {
	cmp "$top/driver/60-dpu.rules" "$work/packages/lib/udev/rules.d/60-dpu.rules"
	cmp "$top/debian/kernel-hook" "$work/packages/etc/kernel/postinst.d/dpu-stack"
	[ -x "$work/packages/etc/kernel/header_postinst.d/dpu-stack" ]
	lintian --fail-on error "$work"/deb/*.changes
}

@test "DKMS builds a module that works on Linux 5.10, and has no test scaffolding" {
	source=("$work"/packages/usr/src/*) tools=$work/packages/usr
	name=dpu-stack/${source[0]##*-}
	module=dkms/$name/testbed/x86_64/module/dpu.ko
	headers=$("$top/qemu-testbed/kernel" 5.10)/build

	mkdir dkms modules
	# DKMS finds no signing tool for a kernel of this name, and so makes no key on the host.
	/usr/sbin/dkms build "$name" -k testbed --kernelsourcedir "$headers" --dkmstree "$PWD/dkms" \
		--sourcetree "$work/packages/usr/src" --installtree "$PWD/modules"
	run -1 grep -q fail_nth "$module"

	run -0 --separate-stderr "$top/qemu-testbed/run" --kernel 5.10 --ranks 1 --timeout 300 \
		--module "$module" --copy "$tools/lib" -- \
		"$tools/bin/dpu-info" --check --mram 64K -p backend=hw,disabledMask=0xfffffffffffffffe
	[[ $output == *'rank 0, perf mode, 1 DPU: passed' ]]
}
