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
    UPMEM_FAULT_DMA_STUCK,
    UPMEM_FAULT_IRQ_LOST,
    UPMEM_FAULT_VANISH,
    UPMEM_FAULT_CHIP_SILENT,
    UPMEM_FAULT_MCU_SILENT,
    UPMEM_FAULT_VPD_DAMAGED,
    UPMEM_FAULT_VPD_UNTESTED,
    UPMEM_FAULT_HOT,
    UPMEM_FAULT_DPU_STALL,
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

/* For a device whose State has a member "rank". Its own properties follow. */
#define DEFINE_UPMEM_PROPERTIES(name, State, ...)                              \
    static UPMEM_CONST_PROPERTIES Property name[] = {                          \
        DEFINE_PROP_UINT8("chip-id", State, rank.config.chip_id,               \
                          DPU_CHIP_ID_DIMM),                                   \
        DEFINE_PROP_UINT64("dead-dpus", State, rank.config.dead_dpus, 0),      \
        DEFINE_PROP_UINT32("serial", State, rank.config.serial, 0),            \
        DEFINE_PROP_BOOL("strict", State, rank.config.strict, false),          \
        DEFINE_PROP_UINT64("seed", State, rank.config.seed, 1),                \
        DEFINE_PROP_UINT16("wiring", State, rank.config.wiring,                \
                           DPU_WIRING_STRAIGHT),                               \
        DEFINE_PROP_BOOL("swap-nibbles", State, rank.config.swap_nibbles,      \
                         false),                                               \
        ##__VA_ARGS__,                                                         \
        UPMEM_END_OF_PROPERTIES                                                \
    }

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
