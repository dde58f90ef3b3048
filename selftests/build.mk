# SPDX-License-Identifier: MIT
# A test is a program that prints TAP. Each selftests/*/build.mk adds its own to these lists:
#
#   HOST_TESTS    programs under $(BUILD), which run plain and under each sanitizer
#   SCRIPT_TESTS  scripts that need no guest
#   GUEST_TESTS   scripts that boot one
#   *_NEEDS       what must be built before the tests of that list run

HARNESS := $(call objects,$(wildcard selftests/harness/*.c))

# $(call unit_test,NAME,SOURCES AND ARCHIVES[,LIBS]) builds $(BUILD)/selftests/NAME.
define unit_test
HOST_TESTS += $(BUILD)/selftests/$(1)
$(BUILD)/selftests/$(1): private OWN_LIBS += $(3) -lcmocka
$(BUILD)/selftests/$(1): $(call objects,$(2)) $(HARNESS)
	$$(link)
endef

$(BUILD)/obj/selftests/%.o: private OWN_CPPFLAGS += -DBUILD_DIR='"$(abspath $(BUILD))"'

include $(wildcard selftests/*/build.mk)

SANITIZED_TESTS := $(foreach kind,asan tsan,$(HOST_TESTS:$(BUILD)/%=$(BUILD)/$(kind)/%))
run_tests = @BUILD=$(abspath $(BUILD)) selftests/run

.PHONY: host-tests asan-tests tsan-tests check-host check-sanitizers check-scripts check-guest
host-tests: $(HOST_TESTS) $(HOST_TESTS_NEEDS)

asan-tests:
	@$(MAKE) BUILD=$(BUILD)/asan SANITIZE=address,undefined CFLAGS='-O1 -g' host-tests

tsan-tests:
	@$(MAKE) BUILD=$(BUILD)/tsan SANITIZE=thread CFLAGS='-O1 -g' host-tests

check-host: host-tests
	$(run_tests) $(HOST_TESTS)

check-sanitizers: asan-tests tsan-tests
	$(run_tests) $(SANITIZED_TESTS)

check-scripts: all $(SCRIPT_TESTS_NEEDS)
	$(run_tests) $(SCRIPT_TESTS)

check-guest: all $(GUEST_TESTS_NEEDS)
	$(run_tests) $(GUEST_TESTS)

check: all host-tests asan-tests tsan-tests $(SCRIPT_TESTS_NEEDS) $(GUEST_TESTS_NEEDS)
	$(run_tests) $(HOST_TESTS) $(GUEST_TESTS) $(SCRIPT_TESTS) $(SANITIZED_TESTS)
