# SPDX-License-Identifier: MIT
LIBRARY_TESTS := $(BUILD)/selftests/library
LIBRARY_FIXTURE := selftests/library/fixture.c $(LIBDPU)
library_sources = $(LIBRARY_FIXTURE) $(patsubst %,selftests/library/%.c,subject $(1))

$(BUILD)/obj/selftests/library/%.o: private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
# A callback seldom needs all that it is given.
$(BUILD)/obj/selftests/library/%.o: private OWN_CFLAGS += -Wno-unused-parameter

$(eval $(call unit_test,library/conformance,$(call library_sources,allocation blocks callbacks \
	layouts low-level queues scatter transfers),$(LIBDPU_LIBS)))

HOST_TESTS_NEEDS += $(LIBRARY_TESTS)/subject.v1A.dpu $(LIBRARY_TESTS)/subject.v1B.dpu
