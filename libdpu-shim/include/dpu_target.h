/* SPDX-License-Identifier: MIT */
/* Kinds of backend. This library has two: FUNCTIONAL_SIMULATOR and HW. */
#ifndef DPU_TARGET_H
#define DPU_TARGET_H

#include <stdbool.h>
#include <string.h>

typedef enum _dpu_type_t {
	FUNCTIONAL_SIMULATOR,
	CYCLE_ACCURATE_SIMULATOR,
	RTL_SIMULATOR,
	HW,
	BACKUP_SPI,
	SCENARIO,
	NB_OF_DPU_TYPES
} dpu_type_t;

/* The name of the enumerator, or "UNKNOWN". */
static inline const char *dpu_type_to_string(dpu_type_t type)
{
	static const char *const names[NB_OF_DPU_TYPES] = {
		"FUNCTIONAL_SIMULATOR", "CYCLE_ACCURATE_SIMULATOR",
		"RTL_SIMULATOR",	"HW",
		"BACKUP_SPI",		"SCENARIO"
	};

	return (unsigned int)type < NB_OF_DPU_TYPES ? names[type] : "UNKNOWN";
}

/* Reads a value of the profile key "backend". Returns false, leaving @type, if it is not one. */
static inline bool dpu_type_from_profile_string(const char *value, dpu_type_t *type)
{
	static const char *const values[NB_OF_DPU_TYPES] = { "simulator", "cas", "model",
							     "hw",	  "spi", "scenario" };
	int i;

	for (i = 0; i < NB_OF_DPU_TYPES; i++) {
		if (!strcmp(value, values[i])) {
			*type = (dpu_type_t)i;
			return true;
		}
	}
	return false;
}

#endif
