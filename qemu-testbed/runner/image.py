# SPDX-License-Identifier: MIT
"""The guest's root file system, which is an initramfs."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from . import GIB, TESTBED, Failure, modules
from .build import BUILD, Built
from .options import Options

# QEMU loads the archive into the 2 GiB of RAM that are below 4 GiB.
MAX_SIZE = GIB
MOUNT_POINTS = ("/dev", "/proc", "/sys")


def is_x86_elf(path: Path) -> bool:
    with open(path, "rb") as file:
        header = file.read(20)
    return header[:4] == b"\x7fELF" and header[18:] in (b"\x03\0", b"\x3e\0")


class Tree:
    """A directory into which host files go at their own paths, readable by every user."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.size = 0
        self.programs: list[Path] = []

    def inside(self, path: str | Path) -> Path:
        return self.root / Path(path).relative_to("/")

    def make_way(self, path: Path) -> Path:
        """Recreates the directories and links that lead to `path`, and returns it resolved."""
        real = Path("/")
        for name in path.parts[1:]:
            real = real.parent if name == ".." else real / name
            if any(real.is_relative_to(point) for point in MOUNT_POINTS):
                raise Failure(f"cannot bring in {path}: the guest has its own {real}")
            if real.is_symlink():
                self.add_link(real)
                real = self.make_way(real.parent / os.readlink(real))
            elif real.is_dir():
                self.inside(real).mkdir(exist_ok=True)
        return real

    def add_link(self, path: Path) -> None:
        if not os.path.lexists(self.inside(path)):
            self.inside(path).symlink_to(os.readlink(path))

    def add_file(self, path: Path, destination: Path) -> None:
        status = path.stat()
        self.size += status.st_size
        if self.size > MAX_SIZE:
            raise Failure(f"with {path}, the guest's files pass the limit of {MAX_SIZE >> 20} MiB")
        shutil.copy2(path, destination)
        destination.chmod(0o755 if status.st_mode & 0o111 else 0o644)

    def add(self, path: Path) -> None:
        """Of the links within a directory, only those to files bring their target along."""
        real = self.make_way(path)
        if real.is_dir():
            for entry in real.iterdir():
                if entry.is_symlink() and not entry.is_file():
                    self.add_link(entry)
                elif entry != self.root.parent:
                    self.add(entry)
        elif real.is_file() and not os.path.lexists(self.inside(real)):
            self.add_file(real, self.inside(real))
            if is_x86_elf(real):
                self.programs.append(real)

    def add_libraries(self) -> None:
        # ldd fails if any program is static. The guest's loader will name what is not found.
        listing = subprocess.run(["ldd", *self.programs], capture_output=True, check=False).stdout
        for library in set(re.findall(rb"^\t(?:\S+ => )?(/.*) \(0x", listing, re.MULTILINE)):
            self.add(Path(os.fsdecode(library)))

    def archive(self, output: Path) -> None:
        with open(output, "wb") as file:
            subprocess.run("find . -print0 | cpio --quiet -0 -o -H newc -R 0:0",
                           shell=True, cwd=self.root, stdout=file, check=True)


def module_arguments(options: Options) -> str:
    """Of two values for a parameter, the later wins."""
    defaults = "force=1 scrub=never " if options.device == "dimm" else ""
    return defaults + options.module_args


def settings(options: Options) -> str:
    """For guest/init."""
    size = shutil.get_terminal_size()
    return (f"tools={shlex.quote(str(BUILD))}\n"
            f"directory={shlex.quote(os.getcwd())}\n"
            f"module_arguments={shlex.quote(module_arguments(options))}\n"
            f"shell={int(options.shell)} gdb={int(options.gdb)}\n"
            f"terminal={shlex.quote(os.environ.get('TERM', 'vt100'))}\n"
            f"rows={size.lines} columns={size.columns}\n"
            f"set -- {shlex.join(options.command)}\n")


def add_guest(tree: Tree, options: Options, built: Built) -> None:
    for name in ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/etc", "/tmp"):
        tree.make_way(Path(name))
    for name in ("/bin/busybox", "/bin/bash", "/etc/ld.so.cache"):
        tree.add(Path(name))
    shutil.copytree(TESTBED / "guest", tree.inside("/testbed"))
    tree.inside("/testbed/settings").write_bytes(os.fsencode(settings(options)))
    for order, (name, module) in enumerate(modules.needed(options, built).items()):
        tree.inside(f"/testbed/{order:03}-{name}.ko").write_bytes(module)
    if built.module:
        tree.add_file(built.module, tree.inside("/dpu.ko"))


def create(options: Options, built: Built, scratch: Path) -> Path:
    """Returns the archive, which is in `scratch`."""
    tree = Tree(scratch / "root")
    tree.root.mkdir()
    add_guest(tree, options, built)
    for path in (BUILD / "lib", BUILD / "bin", *options.copy):
        tree.add(path)
    if "/" in options.command[0] and Path(options.command[0]).is_file():
        tree.add(Path(options.command[0]).absolute())
    tree.add_libraries()
    tree.archive(scratch / "initramfs")
    shutil.rmtree(tree.root)
    return scratch / "initramfs"
