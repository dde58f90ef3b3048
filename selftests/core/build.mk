# SPDX-License-Identifier: MIT
$(eval $(call unit_test,core,$(wildcard selftests/core/*.c) $(LIBDPU_AS) $(LIBMODEL) \
	$(LIBCOMMON),-lelf))
