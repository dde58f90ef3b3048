# SPDX-License-Identifier: MIT
KDIR ?= /lib/modules/$(shell uname -r)/build
MODULE_BUILD ?= $(BUILD)/module

# Kbuild writes objects beside their sources, so it is given a tree of links to them.
# W=1 and C=1 reach it as they do in a kernel tree.
.PHONY: kernel-headers module install-module uninstall-module
kernel-headers:
	@test -e '$(KDIR)/Makefile' || { \
		echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }

module: kernel-headers
	@mkdir -p '$(MODULE_BUILD)'
	+$(Q)exec 9<'$(MODULE_BUILD)' && flock 9 && \
		find '$(MODULE_BUILD)' -xtype l -delete && \
		cp -Rsf $(foreach source,Kbuild common driver uapi,'$(CURDIR)/$(source)') \
			'$(MODULE_BUILD)' && \
		$(MAKE) -C '$(KDIR)' M="$$(realpath '$(MODULE_BUILD)')" modules

# Debian's headers have the name that `uname -r` gives in this file alone.
kernel_release = "$$(cut -d '"' -f 2 '$(KDIR)/include/generated/utsrelease.h')"

install-module uninstall-module: export DESTDIR := $(DESTDIR)
install-module: module
	$(Q)scripts/install-module add $(kernel_release) '$(MODULE_BUILD)/dpu.ko'

uninstall-module: kernel-headers
	$(Q)scripts/install-module remove $(kernel_release)

# Kbuild has no switch that makes sparse's warnings fatal, so its output is searched.
.PHONY: lint-module-6.1 lint-module-6.12
lint-builds: lint-module-6.1 lint-module-6.12
lint-module-6.1 lint-module-6.12: lint-module-%:
	+$(Q)kernel=$$(qemu-testbed/kernel $*) && \
		output=$$($(MAKE) -s module KDIR="$$kernel/build" MODULE_BUILD=$(BUILD)/$@ W=1 C=2 2>&1) && \
		! echo "$$output" | grep -qE "warning:|error:" || { echo "$$output" >&2; exit 1; }

RAW_IOCTL := $(BUILD)/examples/raw-ioctl/raw-ioctl
all: $(RAW_IOCTL)
$(RAW_IOCTL): $(call objects,examples/raw-ioctl/raw-ioctl.c)
	$(link)
