# SPDX-License-Identifier: MIT
# Only `make java` needs a JDK. The jar finds its native library by this layout.
JAVA_DIR := libdpu-shim/bindings/java
JAVA_SOURCES := $(wildcard $(JAVA_DIR)/com/upmem/dpu/*.java)
JAVA_WORK := $(BUILD)/obj/java
DPU_JAR := $(BUILD)/share/java/dpu.jar
DPU_JNI := $(BUILD)/lib/libdpujni.so
DPU_JAVADOC := $(BUILD)/share/doc/dpu-stack/java/index.html

JAVAC_FLAGS := --release 17 -Xlint:all $(WERROR)
JDK = $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
JNI_CPPFLAGS = -I$(JAVA_WORK)/include -isystem $(JDK)/include -isystem $(JDK)/include/linux

$(DPU_JAR): $(JAVA_SOURCES)
	$(call step,JAVAC)
	@command -v javac >/dev/null || { echo 'make java needs a JDK, version 17 or later' >&2; exit 1; }
	$(Q)rm -rf $(JAVA_WORK)/classes
	$(Q)javac $(JAVAC_FLAGS) -h $(JAVA_WORK)/include -d $(JAVA_WORK)/classes $^
	$(Q)jar --create --file $@ -C $(JAVA_WORK)/classes .

$(call objects,$(JAVA_DIR)/native.c): private OWN_CPPFLAGS += $(JNI_CPPFLAGS)
$(call objects,$(JAVA_DIR)/native.c): $(DPU_JAR)

$(DPU_JNI): private OWN_LDFLAGS += -shared -Wl,-z,nodelete -Wl,-rpath,'$$ORIGIN'
$(DPU_JNI): private OWN_LIBS += -L$(BUILD)/lib -ldpu
$(DPU_JNI): $(call objects,$(JAVA_DIR)/native.c) $(LIBDPU)
	$(link)

$(DPU_JAVADOC): $(JAVA_SOURCES)
	$(call step,JAVADOC)
	$(Q)javadoc -quiet -notimestamp -Xdoclint:all,-missing $(WERROR) -d $(@D) $^

.PHONY: java
java: $(DPU_JAR) $(DPU_JNI) $(DPU_JAVADOC)

lint-builds: java
lint-prepare: $(DPU_JAR)
LINT_INCLUDES += $(JNI_CPPFLAGS)
