// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * -device upmem-dimm-slot,address=ADDRESS: a rank in a memory slot, which is
 * its window and nothing else. The guest learns of it from an SRAT entry, which
 * is for whoever starts QEMU to supply.
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "qapi/error.h"
#include "qemu/module.h"
#include "rank.h"

#define TYPE_UPMEM_SLOT "upmem-dimm-slot"
OBJECT_DECLARE_SIMPLE_TYPE(UpmemSlot, UPMEM_SLOT)

struct UpmemSlot {
    DeviceState parent_obj;

    UpmemRank rank;
    uint64_t address;
};

/* The machine has mapped its RAM by now, and earlier slots their windows. */
static bool address_is_free(uint64_t address, Error **errp)
{
    MemoryRegion *found =
        memory_region_find(get_system_memory(), address, DPU_WINDOW_SIZE).mr;

    if (found) {
        error_setg(errp, "the 8 GiB at address 0x%" PRIx64 " overlap '%s'",
                   address, memory_region_name(found));
        memory_region_unref(found);
    }
    return !found;
}

static void upmem_slot_realize(DeviceState *dev, Error **errp)
{
    UpmemSlot *s = UPMEM_SLOT(dev);

    if (!s->address || s->address % DPU_WINDOW_SIZE) {
        error_setg(errp, "address must be a multiple of 8 GiB, and not 0");
    } else if (!upmem_rank_gates_writes()) {
        error_setg(errp, "a DIMM's mux cannot be emulated under KVM");
    } else if (address_is_free(s->address, errp) &&
               upmem_rank_realize(&s->rank, errp)) {
        memory_region_add_subregion(get_system_memory(), s->address,
                                    &s->rank.window);
    }
}

static void upmem_slot_init(Object *obj)
{
    upmem_rank_init(&UPMEM_SLOT(obj)->rank, obj);
}

static void upmem_slot_finalize(Object *obj)
{
    upmem_rank_finalize(&UPMEM_SLOT(obj)->rank);
}

DEFINE_UPMEM_PROPERTIES(upmem_slot_properties, UpmemSlot,
                        DEFINE_PROP_UINT64("address", UpmemSlot, address, 0));

static void upmem_slot_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "One rank of an UPMEM DIMM, in a memory slot";
    dc->realize = upmem_slot_realize;
    dc->hotpluggable = false;
    dc->vmsd = &upmem_rank_vmstate;
    device_class_set_props(dc, upmem_slot_properties);
    set_bit(DEVICE_CATEGORY_MISC, dc->categories);
}

static const TypeInfo upmem_slot_types[] = {
    {
        .name = TYPE_UPMEM_SLOT,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(UpmemSlot),
        .instance_init = upmem_slot_init,
        .instance_finalize = upmem_slot_finalize,
        .class_init = upmem_slot_class_init,
    },
};

DEFINE_TYPES(upmem_slot_types)
