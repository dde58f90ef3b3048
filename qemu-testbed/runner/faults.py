# SPDX-License-Identifier: MIT
"""Serves the guest's testbed-fault command, by way of QMP."""

from .machine import rank_device
from .monitor import Monitor, Refusal
from .options import Options

FAULTS = {
    "pci": ("none", "ci-silent", "dma-fail", "dma-hang", "dma-stuck", "irq-lost", "vanish",
            "chip-silent", "hot", "dpu-stall", "unplug", "plug"),
    "dimm": ("none", "ci-silent", "vanish", "chip-silent", "hot", "vpd-damaged", "vpd-untested",
             "mcu-silent", "dpu-stall"),
}


def inject(options: Options, monitor: Monitor, request: str) -> None:
    rank, _, fault = request.strip().partition(" ")
    if rank not in map(str, range(options.ranks)):
        raise Refusal(f"no rank '{rank}': there are {options.ranks}, counted from 0")
    if fault not in FAULTS[options.device]:
        raise Refusal(f"no fault '{fault}': --device {options.device} has "
                      + ", ".join(FAULTS[options.device]))
    device = rank_device(options, int(rank))
    if fault == "plug":
        monitor.execute("device_add", **device)
    elif fault == "unplug":
        monitor.unplug(str(device["id"]))
    else:
        monitor.execute("qom-set", path=f"/machine/peripheral/{device['id']}",
                        property="fault", value=fault)
