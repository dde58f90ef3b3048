// SPDX-License-Identifier: GPL-2.0
/* The driver for UPMEM's processing-in-memory DIMMs. Start reading at rank/rank.h. */
#include <linux/module.h>

#include "driver/debug.h"
#include "driver/rank/rank.h"
#include "driver/region/dimm.h"
#include "driver/region/pci.h"

static int __init dpu_init(void)
{
	int err;

	dpu_debug_init();
	err = dpu_rank_init();
	if (err)
		goto err_debug;
	err = dpu_dimm_init();
	if (err)
		goto err_rank;
	err = dpu_pci_init(dpu_srat_nr_ranks());
	if (err)
		goto err_dimm;
	return 0;

err_dimm:
	dpu_dimm_exit();
err_rank:
	dpu_rank_exit();
err_debug:
	dpu_debug_exit();
	return err;
}
module_init(dpu_init);

static void __exit dpu_exit(void)
{
	dpu_pci_exit();
	dpu_dimm_exit();
	dpu_rank_exit();
	dpu_debug_exit();
}
module_exit(dpu_exit);

MODULE_DESCRIPTION("UPMEM processing-in-memory DIMMs");
MODULE_LICENSE("GPL");
/* Nothing on a bus announces a DIMM, so the module loads on any of the vendor's servers. */
MODULE_ALIAS("dmi:*:svnUPMEM:*");
/* The version of the vendor's ABI, which its library checks. It is not the project's. */
MODULE_VERSION("7.1");
