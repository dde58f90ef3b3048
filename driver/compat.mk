# SPDX-License-Identifier: GPL-2.0
# What Kbuild needs outside a kernel's tree. The driver is written for the newest kernel, and
# compat.h supplies what an older one lacks. Distributions backport freely, so a feature is looked
# for in the headers, never deduced from the version.

# No Kconfig is read here, so `make module CONFIG_DPU_TEST=y` sets that option.
CONFIG_DPU := m
ccflags-$(CONFIG_DPU_TEST) += -DCONFIG_DPU_TEST=1

# Older kernels are written in C89.
ccflags-y += -std=gnu11 -Wno-declaration-after-statement
$(foreach object,$(filter driver/%,$(dpu-y)),$(eval CFLAGS_$(object) += -include driver/compat.h))

# $(call dpu-probe,NAME,HEADERS,PATTERN) defines DPU_HAVE_NAME if a line of a header matches.
# A dot in a pattern stands for a parenthesis or a comma, which make would misread.
dpu-probe = $(eval ccflags-y += \
	$(shell cd $(srctree) && grep -qsE '$(strip $(3))' $(2) && echo -DDPU_HAVE_$(1)))

$(call dpu-probe,CLEANUP,include/linux/cleanup.h,define guard\b)
$(call dpu-probe,FREE_KVFREE,include/linux/slab.h include/linux/mm.h,DEFINE_FREE.kvfree\b)
$(call dpu-probe,VM_FLAGS_SET,include/linux/mm.h,void vm_flags_set\b)
$(call dpu-probe,PFN_T,include/linux/huge_mm.h,vmf_insert_pfn_pmd\b.*\bpfn_t\b)
$(call dpu-probe,IORES_DESC_CXL,include/linux/ioport.h,\bIORES_DESC_CXL\b)
$(call dpu-probe,MSRQ,arch/x86/include/asm/msr.h,\bwrmsrq_safe\b)
$(call dpu-probe,VOID_REMOVE,include/linux/platform_device.h,void .\*remove\b)
$(call dpu-probe,CONST_BIN_ATTRIBUTE,include/linux/sysfs.h,\*read\b.*const struct bin_attribute)
