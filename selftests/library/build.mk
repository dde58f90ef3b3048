# SPDX-License-Identifier: MIT
LIBRARY_FIXTURE := selftests/library/fixture.c $(LIBDPU)
LIBRARY_SUBJECTS := $(foreach chip,v1A v1B,$(BUILD)/selftests/library/subject.$(chip).dpu)
library_sources = $(LIBRARY_FIXTURE) $(patsubst %,selftests/library/%.c,subject $(1))

$(BUILD)/obj/selftests/library/%.o: private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
# A callback seldom needs all that it is given.
$(BUILD)/obj/selftests/library/%.o: private OWN_CFLAGS += -Wno-unused-parameter

LIBRARY_TRANSFERS := blocks scatter transfers
$(eval $(call unit_test,library/conformance,$(call library_sources,$(LIBRARY_TRANSFERS) \
	allocation callbacks failures layouts low-level queues),$(LIBDPU_LIBS)))
$(eval $(call unit_test,library/crowd,$(call library_sources,crowd),$(LIBDPU_LIBS)))
$(eval $(call unit_test,library/profiles,$(call library_sources,profiles machine) \
	libdpu-shim/api/placement.c,$(LIBDPU_LIBS)))
HOST_TESTS_NEEDS += $(LIBRARY_SUBJECTS)

# Only the script `configurations` runs these.
LIBRARY_SCRIPTED := $(addprefix $(BUILD)/selftests/library/,hardware overhead transfers)
$(BUILD)/selftests/library/hardware: $(call objects,$(call library_sources,blocks busy-server \
	hardware nodes server))
$(BUILD)/selftests/library/overhead: $(call objects,$(call library_sources,overhead) \
	selftests/library/allocations.c)
$(BUILD)/selftests/library/transfers: $(call objects,$(call library_sources,$(LIBRARY_TRANSFERS)))
$(LIBRARY_SCRIPTED): private OWN_LIBS += $(LIBDPU_LIBS) -lcmocka
$(LIBRARY_SCRIPTED): $(HARNESS)
	$(link)

LIBRARY_NEEDS := $(LIBRARY_SCRIPTED) $(LIBRARY_SUBJECTS) \
	$(BUILD)/selftests/library/conformance $(BUILD)/selftests/programs/conformance
SCRIPT_TESTS += selftests/library/layers.bats selftests/library/linking.bats \
	selftests/library/on-simulator
SCRIPT_TESTS_NEEDS += $(LIBRARY_NEEDS)
GUEST_TESTS += selftests/library/in-guest
GUEST_TESTS_NEEDS += $(LIBRARY_NEEDS) testbed
