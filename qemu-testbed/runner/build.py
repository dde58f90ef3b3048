# SPDX-License-Identifier: MIT
"""Builds what a run needs."""

import fcntl
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import TESTBED, TOP, Failure
from .options import Options

BUILD = (TOP / os.environ.get("BUILD", "build")).resolve()
QEMU = BUILD / "qemu-testbed/qemu-system-x86_64"


@dataclass(frozen=True)
class Built:
    kernel: Path
    module: Path | None


def output_of(*command: str | Path) -> str:
    """Runs a step of the build. Its errors reach the user, and its progress does not."""
    # The job server of a make that started us is not ours to use.
    environment = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL")}
    result = subprocess.run(command, cwd=TOP, env=environment, text=True,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=False)
    if result.returncode:
        raise Failure(f"'{' '.join(map(str, command))}' failed")
    return result.stdout.strip()


def make(*arguments: str) -> None:
    # Dependency files spell their targets as a plain `make` does.
    build = BUILD.relative_to(TOP) if BUILD.is_relative_to(TOP) else BUILD
    output_of("make", f"BUILD={build}", *arguments)


def build_module(options: Options, kernel: Path) -> Path | None:
    if options.module is not None:
        return None if options.module == "none" else Path(options.module)
    directory = BUILD / "modules" / kernel.name
    make("module", f"KDIR={kernel}/build", f"MODULE_BUILD={directory}")
    return directory / "dpu.ko"


@contextmanager
def built(options: Options) -> Iterator[Built]:
    """Other runs leave the build directory alone until the block ends."""
    QEMU.parent.mkdir(parents=True, exist_ok=True)
    with open(QEMU.parent / "lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        output_of(TOP / "scripts/install-packages", "build", "testbed")
        kernel = Path(output_of(TESTBED / "kernel", options.kernel))
        make("all", "testbed")
        yield Built(kernel, build_module(options, kernel))
