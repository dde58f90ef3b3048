# SPDX-License-Identifier: MIT
"""The command line."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from . import Failure

MAX_RANKS = 24
MAX_CPUS = 16
DEFAULT_TIMEOUT = 900
KERNELS = ("5.10", "6.1", "6.12", "newest", "debug")
CHIP_IDS = {"v1a": 0x04, "v1b": 0x44}


@dataclass(frozen=True)
class Options:
    ranks: int
    kernel: str
    kernel_args: str
    device: str
    chip: str
    dead_dpus: int | None
    iommu: bool
    virtio_iommu: bool
    strict: bool
    seed: int
    module: str | None
    module_args: str
    guest_module: list[str]
    copy: list[Path]
    cpus: int
    timeout: int | None
    kvm: bool
    shell: bool
    gdb: bool
    command: list[str]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Failure(f"{message} (see --help)")


def number(low: int, high: int) -> Callable[[str], int]:
    def parse_number(text: str) -> int:
        try:
            value = int(text, 16 if "x" in text.lower() else 10)
            if low <= value <= high:
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from {low} to {high}")

    return parse_number


def word(text: str) -> str:
    return text.strip().lower()


def existing_path(text: str) -> Path:
    if not text or not Path(text).exists():
        raise argparse.ArgumentTypeError(f"'{text}' does not exist")
    return Path(text).absolute()


def make_parser() -> Parser:
    parser = Parser(
        prog="qemu-testbed/run",
        usage="%(prog)s [OPTION...] -- COMMAND...",
        allow_abbrev=False,
        description="Boots a guest that has emulated ranks, the driver, the library and the "
        "tools, runs COMMAND there as root, and passes on its output and exit status.",
        epilog="The exit status is 124 after a timeout, and 125 after a kernel warning or "
        "when the testbed itself fails.",
    )
    add = parser.add_argument
    u64 = number(0, (1 << 64) - 1)
    add("--ranks", type=number(0, MAX_RANKS), default=2, metavar="N", help="default: 2")
    add("--kernel", type=word, choices=KERNELS, default="6.12",
        help="default: 6.12")
    add("--kernel-args", default="", metavar="TEXT", help="more for the kernel's command line")
    add("--device", type=word, choices=["pci", "dimm"], default="pci",
        help="PCI devices (default), or reserved memory in the SRAT as on a server")
    add("--chip", type=word, choices=list(CHIP_IDS), default="v1a", metavar="{v1A,v1B}",
        help="default: v1A")
    add("--dead-dpus", type=u64, metavar="MASK", help="DPUs of the last rank that do not work")
    iommu = parser.add_mutually_exclusive_group().add_argument
    iommu("--iommu", action="store_true", help="put the devices behind an Intel IOMMU")
    iommu("--virtio-iommu", action="store_true", help="or behind one with 64-bit addresses")
    add("--strict", action="store_true", help="be as unforgiving as silicon")
    add("--seed", type=u64, default=1, metavar="N", help="for the delays of --strict")
    add("--module", metavar="FILE", help="load this module instead of ours, or 'none'")
    add("--module-args", default="", metavar="TEXT", help="parameters for the module")
    add("--guest-module", action="append", default=[], metavar="NAME",
        help="first load this module of the guest's kernel, and those that it needs")
    add("--copy", type=existing_path, action="append", default=[], metavar="PATH",
        help="bring in a file or directory, with the libraries that its programs need")
    add("--cpus", type=number(1, MAX_CPUS), default=2, metavar="N", help="default: 2")
    add("--timeout", type=number(1, 7 * 24 * 3600), metavar="SECONDS",
        help=f"for the guest, booting included; default: {DEFAULT_TIMEOUT}, "
        "or none with --shell or --gdb")
    add("--shell", action="store_true", help="give this terminal to COMMAND, by default bash")
    add("--gdb", action="store_true", help="once the module is loaded, wait for a debugger")
    add("--kvm", action="store_true", help="use KVM; the mux is then not enforced")
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser


def parse() -> Options:
    parser = make_parser()
    arguments = parser.parse_args()
    if arguments.command[:1] == ["--"]:
        del arguments.command[0]
    if arguments.shell and not arguments.command:
        arguments.command = ["bash"]
    if arguments.timeout is None and not (arguments.shell or arguments.gdb):
        arguments.timeout = DEFAULT_TIMEOUT
    options = Options(**vars(arguments))
    if not options.command:
        parser.error("no command to run")
    if options.module not in (None, "none") and not Path(str(options.module)).is_file():
        parser.error(f"argument --module: '{options.module}' is not a file")
    if options.shell and not sys.stdin.isatty():
        parser.error("--shell needs a terminal as standard input")
    if options.virtio_iommu and options.kernel in ("5.10", "6.1"):
        parser.error(f"the kernel {options.kernel} has no driver for --virtio-iommu")
    if options.kvm and options.device == "dimm":
        parser.error("--device dimm needs the mux enforced, which --kvm cannot do")
    return options
