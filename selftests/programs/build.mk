# SPDX-License-Identifier: MIT
programs_sources = $(LIBRARY_FIXTURE) $(LIBDPU_AS) $(patsubst %,selftests/programs/%.c,support $(1))

$(BUILD)/obj/selftests/programs/%.o: private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)

# The first also runs on v1B and in the guest, with the library's own conformance tests.
$(eval $(call unit_test,programs/conformance,$(call programs_sources,checkpoints counters debug faults \
	fifos inspect loading logs),$(LIBDPU_LIBS) -lelf))
$(eval $(call unit_test,programs/inputs,$(call programs_sources,formats mutation), \
	$(LIBDPU_LIBS) -lelf))

RUN_SOURCES := $(wildcard selftests/programs/dpu/*.s)
RUN_PROGRAMS := $(foreach chip,v1A v1B,$(RUN_SOURCES:%.s=$(BUILD)/%.$(chip).dpu))

SCRIPT_TESTS += selftests/programs/headers.bats selftests/programs/dpu-run.bats \
	selftests/programs/sdk.bats
SCRIPT_TESTS_NEEDS += $(RUN_PROGRAMS)
GUEST_TESTS += selftests/programs/dpu-run-guest.bats
GUEST_TESTS_NEEDS += $(RUN_PROGRAMS) testbed
