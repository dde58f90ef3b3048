# SPDX-License-Identifier: MIT
# asserting/ and portable/ hold DPU programs that runtime.bats compiles. host/ holds the tests that
# need a host program, and programs/ their DPU halves.

# The code under test runs on the DPU, so this is not among the tests that get the sanitizers.
RUNTIME_TEST := $(BUILD)/selftests/runtime/hosts
RUNTIME_TEST_PROGRAMS := $(patsubst %,$(BUILD)/selftests/runtime/%.dpu,calculator relaunched squarer)

$(BUILD)/obj/selftests/runtime/%.o: private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(RUNTIME_TEST): private OWN_LIBS += $(LIBDPU_LIBS) -lm -lcmocka
$(RUNTIME_TEST): $(call objects,$(wildcard selftests/runtime/host/*.c)) $(HARNESS) $(LIBDPU) \
		$(RUNTIME_TEST_PROGRAMS)
	$(link)

$(RUNTIME_TEST_PROGRAMS): $(BUILD)/selftests/runtime/%.dpu: selftests/runtime/programs/%.c \
		$(wildcard selftests/runtime/*.h) $(DPU_CC_NEEDS)
	$(call step,DPU-CC)
	$(Q)$(DPU_CC) -O2 $(WARNINGS) -DNR_TASKLETS=4 -o $@ $<

SCRIPT_TESTS += selftests/runtime/runtime.bats $(RUNTIME_TEST)
SCRIPT_TESTS_NEEDS += $(RUNTIME_TEST)
lint-builds: $(RUNTIME_TEST)
