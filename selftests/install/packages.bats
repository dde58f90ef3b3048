#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# scripts/install-packages, with a package database of our own, and an apt that only prints.

bats_require_minimum_version 1.5.0

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_TEST_DIRNAME/../../scripts/install-packages" .
	printf '%s\n' 'build gcc pkg-config' 'test bats' >packages

	mkdir bin
	printf '#!/bin/sh\necho "$*" >>apt.log\n' >bin/apt-get
	printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
	chmod +x bin/*
	export PATH=$PWD/bin:$PATH DPKG_ADMINDIR=$PWD
}

# have NAME STATE [PROVIDES]
have() {
	printf '%s\n' "Package: $1" "Status: install ok $2" 'Version: 1' 'Architecture: all' \
		'Maintainer: none' 'Description: none' ${3:+"Provides: $3"} '' >>status
}

@test "nothing is installed when another package provides what is missing" {
	have gcc installed
	have pkgconf installed 'other, pkg-config (= 1.8.1-4)'
	run -0 ./install-packages build
	[ -z "$output" ]
	[ ! -e apt.log ]
}

@test "a package is missing when it was removed, or only a longer name is there" {
	have gcc-12 installed c-compiler
	have pkgconf config-files pkg-config
	run -0 ./install-packages build
	[[ $(tail -n 1 apt.log) == *' install '*'recommends gcc pkg-config' ]]
}
