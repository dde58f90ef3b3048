# SPDX-License-Identifier: MIT
# examples/NAME holds host.c and NAME.s, which become $(BUILD)/examples/NAME/NAME.
EXAMPLE_NAMES := $(patsubst examples/%/host.c,%,$(wildcard examples/*/host.c))
EXAMPLES := $(foreach name,$(EXAMPLE_NAMES),$(BUILD)/examples/$(name)/$(name))

# $(call example,HOST PROGRAM,ITS OBJECT)
define example
$(2): private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS) -DDPU_BINARY='"$(1)"'
$(2): $(1).v1A.dpu $(1).v1B.dpu
$(1): private OWN_LIBS += $(LIBDPU_LIBS)
$(1): $(2) $(LIBDPU)
	$$(link)
endef

$(foreach name,$(EXAMPLE_NAMES),$(eval $(call example,$(BUILD)/examples/$(name)/$(name), \
	$(call objects,examples/$(name)/host.c))))

LINT_INCLUDES += -DDPU_BINARY='""'

all: $(EXAMPLES)

.PHONY: run-example
run-example: $(BUILD)/examples/vector-add/vector-add
	UPMEM_PROFILE=backend=simulator $<
