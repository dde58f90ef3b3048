# SPDX-License-Identifier: MIT
BINDINGS := $(BUILD)/selftests/bindings
BINDINGS_PROGRAMS := $(patsubst %,$(BINDINGS)/%.v1A.dpu,endless increment quiet)

# C++11 is the oldest that the header supports.
$(BINDINGS)/cpp: selftests/bindings/cpp.cpp $(CPP_HEADERS) $(HARNESS) $(LIBDPU) $(BINDINGS_PROGRAMS)
	$(call step,CXX)
	$(Q)$(CXX) -std=c++11 -Wall -Wextra -Wshadow $(WERROR) $(SANITIZER_FLAGS) -g -pthread -I. \
		-Ilibdpu-shim/bindings/cpp $(LIBDPU_CPPFLAGS) -DBUILD_DIR='"$(abspath $(BUILD))"' \
		-o $@ $< $(HARNESS) $(LIBDPU_LIBS) -lcmocka

$(BINDINGS)/classes/Tap.class: $(wildcard selftests/bindings/*.java) $(DPU_JAR)
	$(call step,JAVAC)
	$(Q)javac --release 17 -cp $(DPU_JAR):/usr/share/java/junit4.jar -d $(@D) $(filter %.java,$^)

HOST_TESTS += $(BINDINGS)/cpp
SCRIPT_TESTS += $(addprefix selftests/bindings/,java python examples.bats)
SCRIPT_TESTS_NEEDS += $(BINDINGS_PROGRAMS) $(BINDINGS)/classes/Tap.class java
