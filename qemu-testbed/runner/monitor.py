# SPDX-License-Identifier: MIT
"""QEMU's control channel, QMP."""

import json
import socket
from typing import Any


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
