// SPDX-License-Identifier: GPL-2.0
#include <asm/processor.h>
#include <linux/ioport.h>
#include <linux/module.h>
#include <linux/platform_device.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/region/dimm.h"

/* Skylake-SP and Cascade Lake, whose memory controller gives the window its layout. */
#define XEON_SP_FAMILY 6
#define XEON_SP_MODEL 0x55

static int enable(struct dpu_region *region)
{
	return dpu_prefetch_hold();
}

static void disable(struct dpu_region *region)
{
	dpu_prefetch_release();
}

static int set_led(struct dpu_region *region, bool on)
{
	u8 request = on;

	if (!dpu_dimm_knows_firmware(region))
		return -EOPNOTSUPP;
	return dpu_mcu_call(region, DPU_MCU_LED, &request, sizeof(request), NULL, 0);
}

static const struct dpu_region_ops dimm_ops = {
	.enable = enable,
	.disable = disable,
	.transfer = dpu_region_cpu_transfer,
	.set_led = set_led,
};

static int check_cpu(struct dpu_region *region)
{
	bool xeon = boot_cpu_data.x86_vendor == X86_VENDOR_INTEL &&
		    boot_cpu_data.x86 == XEON_SP_FAMILY && boot_cpu_data.x86_model == XEON_SP_MODEL;
	bool avx512 = dpu_simd_available() == DPU_SIMD_AVX512;

	if (!(xeon && avx512) && !dpu_param(force))
		return dpu_region_reject(
			region, -ENODEV,
			"not a Skylake or Cascade Lake Xeon with AVX-512; force=1 overrides");
	if (!avx512)
		region->info.features |= DPU_RANK_FEATURE_SPLIT_COMMANDS;
	return 0;
}

/* The flag that marks ranks in the SRAT has other meanings, and a probe writes to the range. */
static int check_range(struct dpu_region *region, phys_addr_t base)
{
	static const struct {
		unsigned long flags;
		unsigned long desc;
		const char *name;
	} uses[] = {
		{ IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE, "RAM" },
		{ IORESOURCE_MEM, IORES_DESC_SOFT_RESERVED, "soft-reserved memory" },
		{ IORESOURCE_MEM, IORES_DESC_PERSISTENT_MEMORY, "persistent memory" },
		{ IORESOURCE_MEM, IORES_DESC_PERSISTENT_MEMORY_LEGACY, "persistent memory" },
		{ IORESOURCE_MEM, IORES_DESC_CXL, "a CXL window" },
		{ IORESOURCE_MEM, IORES_DESC_ACPI_TABLES, "ACPI tables" },
		{ IORESOURCE_MEM, IORES_DESC_ACPI_NV_STORAGE, "ACPI storage" },
	};

	if (!IS_ALIGNED(base, PMD_SIZE))
		return dpu_region_reject(region, -ENODEV, "the range at %pa is misaligned", &base);
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		if (region_intersects(base, DPU_WINDOW_SIZE, uses[i].flags, uses[i].desc) !=
		    REGION_DISJOINT)
			return dpu_region_reject(region, -EBUSY, "the range at %pa holds %s", &base,
						 uses[i].name);
	}
	return 0;
}

static int identify(struct dpu_region *region)
{
	int err = dpu_try(enable(region));

	if (err)
		return err;
	err = dpu_region_probe_chips(region) ?: dpu_dimm_read_identity(region);
	disable(region);
	return err;
}

static int dpu_dimm_probe(struct platform_device *pdev)
{
	const struct dpu_dimm_range *range = dev_get_platdata(&pdev->dev);
	struct dpu_region *region;
	int err;

	/* Root can offer any platform device to any driver. */
	if (strcmp(pdev->name, DPU_DIMM_DEVICE) || !range)
		return -ENODEV;
	set_dev_node(&pdev->dev, range->node);

	region = dpu_try_alloc(devm_kzalloc(&pdev->dev, sizeof(*region), GFP_KERNEL));
	if (!region)
		return -ENOMEM;
	dpu_region_init(region, &pdev->dev, pdev->id, &dimm_ops);
	region->info.features = DPU_RANK_FEATURE_MUX_GATES_WRITES | DPU_RANK_FEATURE_THREADS;

	err = check_cpu(region) ?: check_range(region, range->base);
	err = err ?: dpu_region_map(region, range->base) ?: identify(region);
	if (err && !dpu_is_defective(&region->info))
		return err;
	region->info.channel = dpu_dmi_channel(region->info.serial_number);
	return dpu_rank_register(region);
}

static void dpu_dimm_remove(struct platform_device *pdev)
{
	dpu_rank_unregister(platform_get_drvdata(pdev));
}

DPU_DEFINE_REMOVE(dpu_dimm_remove);

static void dpu_dimm_shutdown(struct platform_device *pdev)
{
	dpu_rank_shutdown(platform_get_drvdata(pdev));
}

static struct platform_driver dpu_dimm_driver = {
	.driver.name = DPU_DIMM_DEVICE,
	.driver.pm = pm_sleep_ptr(&dpu_rank_pm_ops),
	.probe = dpu_dimm_probe,
	.shutdown = dpu_dimm_shutdown,
	.remove = DPU_REMOVE(dpu_dimm_remove),
};

int dpu_dimm_init(void)
{
	int err = dpu_cpu_copy_init();

	if (err)
		return err;
	err = platform_driver_register(&dpu_dimm_driver);
	if (err) {
		dpu_cpu_copy_exit();
		return err;
	}
	err = dpu_srat_add_devices();
	if (err)
		dpu_dimm_exit();
	return err;
}

void dpu_dimm_exit(void)
{
	dpu_srat_remove_devices();
	platform_driver_unregister(&dpu_dimm_driver);
	dpu_cpu_copy_exit();
}
