# SPDX-License-Identifier: MIT
SCRIPT_TESTS += selftests/install/compilers.bats selftests/install/packages.bats
GUEST_TESTS += selftests/install/install.bats selftests/install/module.bats
GUEST_TESTS_NEEDS += testbed
