# SPDX-License-Identifier: MIT
# asserting/ and portable/ hold DPU programs that runtime.bats compiles. host/ holds unit tests,
# whose DPU halves are in programs/.

$(BUILD)/obj/selftests/runtime/%.o: private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(eval $(call unit_test,runtime/fifos,selftests/runtime/host/fifos.c $(LIBDPU),$(LIBDPU_LIBS)))

# Its work is the DPU's, so the host's sanitizers would only slow it down.
ARITHMETIC_TEST := $(BUILD)/selftests/runtime/arithmetic
$(ARITHMETIC_TEST): private OWN_LIBS += $(LIBDPU_LIBS) -lm -lcmocka
$(ARITHMETIC_TEST): $(call objects,selftests/runtime/host/arithmetic.c) $(HARNESS) $(LIBDPU) \
		$(BUILD)/selftests/runtime/calculator.dpu
	$(link)

$(BUILD)/selftests/runtime/fifos: $(BUILD)/selftests/runtime/squarer.dpu

$(BUILD)/selftests/runtime/%.dpu: selftests/runtime/programs/%.c $(wildcard selftests/runtime/*.h) \
		$(DPU_CC_NEEDS)
	$(call step,DPU-CC)
	$(Q)$(DPU_CC) -O2 $(WARNINGS) -DNR_TASKLETS=4 -o $@ $<

SCRIPT_TESTS += selftests/runtime/runtime.bats $(ARITHMETIC_TEST)
SCRIPT_TESTS_NEEDS += $(ARITHMETIC_TEST)
lint-builds: $(ARITHMETIC_TEST)
