# SPDX-License-Identifier: MIT
"""One boot of the guest: starts QEMU, passes its output on, and judges the result."""

import math
import os
import re
import shutil
import socket
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from . import EXIT_FAILURE, EXIT_TIMEOUT, Failure, debugger, faults, machine
from .build import QEMU, Built
from .monitor import Monitor, Refusal
from .options import Options

POLL_SECONDS = 0.05
LOG_LINES = 200
# Warnings, oopses, panics, stalls and the debuggers' reports all print a trace. An oops is
# also known by its number, which comes well before the trace.
KERNEL_TROUBLE = re.compile(r"Call Trace:|WARNING:|BUG[: ]|Kernel panic|DMAR: .*fault addr"
                            r"| fault from EP|: [0-9a-f]{4} \[#\d+\]")


def channel_arguments(fault_fd: int, qmp_fd: int) -> list[str]:
    """Output goes to files, so a slow reader never stalls the guest or loses the end."""
    arguments = [
        "-serial", "file:console",
        "-chardev", f"socket,id=qmp,fd={qmp_fd}", "-mon", "qmp,mode=control",
        "-device", "virtio-serial-pci,addr=1,max_ports=6,ioeventfd=off",
        "-chardev", f"socket,id=fault,fd={fault_fd}",
    ]
    for name in ("stdout", "stderr", "status"):
        arguments += ["-chardev", f"file,id={name},path={name}"]
    for name in ("stdout", "stderr", "status", "fault"):
        arguments += ["-device", f"virtserialport,chardev={name},name={name}"]
    return arguments


def interactive_arguments(options: Options) -> list[str]:
    arguments = []
    if options.shell:
        arguments += ["-chardev", "stdio,id=shell,signal=off",
                      "-device", "virtconsole,chardev=shell"]
    if options.gdb:
        arguments += ["-gdb", f"unix:{debugger.SOCKET},server=on,wait=off"]
    return arguments


def serve(options: Options, built: Built, scratch: Path, guest: socket.socket,
          qmp: socket.socket) -> None:
    """Answers each of the guest's requests, a line, with "ok" or a reason, until QEMU ends."""
    with suppress(ConnectionError):
        monitor = Monitor(qmp)
        for request in guest.makefile(errors="replace"):
            try:
                if options.gdb and request.startswith("sections"):
                    debugger.invite(built, scratch, monitor, request.split()[1:])
                else:
                    faults.inject(options, monitor, request)
                guest.sendall(b"ok\n")
            except Refusal as refusal:
                guest.sendall(f"{refusal}\n".encode())


def start(options: Options, built: Built, image: Path) -> subprocess.Popen[bytes]:
    guest, guest_peer = socket.socketpair()
    qmp, qmp_peer = socket.socketpair()
    fds = (guest_peer.fileno(), qmp_peer.fileno())
    with guest_peer, qmp_peer, open(image.parent / "qemu", "wb") as log:
        # QEMU dies with us, however we die.
        qemu = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", QEMU,
             *machine.arguments(options, built.kernel, image), *channel_arguments(*fds),
             *interactive_arguments(options)],
            cwd=image.parent, pass_fds=fds, stderr=log,
            stdin=None if options.shell else subprocess.DEVNULL,
            stdout=None if options.shell else log)
    threading.Thread(target=serve, args=(options, built, image.parent, guest, qmp),
                     daemon=True).start()
    return qemu


def relay(qemu: subprocess.Popen[bytes], scratch: Path, timeout: int | None) -> bool:
    """Passes output on until QEMU ends, or returns False when the time is up."""
    deadline = time.monotonic() + (timeout or math.inf)
    with open(scratch / "stdout", "rb") as stdout, open(scratch / "stderr", "rb") as stderr:
        while True:
            ended = qemu.poll() is not None
            for source, sink in ((stdout, sys.stdout.buffer), (stderr, sys.stderr.buffer)):
                shutil.copyfileobj(source, sink)
                sink.flush()
            if ended or (time.monotonic() > deadline and qemu.poll() is None):
                return ended
            time.sleep(POLL_SECONDS)


@contextmanager
def terminal_restored() -> Iterator[None]:
    """QEMU changes the terminal's settings, and cannot undo that if it is killed."""
    settings = termios.tcgetattr(sys.stdin)
    try:
        yield
    finally:
        os.set_blocking(sys.stdin.fileno(), True)
        termios.tcsetattr(sys.stdin, termios.TCSANOW, settings)


def failure(reason: str, scratch: Path, status: int = EXIT_FAILURE) -> Failure:
    """Shows the log from a little before its first trouble, or else its end."""
    lines = (scratch / "console").read_text(errors="replace").splitlines()
    first = next((i - 10 for i, line in enumerate(lines) if KERNEL_TROUBLE.search(line)),
                 len(lines) - LOG_LINES)
    lines = lines[max(first, 0):][:LOG_LINES]
    lines += (scratch / "qemu").read_text(errors="replace").splitlines()[-LOG_LINES:]
    heading = f"{reason}; the log follows" if lines else reason
    return Failure("\n    ".join([heading, *lines]), status)


def run(options: Options, built: Built, image: Path) -> int:
    """Returns the command's exit status."""
    scratch = image.parent
    for name in ("console", "stdout", "stderr", "status"):
        (scratch / name).touch()
    with terminal_restored() if options.shell else nullcontext():
        qemu = start(options, built, image)
        try:
            ended = relay(qemu, scratch, options.timeout)
        finally:
            qemu.kill()
            qemu.wait()

    status = (scratch / "status").read_text(errors="replace").strip()
    if not ended:
        raise failure(f"timed out after {options.timeout} s", scratch, EXIT_TIMEOUT)
    if KERNEL_TROUBLE.search((scratch / "console").read_text(errors="replace")):
        raise failure("the guest's kernel reported a problem", scratch)
    if qemu.returncode:
        raise failure(f"QEMU ended with status {qemu.returncode}", scratch)
    if not status.isdecimal():
        raise failure(status or "the guest stopped before the command had ended", scratch)
    return int(status)
