# SPDX-License-Identifier: MIT
# The same properties run twice: on this CPU, and with common/cache.h replaced by a model of a
# cache. The second build uses no vector extension, so it runs every engine on any machine.

COPY_PROPERTIES := $(addprefix selftests/copy/,properties.c definition.c)
COPY_OVER_FAKE := $(patsubst common/%.c,$(BUILD)/obj/selftests/copy/over-fake/%.o, \
	$(filter-out common/copy-cpu.c,$(wildcard common/copy*.c)) common/window.c)

$(COPY_OVER_FAKE): private OWN_CPPFLAGS += -include selftests/copy/fake-cache.h
$(COPY_OVER_FAKE): $(BUILD)/obj/selftests/copy/over-fake/%.o: common/%.c
	$(compile)

$(eval $(call unit_test,copy-native,$(COPY_PROPERTIES) selftests/copy/layout.c \
	selftests/copy/native.c $(LIBCOMMON)))
$(eval $(call unit_test,copy-cached,$(COPY_PROPERTIES) selftests/copy/coherence.c \
	selftests/copy/fake-cache.c common/copy-cpu.c $(COPY_OVER_FAKE)))
