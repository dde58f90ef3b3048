# SPDX-License-Identifier: MIT
GUEST_TESTS += selftests/install/install.bats
GUEST_TESTS_NEEDS += testbed
