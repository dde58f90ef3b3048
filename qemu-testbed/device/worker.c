// SPDX-License-Identifier: GPL-2.0-or-later
/* The slow work of the PCI device, on a thread of its own: DMA and clearing. */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "qemu/rcu.h"
#include "pci.h"

#define DESC_FLAGS (DPU_PCI_DESC_TO_MRAM | DPU_PCI_DESC_ZERO)

/* RAM only, so that a descriptor cannot aim the engine at a register. */
static bool bus_access(UpmemPci *s, uint64_t address, void *buffer,
                       uint32_t size, DMADirection direction)
{
    return pci_dma_rw(PCI_DEVICE(s), address, buffer, size, direction,
                      (MemTxAttrs){ .memory = true }) == MEMTX_OK;
}

/* The last byte of the bus is an address like any other. */
static bool wraps(uint64_t address, uint64_t size)
{
    return size && size - 1 > UINT64_MAX - address;
}

static bool ring_is_valid(const UpmemRing *ring)
{
    uint64_t bytes = (uint64_t)ring->size * sizeof(struct dpu_pci_descriptor);

    return is_power_of_2(ring->size) && ring->size <= DPU_PCI_MAX_RING_SIZE &&
           ring->tail - ring->head <= ring->size && !wraps(ring->base, bytes);
}

static bool descriptor_is_valid(const struct dpu_pci_descriptor *desc)
{
    if (desc->reserved || (desc->flags & ~DESC_FLAGS) ||
        (uint64_t)desc->mram_address + desc->length > DPU_MRAM_SIZE) {
        return false;
    }
    if (desc->flags & DPU_PCI_DESC_ZERO) {
        return desc->flags & DPU_PCI_DESC_TO_MRAM;
    }
    return !wraps(desc->host_address, desc->length) &&
           (desc->flags & DPU_PCI_DESC_TO_MRAM || is_power_of_2(desc->dpus));
}

/* The guest may change its ring at any time, so only this copy counts. */
static enum dpu_pci_dma_status fetch_descriptor(UpmemPci *s)
{
    UpmemRing *ring = &s->ring;
    struct dpu_pci_descriptor *desc = &ring->left;

    if (!ring_is_valid(ring)) {
        return DPU_PCI_DMA_BAD_RING;
    }
    if (!bus_access(s, ring->base + ring->head % ring->size * sizeof(*desc),
                    desc, sizeof(*desc), DMA_DIRECTION_TO_DEVICE)) {
        return DPU_PCI_DMA_BUS_ERROR;
    }
    le64_to_cpus(&desc->host_address);
    le64_to_cpus(&desc->dpus);
    le32_to_cpus(&desc->mram_address);
    le32_to_cpus(&desc->length);
    le32_to_cpus(&desc->flags);
    return descriptor_is_valid(desc) ? DPU_PCI_DMA_OK
                                     : DPU_PCI_DMA_BAD_DESCRIPTOR;
}

static bool write_chunk(UpmemPci *s, const struct dpu_pci_descriptor *desc,
                        uint32_t size)
{
    unsigned dpu;

    if (desc->flags & DPU_PCI_DESC_ZERO) {
        memset(s->chunk, 0, size);
    } else if (!bus_access(s, desc->host_address, s->chunk, size,
                           DMA_DIRECTION_TO_DEVICE)) {
        return false;
    }
    bql_unlock();
    dpu_for_each_bit(dpu, desc->dpus)
    {
        dpu_model_write_mram(s->rank.model, dpu, desc->mram_address, s->chunk,
                             size);
    }
    bql_lock();
    return true;
}

static bool read_chunk(UpmemPci *s, const struct dpu_pci_descriptor *desc,
                       uint32_t size)
{
    bql_unlock();
    dpu_model_read_mram(s->rank.model, ctz64(desc->dpus), desc->mram_address,
                        s->chunk, size);
    bql_lock();
    /* The guest may have freed the buffer of a device that went meanwhile. */
    return !s->unplugged && !s->reset_wanted &&
           bus_access(s, desc->host_address, s->chunk, size,
                      DMA_DIRECTION_FROM_DEVICE);
}

static enum dpu_pci_dma_status move_chunk(UpmemPci *s)
{
    UpmemRing *ring = &s->ring;
    struct dpu_pci_descriptor *desc = &ring->left;
    enum dpu_pci_dma_status status;
    uint32_t size;

    if (s->rank.fault == UPMEM_FAULT_DMA_FAIL) {
        return DPU_PCI_DMA_BUS_ERROR;
    }
    if (!ring->started) {
        status = fetch_descriptor(s);
        if (status != DPU_PCI_DMA_OK) {
            return status;
        }
    }

    size = MIN(desc->length, UPMEM_DMA_CHUNK);
    if (!(desc->flags & DPU_PCI_DESC_TO_MRAM ? write_chunk(s, desc, size)
                                             : read_chunk(s, desc, size))) {
        return DPU_PCI_DMA_BUS_ERROR;
    }
    desc->host_address += size;
    desc->mram_address += size;
    desc->length -= size;
    ring->started = desc->length;
    if (!ring->started) {
        ring->head++;
    }
    return DPU_PCI_DMA_OK;
}

static bool dma_can_run(const UpmemPci *s)
{
    return s->ring.head != s->ring.tail && s->ring.status == DPU_PCI_DMA_OK &&
           s->rank.fault != UPMEM_FAULT_DMA_HANG &&
           s->rank.fault != UPMEM_FAULT_DMA_STUCK;
}

static void step_dma(UpmemPci *s)
{
    UpmemRing *ring = &s->ring;

    ring->status = move_chunk(s);
    if (s->reset_wanted || s->unplugged) {
        return;
    }
    if (ring->status != DPU_PCI_DMA_OK) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "upmem: DMA status %d at descriptor %" PRIu32 "\n",
                      ring->status, ring->head);
    }
    if (ring->status != DPU_PCI_DMA_OK || ring->head == ring->tail) {
        upmem_pci_interrupt(s, DPU_PCI_IRQ_DMA);
    }
}

static void reset_dma(UpmemPci *s)
{
    s->ring = (UpmemRing){ .base = s->ring.base, .size = s->ring.size };
    s->reset_wanted = false;
}

static void clear(UpmemPci *s)
{
    bql_unlock();
    upmem_rank_clear(&s->rank);
    bql_lock();
    s->clear_wanted = false;
    upmem_pci_interrupt(s, DPU_PCI_IRQ_CLEAR);
}

static void *worker(void *opaque)
{
    UpmemPci *s = opaque;

    rcu_register_thread();
    bql_lock();
    while (!s->unplugged) {
        if (s->reset_wanted && s->rank.fault != UPMEM_FAULT_DMA_STUCK) {
            reset_dma(s);
        } else if (s->clear_wanted) {
            clear(s);
        } else if (dma_can_run(s)) {
            step_dma(s);
        } else {
            qemu_cond_wait_bql(&s->work);
        }
    }
    object_unref(s);
    bql_unlock();
    rcu_unregister_thread();
    return NULL;
}

/* Detached, because an unplug holds the BQL and so could not join it. */
void upmem_pci_start_worker(UpmemPci *s)
{
    QemuThread thread;

    qemu_thread_create(&thread, "upmem-dma", worker, object_ref(s),
                       QEMU_THREAD_DETACHED);
}
