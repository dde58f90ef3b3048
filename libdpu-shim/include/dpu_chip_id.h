/* SPDX-License-Identifier: MIT */
/* What a control interface answers when asked which chip it is. */
#ifndef DPU_CHIP_ID_H
#define DPU_CHIP_ID_H

/* Ids below 64 are v1A and the others v1B. The "fun" ids are simulators; DIMMs are "asic8". */
typedef enum _dpu_chip_id_e {
	vD,
	vD_cas,
	vD_fun,
	vD_asic1,
	vD_asic8,
	vD_fpga1,
	vD_fpga8,
	vD_asic4,
	vD_fpga4,
	vD_fun_v1_4 = 0x42,
	vD_asic1_v1_4,
	vD_asic8_v1_4,
	vD_fpga1_v1_4,
	vD_fpga8_v1_4,
	vD_asic4_v1_4,
	vD_fpga4_v1_4
} dpu_chip_id_e;

#endif
