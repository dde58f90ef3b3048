# SPDX-License-Identifier: MIT
# make install, uninstall and deb. $(BUILD) is laid out like a prefix, so installing is copying.

# What is installed names neither the checkout nor the prefix.
ALL_CFLAGS += '-ffile-prefix-map=$(CURDIR)=.'
# The compiler believes this, which may lead here through a link.
export PWD := $(CURDIR)
$(BUILD)/bin/%: private LIBDPU_LIBS := -L$(BUILD)/lib -ldpu -Wl,-rpath,'$$ORIGIN/../lib'
$(addprefix $(BUILD)/,libdpu-shim/%.dpu tools/%.dpu examples/%.dpu): private DPU_AS += --debug-dir .

# Debian takes no library in lib/ without a soname.
$(DPU_JNI): private OWN_LDFLAGS += -Wl,-soname,$(notdir $(DPU_JNI))

include scripts/place.mk

# The compiler needs LLVM, so its own build.mk decides whether it is installed.
TOOLS := $(filter-out dpu-cc,$(notdir $(wildcard tools/dpu-*)))
MANUAL := $(wildcard README.md CHANGELOG.md LICENSE.md docs/*.*) \
	$(wildcard examples/*.h examples/Makefile examples/*/*.* examples/*/Makefile)

$(eval $(call place,$(MANUAL),,share/doc/dpu-stack/))
$(eval $(call place,$(wildcard uapi/*.h),,include/dpu/))
$(eval $(call place,scripts/prefix/upmem_env.sh,scripts/prefix/,share/upmem/))
$(eval $(call place,scripts/prefix/DpuHost.cmake,scripts/prefix/,share/upmem/cmake/include/host/))
$(foreach tool,$(TOOLS),$(eval $(call place,tools/$(tool)/$(tool).1,tools/$(tool)/,share/man/man1/)))
-include scripts/prefix/build.mk

all: $(PLACED)

in_prefix = $(patsubst $(BUILD)/%,%,$(1))
INSTALLED += $(addprefix bin/,$(TOOLS)) $(addprefix lib/,$(SHIM_SONAME) $(SHIM_ALIASES)) \
	$(SHIM_HEADERS:libdpu-shim/include/%=include/dpu/%) \
	$(call in_prefix,$(filter %.pc,$(DPU_PKG_CONFIG)) $(DPU_RUNTIME) $(CPP_HEADERS) $(PYTHON_FILES) $(PLACED))
INSTALLED_JAVA := $(call in_prefix,$(DPU_JAR) $(DPU_JNI) $(DPU_JAVADOC:/index.html=))

JAVA ?= $(if $(shell command -v javac),yes,no)
with_java = $(filter yes,$(JAVA))

.PHONY: install uninstall deb
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: all $(if $(with_java),java)
	$(Q)scripts/install-files add $(BUILD) $(INSTALLED) $(if $(with_java),$(INSTALLED_JAVA))
	$(if $(with_java),,@echo 'The Java binding was left out: it needs a JDK (17 or later), and JAVA=yes.')

uninstall:
	$(Q)scripts/install-files remove $(BUILD) $(INSTALLED) $(INSTALLED_JAVA)

# Debian's tools write in the source tree and beside it, so they get a copy.
DEB_SOURCE := $(BUILD)/deb/dpu-stack-$(VERSION)

deb:
	@scripts/install-packages build compiler deb
	@grep -qF 'dpu-stack ($(VERSION)) ' debian/changelog || \
		{ echo 'debian/changelog has no entry for $(VERSION)' >&2; exit 1; }
	$(Q)rm -rf $(BUILD)/deb && mkdir -p $(DEB_SOURCE)
	$(Q)cp -a $(filter-out build $(BUILD),$(wildcard *)) $(DEB_SOURCE)
	$(Q)cd $(DEB_SOURCE) && env -u MAKEFLAGS -u BUILD dpkg-buildpackage --build=binary --no-sign
	$(Q)rm -r $(DEB_SOURCE)
	@ls $(BUILD)/deb/*.deb
