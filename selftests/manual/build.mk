# SPDX-License-Identifier: MIT
SCRIPT_TESTS += selftests/manual/manual.bats
GUEST_TESTS += selftests/manual/guest.bats
GUEST_TESTS_NEEDS += testbed
