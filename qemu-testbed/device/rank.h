/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A rank as both forms of the device show it: the model, and the window on it.
 * docs/device.md describes the behaviour and the properties.
 *
 * The BQL protects every field. The model does its own locking.
 */
#ifndef UPMEM_RANK_H
#define UPMEM_RANK_H

#include "compat.h"
#include "common/window.h"
#include "common/wiring.h"
#include "model/model.h"

#define UPMEM_FCK_MHZ 700
#define UPMEM_DIVIDER 2

typedef enum UpmemFault {
    UPMEM_FAULT_NONE,
    UPMEM_FAULT_CI_SILENT,
    UPMEM_FAULT_DMA_FAIL,
    UPMEM_FAULT_DMA_HANG,
    UPMEM_FAULT_IRQ_LOST,
    UPMEM_FAULT_VANISH,
} UpmemFault;

typedef struct UpmemRank {
    /* The properties set some of it, and the owner may set the event. */
    struct dpu_model_config config;
    struct dpu_model *model;
    Object *owner;
    UpmemFault fault;
    /* Optional: the fault property has been set. */
    void (*fault_changed)(Object *owner);

    /* The window is the RAM, under the gate, under the control pages. */
    MemoryRegion window;
    MemoryRegion ram;
    MemoryRegion gate;
    MemoryRegion control;
    bool gate_wanted;

    uint8_t command[DPU_LINE_SIZE];
    uint64_t command_bytes; /* those written so far */
    uint8_t result[DPU_LINE_SIZE];
} UpmemRank;

/* Ends the properties of a device whose struct S has a member "rank". */
/* clang-format off */
#define DEFINE_UPMEM_RANK_PROPERTIES(S)                                        \
    DEFINE_PROP_UINT8("chip-id", struct S, rank.config.chip_id,                \
                      DPU_CHIP_ID_DIMM),                                       \
    DEFINE_PROP_UINT64("dead-dpus", struct S, rank.config.dead_dpus, 0),       \
    DEFINE_PROP_UINT32("serial", struct S, rank.config.serial, 0),             \
    DEFINE_PROP_BOOL("strict", struct S, rank.config.strict, false),           \
    DEFINE_PROP_UINT64("seed", struct S, rank.config.seed, 1),                 \
    DEFINE_PROP_UINT16("wiring", struct S, rank.config.wiring,                 \
                       DPU_WIRING_STRAIGHT),                                   \
    DEFINE_PROP_BOOL("swap-nibbles", struct S, rank.config.swap_nibbles,       \
                     false),                                                   \
    UPMEM_END_OF_PROPERTIES
/* clang-format on */

/* The model cannot be saved, so this forbids migration. */
extern const VMStateDescription upmem_rank_vmstate;

/* For the owner's instance_init, realize, unrealize and instance_finalize. */
void upmem_rank_init(UpmemRank *rank, Object *owner);
bool upmem_rank_realize(UpmemRank *rank, Error **errp);
void upmem_rank_unrealize(UpmemRank *rank);
void upmem_rank_finalize(UpmemRank *rank);

/* Whether the window drops writes to an MRAM that is with its DPU. */
bool upmem_rank_gates_writes(void);

/* Zeroes every memory and register. It is slow: call it without the BQL. */
void upmem_rank_clear(UpmemRank *rank);

#endif
