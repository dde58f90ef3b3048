/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * -device upmem-dimm: a rank behind PCI Express, with a DMA engine.
 *
 * The BQL protects every field. The worker holds it too, except while it
 * transposes or clears.
 */
#ifndef UPMEM_PCI_H
#define UPMEM_PCI_H

#include "rank.h"
#include "common/pci-device.h"
#include "qemu/units.h"

/* The guest does not choose how long the BQL is held, nor any allocation. */
#define UPMEM_DMA_CHUNK (32 * KiB)

typedef struct UpmemRing {
    uint64_t base;
    uint32_t size;
    uint32_t head;
    uint32_t tail;
    enum dpu_pci_dma_status status;
    /* What is left of the descriptor at the head, if @started. */
    struct dpu_pci_descriptor left;
    bool started;
} UpmemRing;

#define TYPE_UPMEM_PCI "upmem-dimm"
OBJECT_DECLARE_SIMPLE_TYPE(UpmemPci, UPMEM_PCI)

struct UpmemPci {
    PCIDevice parent_obj;

    UpmemRank rank;
    MemoryRegion registers;
    uint32_t irq_status;
    uint32_t irq_enable;
    bool dpu_event; /* atomic: the model sets it without the BQL */
    QEMUBH *dpu_event_bh;

    UpmemRing ring;
    bool reset_wanted;
    bool clear_wanted;
    bool unplugged;
    QemuCond work;
    uint8_t chunk[UPMEM_DMA_CHUNK];
};

void upmem_pci_interrupt(UpmemPci *s, uint32_t events);

/* The worker ends, and drops its reference to @s, once @s is unplugged. */
void upmem_pci_start_worker(UpmemPci *s);

#endif
