/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where QEMU 7.2 and 10.0 differ. The device uses the names of 10.0. */
#ifndef UPMEM_COMPAT_H
#define UPMEM_COMPAT_H

#include "hw/pci/pci.h"
#include "hw/qdev-properties.h"
#include "qemu/main-loop.h"

#if QEMU_VERSION_MAJOR >= 10

#include "hw/pci/pci_device.h"
#include "system/kvm.h"
#include "system/tcg.h"

#define UPMEM_CONST_PROPERTIES const
#define UPMEM_END_OF_PROPERTIES

#else

#include "sysemu/kvm.h"
#include "sysemu/tcg.h"

#define UPMEM_CONST_PROPERTIES
#define UPMEM_END_OF_PROPERTIES DEFINE_PROP_END_OF_LIST()

#define bql_lock() qemu_mutex_lock_iothread()
#define bql_unlock() qemu_mutex_unlock_iothread()
#define qemu_cond_wait_bql(cond) qemu_cond_wait_iothread(cond)
#define device_class_set_legacy_reset(dc, function) ((dc)->reset = (function))

#endif

#endif
