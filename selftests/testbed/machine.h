/* SPDX-License-Identifier: MIT */
/*
 * QEMU with one PCI device and no CPU that runs. Over the qtest protocol, the test makes the
 * accesses that a guest would. If QEMU dies, the next access fails the test.
 */
#ifndef DPU_SELFTESTS_TESTBED_MACHINE_H
#define DPU_SELFTESTS_TESTBED_MACHINE_H

#include "common/control.h"
#include "common/pci-device.h"
#include "common/window.h"
#include "selftests/harness/test.h"

/* The physical memory map. The device's interrupt writes 1 to the word at MSI_ADDRESS. */
#define MSI_ADDRESS 0x100000
#define RING_ADDRESS 0x200000
#define DATA_ADDRESS 0x400000
#define RAM_SIZE 0x8000000
#define REGISTERS_ADDRESS 0xe0000000ULL
#define WINDOW_ADDRESS 0x400000000ULL

/* @properties follow the device's name. One machine runs at a time, until machine_stop(). */
void machine_start(const char *properties);
/* These two are fixtures. The set-up starts a plain device and resets its rank. */
int machine_setup(void **state);
int machine_stop(void **state);

#define DEVICE_TEST(name) TEST_WITH(name, machine_setup, machine_stop)

void bus_write(u64 address, const void *data, size_t size);
void bus_read(u64 address, void *data, size_t size);
void config_write(u8 offset, u32 value);
u32 config_read(u8 offset);
void register_write(u32 offset, u32 value);
u32 register_read(u32 offset);
void await_register(u32 offset, u32 value);

/* Whether an interrupt has come since the last call. */
bool take_interrupt(void);
void await_interrupt(void);

void set_fault(const char *fault);

/* The control interface, through the window. */
struct dpu_link *machine_link(void);
void reset_rank(void);

/* One DPU's MRAM, through the window. Both @address and @size are multiples of 8. */
void window_read(unsigned int dpu, u32 address, u8 *data, u32 size);

#endif
