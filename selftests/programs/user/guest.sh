#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: guest.sh PROGRAMS MODE...
# The commands of dpu-run-guest.bats. Each line of output starts with the name of its command.

try() {
	{
		dpu-run "${@:2}" 2>&1
		echo "status $?"
	} | sed "s/^/$1| /"
}

cd "$1" || exit
for mode in "${@:2}"; do
	export UPMEM_PROFILE_BASE=backend=hw,regionMode=$mode
	try "$mode-runaway" --set bug=2 --timeout 2 bugs.v1A.dpu
	try "$mode-fault" --set bug=1 bugs.v1A.dpu
	try "$mode-data" --dpus 66 --set words=10,20 --set block=0x1234 --get block:4 data.v1A.dpu
done
for option in check stats trace; do
	try "$option" "--$option" data.v1A.dpu
done
try break --break main data.v1A.dpu
try returns --dpus 2 --set values=-1 --get hidden returns.v1A.dpu
try simulated --profile backend=simulator --check --set bug=3 bugs.v1A.dpu
try chip data.v1B.dpu
