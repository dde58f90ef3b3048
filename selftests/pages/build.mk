# SPDX-License-Identifier: MIT
$(eval $(call unit_test,pages/properties,selftests/pages/properties.c model/pages.c))

# It measures the process, which a sanitizer would swell.
PAGES_FOOTPRINT := $(BUILD)/selftests/pages/footprint
$(call objects,selftests/pages/footprint.c): private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(PAGES_FOOTPRINT): private OWN_LIBS += $(LIBDPU_LIBS) -lcmocka
$(PAGES_FOOTPRINT): $(call objects,selftests/pages/footprint.c selftests/library/fixture.c) \
		$(HARNESS) $(LIBDPU)
	$(link)

SCRIPT_TESTS += $(PAGES_FOOTPRINT)
SCRIPT_TESTS_NEEDS += $(PAGES_FOOTPRINT) $(BUILD)/selftests/pages/reader.v1A.dpu
