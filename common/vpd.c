// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "common/mcu.h"

int dpu_vpd_unusable(const void *vpd, size_t size, unsigned int rank, u64 *dpus)
{
	struct dpu_vpd_header header;
	struct dpu_vpd_repair repair;
	u64 unusable;

	if (size < sizeof(header))
		return -EINVAL;
	memcpy(&header, vpd, sizeof(header));
	/* The count of ranks is not checked: the vendor's tools leave it at 0. */
	if (memcmp(header.magic, DPU_VPD_MAGIC, sizeof(header.magic)) ||
	    header.version != DPU_VPD_VERSION || header.size < sizeof(header) ||
	    rank >= DPU_VPD_MAX_RANKS)
		return -EINVAL;
	if (header.nr_repairs == DPU_VPD_NEVER_TESTED)
		return -ENODATA;
	if (header.size + header.nr_repairs * sizeof(repair) > size)
		return -EINVAL;

	unusable = header.ranks[rank].disabled | header.ranks[rank].wram_repaired |
		   header.ranks[rank].iram_repaired;
	for (size_t i = 0; i < header.nr_repairs; i++) {
		memcpy(&repair, (const u8 *)vpd + header.size + i * sizeof(repair), sizeof(repair));
		if (repair.ci >= DPU_NR_CIS || repair.member >= DPU_NR_MEMBERS)
			return -EINVAL;
		if (repair.rank == rank)
			unusable |= BIT_ULL(dpu_number(repair.ci, repair.member));
	}
	*dpus = unusable;
	return 0;
}
