# SPDX-License-Identifier: MIT
"""The modules of the guest's kernel that a run needs."""

import lzma
import re
from pathlib import Path

from . import Failure
from .build import Built
from .options import Options


def read(path: Path) -> bytes:
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def dependencies(module: bytes) -> list[str]:
    field = re.search(rb"\0depends=([\w,-]+)\0", module)
    return field[1].decode().split(",") if field else []


def name_of(file: str) -> str:
    """The kernel makes no difference between a hyphen and an underscore."""
    return Path(file).name.partition(".")[0].replace("-", "_")


def needed(options: Options, built: Built) -> dict[str, bytes]:
    """Maps names to contents, each module after those that it needs."""
    files = {name_of(path.name): path
             for top in ("root/lib", "root/usr/lib")
             for path in built.kernel.glob(f"{top}/modules/*/kernel/**/*.ko*")}
    built_in = {name_of(line)
                for top in ("root/lib/modules/*", "root/usr/lib/modules/*", "build")
                for path in built.kernel.glob(f"{top}/modules.builtin")
                for line in path.read_text().split()}
    chosen: dict[str, bytes] = {}

    def add(name: str) -> None:
        if name in chosen or name in built_in:
            return
        if name not in files:
            raise Failure(f"the kernel {options.kernel} has no module '{name}'")
        module = read(files[name])
        for dependency in dependencies(module):
            add(name_of(dependency))
        chosen[name] = module

    names = ["virtio_pci", *["virtio_iommu"] * options.virtio_iommu, "virtio_console",
             *options.guest_module, *(dependencies(read(built.module)) if built.module else [])]
    for name in names:
        add(name_of(name.strip()))
    return chosen
