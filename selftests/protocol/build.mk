# SPDX-License-Identifier: MIT
$(eval $(call unit_test,protocol/protocol,$(wildcard selftests/protocol/*.c) $(LIBMODEL) $(LIBCOMMON)))
