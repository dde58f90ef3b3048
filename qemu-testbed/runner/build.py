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


def prepare(*command: str | Path) -> str:
    """Runs a step that is slow the first time, and then says so itself. Returns its output."""
    return subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True).strip()


def make(*arguments: str) -> None:
    """Silent unless it fails, because our own output is the command's."""
    # Dependency files spell their targets as a plain `make` does.
    build = BUILD.relative_to(TOP) if BUILD.is_relative_to(TOP) else BUILD
    # The job server of a make that started us is not ours to use.
    environment = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL")}
    result = subprocess.run(["make", f"BUILD={build}", *arguments], cwd=TOP, env=environment,
                            stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if result.returncode:
        raise Failure(f"make {' '.join(arguments)} failed:\n{result.stderr.rstrip()}")


def build_module(options: Options, kernel: Path) -> Path | None:
    if options.module is not None:
        return None if options.module == "none" else Path(options.module)
    directory = BUILD / "modules" / kernel.name
    make("module", f"KDIR={kernel}/build", f"MODULE_BUILD={directory}", "CONFIG_DPU_TEST=y",
         "KCFLAGS=-g")
    return directory / "dpu.ko"


@contextmanager
def built(options: Options) -> Iterator[Built]:
    """Other runs leave the build directory alone until the block ends."""
    QEMU.parent.mkdir(parents=True, exist_ok=True)
    with open(QEMU.parent / "lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        prepare(TOP / "scripts/install-packages", "build", "testbed")
        kernel = Path(prepare(TESTBED / "kernel", options.kernel))
        prepare(TESTBED / "qemu-base")
        make("all", "testbed")
        yield Built(kernel, build_module(options, kernel))
