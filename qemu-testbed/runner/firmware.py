# SPDX-License-Identifier: MIT
"""Entries of the tables in which a server's firmware describes its memory."""

import struct

ENABLED = 1
# The flag by which firmware marks ranks in the SRAT.
PIM = 8


def srat_header() -> bytes:
    """What follows the common header of ACPI tables, which QEMU supplies."""
    return struct.pack("<I8x", 1)


def srat_processor(node: int, apic_id: int) -> bytes:
    return struct.pack("<BBBBI8x", 0, 16, node, apic_id, ENABLED)


def srat_memory(node: int, base: int, size: int, flags: int = 0) -> bytes:
    return struct.pack("<BBI2xQQ4xI8x", 1, 40, node, base, size, ENABLED | flags)


def smbios_memory_device(index: int, size: int, locator: str, serial: str) -> bytes:
    """A structure of type 17, in which strings 1 and 2 are the locator and the serial number."""
    fields = struct.pack("<BBH8xH2xB7xB2x", 17, 0x1B, 0x1100 + index, size >> 20, 1, 2)
    return fields + f"{locator}\0{serial}\0\0".encode()
