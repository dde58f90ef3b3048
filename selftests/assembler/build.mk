# SPDX-License-Identifier: MIT
$(eval $(call unit_test,isa,selftests/assembler/isa.c $(LIBDPU_AS),-lelf))
$(eval $(call unit_test,numbers,selftests/assembler/numbers.c tools/lib/number.c))
$(eval $(call unit_test,assembler,$(addprefix selftests/assembler/,language.c errors.c \
	dialects.c linking.c runtime.c) $(LIBDPU_AS) $(LIBMODEL) $(LIBCOMMON),-lelf))

$(BUILD)/obj/selftests/assembler/runtime.o: private OWN_CPPFLAGS += \
	-DEXAMPLES_DIR='"$(abspath examples)"'

SCRIPT_TESTS += $(wildcard selftests/assembler/*.bats)
