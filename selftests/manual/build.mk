# SPDX-License-Identifier: MIT
SCRIPT_TESTS += selftests/manual/manual.bats
