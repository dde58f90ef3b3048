# SPDX-License-Identifier: MIT
# How a build.mk adds to what `make install` copies. $(BUILD) is laid out like a prefix.
#
# INSTALLED += PATH... names built files, from the top of the prefix. A directory stands for all
# that is in it.
#
# $(eval $(call place,FILES,THEIR DIRECTORY/,DIRECTORY IN THE PREFIX/)) copies source files into
# $(BUILD) as part of `make`, and installs them.
define place
PLACED += $(patsubst $(2)%,$(BUILD)/$(3)%,$(1))
$(patsubst $(2)%,$(BUILD)/$(3)%,$(1)): $(BUILD)/$(3)%: $(2)%
	$(Q)install -D -m 644 $$< $$@
endef
