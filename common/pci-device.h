/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The emulated PCI device, one rank each. docs/device.md explains how to drive it. */
#ifndef DPU_COMMON_PCI_DEVICE_H
#define DPU_COMMON_PCI_DEVICE_H

#include "common/types.h"

#define DPU_PCI_VENDOR_ID 0x1234
#define DPU_PCI_DEVICE_ID 0x0d70
#define DPU_PCI_BAR_REGISTERS 0
#define DPU_PCI_BAR_WINDOW 2
#define DPU_PCI_REGISTERS_SIZE 0x1000

/* Registers have 32 bits. A device that has vanished reads all ones. */
enum dpu_pci_register {
	DPU_PCI_MAGIC = 0x00, /* ro: DPU_PCI_MAGIC_VALUE */
	DPU_PCI_CAPABILITIES = 0x04, /* ro: DPU_PCI_CAP_* */
	DPU_PCI_FCK_MHZ = 0x08, /* ro */
	DPU_PCI_DIVIDER = 0x0c, /* ro: the smallest clock divider */
	DPU_PCI_DEAD_DPUS_LOW = 0x10, /* ro */
	DPU_PCI_DEAD_DPUS_HIGH = 0x14, /* ro */
	DPU_PCI_IRQ_STATUS = 0x20, /* DPU_PCI_IRQ_*; write ones to clear */
	DPU_PCI_IRQ_ENABLE = 0x24, /* each enabled event sends the one MSI vector */
	DPU_PCI_CLEAR = 0x28, /* write 1 to zero every memory and register; reads 1 until done */
	DPU_PCI_RING_BASE_LOW = 0x40, /* bus address of the descriptors */
	DPU_PCI_RING_BASE_HIGH = 0x44,
	DPU_PCI_RING_SIZE = 0x48, /* descriptors: a power of two up to DPU_PCI_MAX_RING_SIZE */
	DPU_PCI_RING_TAIL = 0x4c, /* count of descriptors given, modulo 2^32; a write starts them */
	DPU_PCI_RING_HEAD = 0x50, /* ro: count of descriptors finished, modulo 2^32 */
	DPU_PCI_DMA_STATUS = 0x54, /* ro: enum dpu_pci_dma_status */
	/* Write 1 to abort and to zero head, tail and status; reads 1 until that is done. */
	DPU_PCI_DMA_RESET = 0x58,
};

#define DPU_PCI_MAGIC_VALUE 0x31555044 /* "DPU1" */
#define DPU_PCI_MAX_RING_SIZE 65536

#define DPU_PCI_CAP_DMA BIT(0)
#define DPU_PCI_CAP_CLEAR BIT(1)
#define DPU_PCI_CAP_COHERENT BIT(2)
#define DPU_PCI_CAP_SPLIT_COMMANDS BIT(3)
#define DPU_PCI_CAP_MUX_GATES_WRITES BIT(4)

/* The head has reached the tail, or the engine has halted on an error. */
#define DPU_PCI_IRQ_DMA BIT(0)
/* The last running DPU has stopped, or a DPU has faulted. */
#define DPU_PCI_IRQ_DPUS BIT(1)
#define DPU_PCI_IRQ_CLEAR BIT(2)

/* After an error the head stays on the descriptor at fault, until DPU_PCI_DMA_RESET. */
enum dpu_pci_dma_status {
	DPU_PCI_DMA_OK,
	DPU_PCI_DMA_BAD_RING,
	DPU_PCI_DMA_BAD_DESCRIPTOR,
	DPU_PCI_DMA_BUS_ERROR,
};

#define DPU_PCI_DESC_TO_MRAM BIT(0)
/* With DPU_PCI_DESC_TO_MRAM: write zeros, and ignore the host address. */
#define DPU_PCI_DESC_ZERO BIT(1)

/**
 * struct dpu_pci_descriptor - one block, little-endian, with no alignment asked of any field
 * @host_address: bus address of the block
 * @dpus: any set for a write, exactly one DPU for a read. As in the window, an MRAM that is with
 *        its DPU ignores writes and reads as poison.
 * @mram_address: where the block starts in MRAM
 * @length: in bytes
 * @flags: DPU_PCI_DESC_*
 * @reserved: must be 0
 */
struct dpu_pci_descriptor {
	u64 host_address;
	u64 dpus;
	u32 mram_address;
	u32 length;
	u32 flags;
	u32 reserved;
};

#endif
