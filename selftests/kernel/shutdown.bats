#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Only the console outlives a shutdown, and the testbed shows it for a guest that stops early.
bats_require_minimum_version 1.5.0

@test "a shutdown stops a rank that is in use, and keeps it offline" {
	run -125 qemu-testbed/run --device dimm --ranks 1 --timeout 300 \
		--kernel-args 'tp_printk loglevel=7' -- sh -c '
		exec 3<>/dev/dpu_rank0
		echo 1 >/sys/kernel/tracing/events/dpu/dpu_state/enable
		poweroff -f'
	[[ $output == *"the system is shutting down"*state=closing*state=offline*"Power down"* ]]
	[[ $output != *"cannot be stopped"* && $output != *"reported a problem"* ]]
}
