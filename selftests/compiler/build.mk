# SPDX-License-Identifier: MIT
SCRIPT_TESTS += $(wildcard selftests/compiler/*.bats)
