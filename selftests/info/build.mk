# SPDX-License-Identifier: MIT
FLIP_BIT := $(BUILD)/selftests/info/flip-bit.so

$(call objects,selftests/info/flip-bit.c): private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(FLIP_BIT): private OWN_LDFLAGS += -shared
$(FLIP_BIT): $(call objects,selftests/info/flip-bit.c)
	$(link)

SCRIPT_TESTS += selftests/info/simulator.bats
SCRIPT_TESTS_NEEDS += $(FLIP_BIT)
GUEST_TESTS += selftests/info/guest.bats
GUEST_TESTS_NEEDS += testbed
