# SPDX-License-Identifier: MIT
"""The emulated machine, as arguments for QEMU."""

import json
from pathlib import Path

from . import GIB, firmware
from .options import CHIP_IDS, Options

WINDOW_SIZE = 8 * GIB
LOW_RAM = 2 * GIB
HIGH_RAM_BASE = 4 * GIB
# Above RAM and the 64-bit PCI hole.
DIMM_BASE = 128 * GIB

# Neither nibble map is its own inverse, so mixing up the two directions shows.
STRICT_WIRING = 0x8D39
STRICT_DEAD_DPUS = 1 << 13 | 1 << 42

Device = dict[str, str | int | bool]


def dimm_address(rank: int) -> int:
    return DIMM_BASE + rank * WINDOW_SIZE


def serial(rank: int) -> int:
    return rank + 1


def dead_dpus(options: Options, rank: int) -> int:
    if rank != options.ranks - 1:
        return 0
    if options.dead_dpus is not None:
        return options.dead_dpus
    return STRICT_DEAD_DPUS if options.strict and options.device == "dimm" else 0


def rank_device(options: Options, rank: int) -> Device:
    """As both -device and device_add take it."""
    device: Device = {
        "id": f"rank{rank}",
        "chip-id": CHIP_IDS[options.chip],
        "serial": serial(rank),
        "dead-dpus": dead_dpus(options, rank),
    }
    if options.strict:
        device |= {"strict": True, "seed": options.seed ^ rank, "wiring": STRICT_WIRING,
                   "swap-nibbles": rank % 2 == 0}
    if options.device == "dimm":
        return device | {"driver": "upmem-dimm-slot", "address": dimm_address(rank)}
    return device | {"driver": "upmem-dimm", "bus": f"port{rank}"}


def rank_arguments(options: Options) -> list[str]:
    arguments = []
    for rank in range(options.ranks):
        if options.device == "pci":
            arguments += ["-device", f"pcie-root-port,id=port{rank},chassis={rank + 1},"
                          f"addr={rank + 2:#x},io-reserve=0"]
        arguments += ["-device", json.dumps(rank_device(options, rank))]
    return arguments


def high_ram(image: Path) -> int:
    """There is always some, so that DMA needs 64-bit addresses."""
    # The archive and its unpacked files exist at once.
    return GIB + 2 * image.stat().st_size // GIB * GIB


def affinity_table(options: Options, high: int) -> bytes:
    nodes = 2 if options.ranks > 1 else 1
    return b"".join([
        firmware.srat_header(),
        *(firmware.srat_processor(cpu % nodes, cpu) for cpu in range(options.cpus)),
        firmware.srat_memory(0, 0, LOW_RAM),
        firmware.srat_memory(nodes - 1, HIGH_RAM_BASE, high),
        *(firmware.srat_memory(rank % nodes, dimm_address(rank), WINDOW_SIZE, firmware.PIM)
          for rank in range(options.ranks)),
    ])


def slot_name(rank: int) -> str:
    """Ranks alternate between two sockets, where each channel takes two."""
    return f"CPU{rank % 2 + 1}_DIMM_{chr(ord('A') + rank // 4)}{rank // 2 % 2 + 1}"


def firmware_arguments(options: Options, high: int, scratch: Path) -> list[str]:
    # With -numa, QEMU would put an SRAT of its own first.
    (scratch / "srat").write_bytes(affinity_table(options, high))
    arguments = ["-acpitable", "sig=SRAT,rev=3,data=srat", "-smbios", "type=1,manufacturer=UPMEM"]
    for rank in sorted(range(options.ranks), key=slot_name):
        entry = firmware.smbios_memory_device(rank, WINDOW_SIZE, slot_name(rank),
                                              f"{serial(rank):08X}")
        (scratch / f"smbios{rank}").write_bytes(entry)
        arguments += ["-smbios", f"file=smbios{rank}"]
    return arguments


def kernel_command_line(options: Options) -> str:
    words = ["rdinit=/testbed/init", "console=ttyS0", "loglevel=5", "oops=panic", "panic=-1",
             "slub_debug=FZPU", "transparent_hugepage=always",
             # These save time, or spare a loaded host some false alarms.
             "mitigations=off", "cryptomgr.notests", "no_timer_check", "tsc=reliable"]
    words += ["iommu.strict=1", f"intel_iommu={'on' if options.iommu else 'off'}"]
    if options.virtio_iommu:
        # The kernel then hands out addresses from the top of the range downwards.
        words.append("iommu.forcedac=1")
    if options.gdb:
        words.append("nokaslr")
    if options.device == "dimm" and options.ranks:
        words.append(f"memmap={options.ranks * WINDOW_SIZE:#x}${DIMM_BASE:#x}")
    return " ".join([*words, options.kernel_args])


def arguments(options: Options, kernel: Path, image: Path) -> list[str]:
    """QEMU must run in the directory of `image`."""
    high = high_ram(image)
    result = [
        "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none",
        "-L", "/usr/share/qemu", "-L", "/usr/share/seabios",
        "-machine", f"q35,max-ram-below-4g={LOW_RAM},sata=off,smbus=off",
        "-accel", "kvm" if options.kvm else "tcg",
        "-cpu", "max,la57=off",
        # Each in a socket of its own, which no NUMA node may split.
        "-smp", f"{options.cpus},sockets={options.cpus}",
        "-m", f"{(LOW_RAM + high) // GIB}G",
        "-kernel", str(kernel / "vmlinuz"), "-initrd", image.name,
        "-append", kernel_command_line(options),
    ]
    if options.iommu:
        result += ["-device", "intel-iommu,intremap=off"]
    if options.virtio_iommu:
        result += ["-device", "virtio-iommu-pci,addr=0x1e"]
    if options.device == "dimm":
        result += firmware_arguments(options, high, image.parent)
    return result + rank_arguments(options)
