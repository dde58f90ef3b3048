# SPDX-License-Identifier: MIT
"""The ACPI table that puts CPUs, RAM and ranks on NUMA nodes (ACPI 6.5, section 5.2.16)."""

import struct

ENABLED = 1
# The flag by which a server's firmware marks ranks.
PIM = 8


def header() -> bytes:
    """What follows the common header of ACPI tables, which QEMU supplies."""
    return struct.pack("<I8x", 1)


def processor(node: int, apic_id: int) -> bytes:
    return struct.pack("<BBBBI8x", 0, 16, node, apic_id, ENABLED)


def memory(node: int, base: int, size: int, flags: int = 0) -> bytes:
    return struct.pack("<BBI2xQQ4xI8x", 1, 40, node, base, size, ENABLED | flags)
