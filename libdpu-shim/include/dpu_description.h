/* SPDX-License-Identifier: MIT */
/* What a rank is, and how its profile set it up. dpu_management.h hands these out. */
#ifndef DPU_DESCRIPTION_H
#define DPU_DESCRIPTION_H

#include <stdbool.h>
#include <stdint.h>

#include <dpu_hw_description.h>
#include <dpu_target.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For reading only: a change here does not reach the rank. */
struct _dpu_description_t {
	struct dpu_hw_description_t hw;
	dpu_type_t type;
	struct {
		bool mram_access_by_dpu_only, api_must_switch_mram_mux, init_mram_mux;
		bool do_iram_repair, do_wram_repair, ignore_vpd;
		bool enable_cycle_accurate_behavior, disable_api_safe_checks;
		bool disable_reset_on_alloc, ila_control_refresh;
	} configuration;

	/* The rest belongs to the library. */
	uint32_t refcount;
	struct {
		void *data;
		void (*free)(void *data);
	} _internals;
};

typedef struct _dpu_description_t *dpu_description_t;

/* Take and drop a reference. The last drop frees the description. */
void dpu_acquire_description(dpu_description_t description);
void dpu_free_description(dpu_description_t description);

#ifdef __cplusplus
}
#endif

#endif
