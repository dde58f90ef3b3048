# SPDX-License-Identifier: MIT
# QEMU itself is built once, in the cache. Here the device is compiled for it and linked in.

TESTBED := $(BUILD)/qemu-testbed
QEMU := $(TESTBED)/qemu-system-x86_64
DEVICE_OBJECTS := $(patsubst qemu-testbed/device/%.c,$(TESTBED)/%.o,$(wildcard qemu-testbed/device/*.c))
DEVICE_HEADERS := $(wildcard qemu-testbed/device/*.h common/*.h model/*.h)

.PHONY: testbed lint-device debug-kernel FORCE
testbed: $(QEMU)

# Names the cached build. It changes only when another build is called for.
$(TESTBED)/base: FORCE
	@mkdir -p $(@D)
	$(Q)dir=$$(qemu-testbed/qemu-base) && { [ "$$dir" = "$$(cat $@ 2>/dev/null)" ] || echo "$$dir" >$@; }

# QEMU's flags hold paths that are relative to its own directory.
in_qemu = cd "$$(cat $(TESTBED)/base)" &&

$(TESTBED)/%.o: qemu-testbed/device/%.c $(DEVICE_HEADERS) $(TESTBED)/base
	$(call step,CC)
	$(Q)$(in_qemu) $(CC) @device.cflags $(WERROR) -g -iquote $(CURDIR) -c -o $(abspath $@) $(abspath $<)

# Renamed into place, because a guest may be starting from the old one.
$(QEMU): $(DEVICE_OBJECTS) $(LIBMODEL) $(LIBCOMMON)
	$(call step,LD)
	$(Q)$(in_qemu) $(CC) -o $(abspath $@).new $(abspath $^) @device.ldflags
	$(Q)mv $@.new $@

lint-device: $(QEMU)
	$(Q)$(in_qemu) ../source/scripts/checkpatch.pl --quiet --no-tree --file \
		$(abspath $(wildcard qemu-testbed/device/*.[ch]))
lint-builds: lint-device

debug-kernel:
	@scripts/install-packages build testbed debug-kernel
	@qemu-testbed/kernel debug
