# SPDX-License-Identifier: MIT
# The code under test is in QEMU's process, so sanitizers on this program would see none of it.
DEVICE_TEST := $(BUILD)/selftests/testbed-device

$(DEVICE_TEST): private OWN_LIBS += -lcmocka
$(DEVICE_TEST): $(call objects,$(wildcard selftests/testbed/*.c)) $(HARNESS) $(LIBCOMMON)
	$(link)

SCRIPT_TESTS += selftests/testbed/cache.bats
GUEST_TESTS += $(DEVICE_TEST) selftests/testbed/run.bats
GUEST_TESTS_NEEDS += $(DEVICE_TEST) testbed
lint-builds: $(DEVICE_TEST)
