# SPDX-License-Identifier: MIT
"""Serves the guest's testbed-fault command, by way of QMP."""

import json
import socket
from contextlib import suppress
from typing import Any

from .machine import rank_device
from .options import Options

FAULTS = {
    "pci": ("none", "ci-silent", "dma-fail", "dma-hang", "dma-stuck", "irq-lost", "vanish",
            "unplug", "plug"),
    "dimm": ("none", "ci-silent", "vanish"),
}


class Refusal(Exception):
    """A request that cannot be met. The guest gets the text."""


class Monitor:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.stream = connection.makefile()
        self.deleted: set[str | None] = set()
        self.execute("qmp_capabilities")

    def receive(self) -> dict[str, Any]:
        line = self.stream.readline()
        if not line:
            raise ConnectionError("QEMU has gone")
        message: dict[str, Any] = json.loads(line)
        if message.get("event") == "DEVICE_DELETED":
            self.deleted.add(message["data"].get("device"))
        return message

    def execute(self, command: str, **arguments: object) -> None:
        self.connection.sendall(json.dumps({"execute": command, "arguments": arguments}).encode())
        while "return" not in (message := self.receive()):
            if "error" in message:
                raise Refusal(message["error"]["desc"])

    def unplug(self, name: str) -> None:
        """Returns once the guest has let go of the device."""
        self.deleted.discard(name)
        self.execute("device_del", id=name)
        while name not in self.deleted:
            self.receive()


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


def serve(options: Options, guest: socket.socket, qmp: socket.socket) -> None:
    """Answers each line "RANK FAULT" with "ok" or a reason, until QEMU ends."""
    with suppress(ConnectionError):
        monitor = Monitor(qmp)
        for request in guest.makefile(errors="replace"):
            try:
                inject(options, monitor, request)
                guest.sendall(b"ok\n")
            except Refusal as refusal:
                guest.sendall(f"{refusal}\n".encode())
