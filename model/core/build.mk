# SPDX-License-Identifier: MIT
# Threaded code wants its tail calls made into jumps at -O1 too. Where they are not, the stack
# grows by a frame for each instruction of a lead, which is bounded.
$(BUILD)/obj/model/core/threaded.o: private OWN_CFLAGS += -foptimize-sibling-calls
