// SPDX-License-Identifier: GPL-2.0-or-later
/* The PCI device's registers, interrupt and life cycle. */

#include "qemu/osdep.h"
#include "hw/pci/msi.h"
#include "qapi/error.h"
#include "qemu/log.h"
#include "qemu/module.h"
#include "pci.h"

#define IRQ_ALL (DPU_PCI_IRQ_DMA | DPU_PCI_IRQ_DPUS | DPU_PCI_IRQ_CLEAR)

static bool vanished(const UpmemPci *s)
{
    return s->rank.fault == UPMEM_FAULT_VANISH;
}

void upmem_pci_interrupt(UpmemPci *s, uint32_t events)
{
    s->irq_status |= events;
    if ((events & s->irq_enable) && !s->unplugged && !vanished(s) &&
        s->rank.fault != UPMEM_FAULT_IRQ_LOST && msi_enabled(PCI_DEVICE(s))) {
        msi_notify(PCI_DEVICE(s), 0);
    }
}

/* Also before each use of the status, so that it does not lag the main loop. */
static void deliver_dpu_event(void *opaque)
{
    UpmemPci *s = opaque;

    if (qatomic_xchg(&s->dpu_event, false)) {
        upmem_pci_interrupt(s, DPU_PCI_IRQ_DPUS);
    }
}

/* From any thread. */
static void dpus_stopped(void *opaque)
{
    UpmemPci *s = opaque;

    qatomic_set(&s->dpu_event, true);
    qemu_bh_schedule(s->dpu_event_bh);
}

static void wake_worker(UpmemPci *s)
{
    qemu_cond_signal(&s->work);
}

/* A device that lost its link does not come back to its old descriptors. */
static void fault_changed(Object *obj)
{
    UpmemPci *s = UPMEM_PCI(obj);

    s->reset_wanted |= vanished(s);
    wake_worker(s);
}

static uint64_t registers_read(void *opaque, hwaddr addr, unsigned size)
{
    UpmemPci *s = opaque;

    if (vanished(s)) {
        return UINT32_MAX;
    }
    switch (addr) {
    case DPU_PCI_MAGIC:
        return DPU_PCI_MAGIC_VALUE;
    case DPU_PCI_CAPABILITIES:
        return DPU_PCI_CAP_DMA | DPU_PCI_CAP_CLEAR | DPU_PCI_CAP_COHERENT |
               DPU_PCI_CAP_SPLIT_COMMANDS |
               (upmem_rank_gates_writes() ? DPU_PCI_CAP_MUX_GATES_WRITES : 0);
    case DPU_PCI_FCK_MHZ:
        return UPMEM_FCK_MHZ;
    case DPU_PCI_DIVIDER:
        return UPMEM_DIVIDER;
    case DPU_PCI_DEAD_DPUS_LOW:
        return extract64(s->rank.config.dead_dpus, 0, 32);
    case DPU_PCI_DEAD_DPUS_HIGH:
        return extract64(s->rank.config.dead_dpus, 32, 32);
    case DPU_PCI_IRQ_STATUS:
        deliver_dpu_event(s);
        return s->irq_status;
    case DPU_PCI_IRQ_ENABLE:
        return s->irq_enable;
    case DPU_PCI_CLEAR:
        return s->clear_wanted;
    case DPU_PCI_RING_BASE_LOW:
        return extract64(s->ring.base, 0, 32);
    case DPU_PCI_RING_BASE_HIGH:
        return extract64(s->ring.base, 32, 32);
    case DPU_PCI_RING_SIZE:
        return s->ring.size;
    case DPU_PCI_RING_TAIL:
        return s->ring.tail;
    case DPU_PCI_RING_HEAD:
        return s->ring.head;
    case DPU_PCI_DMA_STATUS:
        return s->ring.status;
    case DPU_PCI_DMA_RESET:
        return s->reset_wanted;
    default:
        qemu_log_mask(LOG_GUEST_ERROR,
                      "upmem: no register to read at 0x%" HWADDR_PRIx "\n",
                      addr);
        return 0;
    }
}

static void registers_write(void *opaque, hwaddr addr, uint64_t value,
                            unsigned size)
{
    UpmemPci *s = opaque;

    if (vanished(s)) {
        return;
    }
    switch (addr) {
    case DPU_PCI_IRQ_STATUS:
        deliver_dpu_event(s);
        s->irq_status &= ~value;
        break;
    case DPU_PCI_IRQ_ENABLE:
        s->irq_enable = value & IRQ_ALL;
        break;
    case DPU_PCI_RING_BASE_LOW:
        s->ring.base = deposit64(s->ring.base, 0, 32, value);
        break;
    case DPU_PCI_RING_BASE_HIGH:
        s->ring.base = deposit64(s->ring.base, 32, 32, value);
        break;
    case DPU_PCI_RING_SIZE:
        s->ring.size = value;
        break;
    case DPU_PCI_RING_TAIL:
        s->ring.tail = value;
        wake_worker(s);
        break;
    case DPU_PCI_DMA_RESET:
        s->reset_wanted |= value & 1;
        wake_worker(s);
        break;
    case DPU_PCI_CLEAR:
        s->clear_wanted |= value & 1;
        wake_worker(s);
        break;
    default:
        qemu_log_mask(LOG_GUEST_ERROR,
                      "upmem: no register to write at 0x%" HWADDR_PRIx "\n",
                      addr);
    }
}

static const MemoryRegionOps registers_ops = {
    .read = registers_read,
    .write = registers_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 4, .max_access_size = 4 },
};

static uint32_t config_read(PCIDevice *pdev, uint32_t addr, int size)
{
    return vanished(UPMEM_PCI(pdev))
               ? MAKE_64BIT_MASK(0, 8 * size)
               : pci_default_read_config(pdev, addr, size);
}

static void config_write(PCIDevice *pdev, uint32_t addr, uint32_t value,
                         int size)
{
    if (!vanished(UPMEM_PCI(pdev))) {
        pci_default_write_config(pdev, addr, value, size);
    }
}

static void upmem_pci_realize(PCIDevice *pdev, Error **errp)
{
    UpmemPci *s = UPMEM_PCI(pdev);

    if (!upmem_rank_realize(&s->rank, errp)) {
        return;
    }
    if (msi_init(pdev, 0, 1, true, false, errp)) {
        upmem_rank_unrealize(&s->rank);
        return;
    }
    if (pci_bus_is_express(pci_get_bus(pdev))) {
        pcie_endpoint_cap_init(pdev, 0);
    }
    memory_region_init_io(&s->registers, OBJECT(s), &registers_ops, s,
                          "upmem-registers", DPU_PCI_REGISTERS_SIZE);
    pci_register_bar(pdev, DPU_PCI_BAR_REGISTERS, PCI_BASE_ADDRESS_SPACE_MEMORY,
                     &s->registers);
    pci_register_bar(pdev, DPU_PCI_BAR_WINDOW,
                     PCI_BASE_ADDRESS_SPACE_MEMORY |
                         PCI_BASE_ADDRESS_MEM_TYPE_64 |
                         PCI_BASE_ADDRESS_MEM_PREFETCH,
                     &s->rank.window);
    upmem_pci_start_worker(s);
}

static void upmem_pci_exit(PCIDevice *pdev)
{
    UpmemPci *s = UPMEM_PCI(pdev);

    s->unplugged = true;
    wake_worker(s);
    upmem_rank_unrealize(&s->rank);
    if (pci_bus_is_express(pci_get_bus(pdev))) {
        pcie_cap_exit(pdev);
    }
    msi_uninit(pdev);
}

/* The rank keeps its state, as a DIMM would. */
static void upmem_pci_reset(DeviceState *dev)
{
    UpmemPci *s = UPMEM_PCI(dev);

    s->irq_status = 0;
    s->irq_enable = 0;
    s->ring.base = 0;
    s->ring.size = 0;
    s->reset_wanted = true;
    wake_worker(s);
}

static void upmem_pci_init(Object *obj)
{
    UpmemPci *s = UPMEM_PCI(obj);

    qemu_cond_init(&s->work);
    s->dpu_event_bh = qemu_bh_new(deliver_dpu_event, s);
    upmem_rank_init(&s->rank, obj);
    s->rank.fault_changed = fault_changed;
    s->rank.config.event = dpus_stopped;
    s->rank.config.context = s;
}

static void upmem_pci_finalize(Object *obj)
{
    UpmemPci *s = UPMEM_PCI(obj);

    upmem_rank_finalize(&s->rank);
    qemu_bh_delete(s->dpu_event_bh);
    qemu_cond_destroy(&s->work);
}

DEFINE_UPMEM_PROPERTIES(upmem_pci_properties, UpmemPci);

static void upmem_pci_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    PCIDeviceClass *pc = PCI_DEVICE_CLASS(klass);

    pc->realize = upmem_pci_realize;
    pc->exit = upmem_pci_exit;
    pc->config_read = config_read;
    pc->config_write = config_write;
    pc->vendor_id = DPU_PCI_VENDOR_ID;
    pc->device_id = DPU_PCI_DEVICE_ID;
    pc->revision = 1;
    pc->class_id = PCI_CLASS_MEMORY_OTHER;
    dc->desc = "One rank of an UPMEM DIMM, with a DMA engine";
    dc->vmsd = &upmem_rank_vmstate;
    device_class_set_legacy_reset(dc, upmem_pci_reset);
    device_class_set_props(dc, upmem_pci_properties);
    set_bit(DEVICE_CATEGORY_MISC, dc->categories);
}

static const TypeInfo upmem_pci_types[] = {
    {
        .name = TYPE_UPMEM_PCI,
        .parent = TYPE_PCI_DEVICE,
        .instance_size = sizeof(UpmemPci),
        .instance_init = upmem_pci_init,
        .instance_finalize = upmem_pci_finalize,
        .class_init = upmem_pci_class_init,
        .interfaces = (InterfaceInfo[]){ { INTERFACE_PCIE_DEVICE }, {} },
    },
};

DEFINE_TYPES(upmem_pci_types)
