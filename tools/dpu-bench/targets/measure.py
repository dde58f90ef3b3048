# SPDX-License-Identifier: MIT
"""Measures each of the project's performance targets, and prints it beside its figure.

A figure that misses its target is reported, and is no failure: timings are never tests.
"""

import argparse
import csv
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import plot

WRITE, READ = "H0->perf->M0", "M0->perf->H0"
SERVER_DPUS, SMALL_DPUS = 2560, 256
# INPUT_SIZE in examples/checksum/host.c.
CHECKSUM_INPUT_SIZE = 64 << 10
MIB = 1 << 20
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)

# The whole of it: settings left in the user's own would change what is measured.
HOST_ENVIRONMENT = {"UPMEM_PROFILE": "backend=simulator"}


@dataclass
class Figure:
    """A value, and the bound that it should keep to, if it has one."""

    what: str
    value: float
    detail: str
    least: float | None = None
    most: float | None = None

    def row(self) -> str:
        target, verdict = "", ""
        if self.least is not None:
            target, verdict = f">= {self.least:g}", "met" if self.value >= self.least else "MISSED"
        if self.most is not None:
            target, verdict = f"<= {self.most:g}", "met" if self.value <= self.most else "MISSED"
        return table_row(self.what, f"{self.value:.3g}", target, verdict, self.detail)


def table_row(what: str, value: str, target: str, verdict: str, detail: str) -> str:
    return f"| {what:<58} | {value:>6} | {target:<7} | {verdict:<6} | {detail} |"


def cpu_info(key: str) -> str:
    match = re.search(rf"^{key}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else ""


def bench(build: Path, *arguments: str, tests: str = "") -> list[dict[str, str]]:
    command = [str(build / "bin/dpu-bench"), "--output-to-csv", *arguments]
    output = subprocess.check_output(command, input=tests, text=True, env=HOST_ENVIRONMENT)
    return list(csv.DictReader(output.splitlines()))


def in_turns(build: Path, size: str, *routes: str, seconds: int = 1) -> list[dict[str, str]]:
    """The total of each route, from the time in which they alternate."""
    test = " vs ".join(f"({route})" for route in routes)
    rows = bench(build, f"--num-iterations=-{seconds}", "-", size, tests=test)
    return [row for row in rows if row["transfer"] == "total"]


def transfer_figures(build: Path) -> Iterator[Figure]:
    def compare(what: str, sizes: str, ours: str, other: str, least: float | None) -> list[Figure]:
        figures = []
        for size in sizes.split():
            a, b = (float(row["gb_per_s"]) for row in in_turns(build, size, ours, other))
            figures.append(Figure(f"{what}, {size}", a / b, f"{a:.2f} / {b:.2f} GB/s", least))
        return figures

    yield from compare("write / line at a time", "4K 16K 64K", WRITE, "H0->linewise->M0", 3)
    yield from compare("write / streaming copy", "64K 256K 2M", WRITE, "H0->stream->M0", 0.8)
    yield from compare("read / line at a time", "64K 256K 2M", READ, "M0->linewise->H0", 2)
    yield from compare("write / tuned line at a time", "64K", WRITE, "H0->registers->M0", None)
    yield from compare("read / tuned line at a time", "64K", READ, "M0->registers->H0", None)
    yield from compare("broadcast / write", "256K", f"{WRITE} broadcast", WRITE, 1)
    for name, route in ("write", WRITE), ("read", READ):
        other = route.replace("M0", "M1")
        for layout, option in ("same buffers", "sg"), ("interleaved", "interleaved"):
            what = f"scatter-gather / plain {name}, {layout}"
            yield from compare(what, "4K 64K 1M", f"{route} {option}", route, 0.7)
        yield from compare(f"4 threads / 1, {name}", "4K", f"{route} threads=4", other, 0.95)
        yield from compare(f"4 threads / 1, {name}", "2M", f"{route} threads=4", other, 1)
        ranks = route.replace("M0", "M*") + " ranks=2"
        yield from compare(f"2 ranks / 1, {name}", "1M", ranks, route, 1)
        if "avx512bw" in cpu_info("flags"):
            wide, narrow = f"{route} simd=avx512", f"{other} simd=avx2"
            yield from compare(f"AVX-512 / AVX2, {name}", "4K 64K 2M", wide, narrow, None)


def run_server(build: Path, nr_dpus: int) -> tuple[float, int]:
    """The seconds and the peak bytes of the whole checksum example."""
    start = time.monotonic()
    command = [str(build / "examples/checksum/checksum"), str(nr_dpus)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=HOST_ENVIRONMENT) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return time.monotonic() - start, usage.ru_maxrss << 10


def simulator_figures(build: Path) -> Iterator[Figure]:
    for name, route in ("checksum", "M{0}->checksum->W{0}"), ("vector-add", "M{0}->add->M{0}"):
        routes = route.format(0), route.format(1) + " threads=2"
        # A launch takes up to a tenth of a second, so one second would be few samples.
        one, two = in_turns(build, "256K", *routes, seconds=6)
        slow, fast = float(one["median_ms"]), float(two["median_ms"])
        rate = f"{int(one['instructions']) / slow / 1e3:.0f} million instructions/s"
        cycles = float(one["cycles_per_instruction"])
        yield Figure(f"host cycles / DPU instruction, {name}", cycles, rate, most=12)
        yield Figure(f"two cores / one, {name}", slow / fast, f"{slow:.0f} / {fast:.0f} ms", 1.7)

    runs = [(run_server(build, SERVER_DPUS), run_server(build, SMALL_DPUS)) for _ in range(5)]
    large, small = (statistics.median(run[i][0] for run in runs) for i in range(2))
    peak, data = max(run[0][1] for run in runs) / MIB, SERVER_DPUS * CHECKSUM_INPUT_SIZE / MIB
    yield Figure("time of 2,560 DPUs / 256", large / small, f"{large:.2f} / {small:.2f} s", most=11)
    detail = f"{peak:.0f} - {data:.0f} MiB"
    yield Figure("MiB of 2,560 DPUs beyond their data", peak - data, detail, most=512)


def count_in_guest(build: Path, device: str) -> dict[str, dict[str, float]]:
    """What overhead.c prints, by region mode."""
    counter, program = build / "tools/dpu-bench/overhead", build / "examples/checksum/checksum"
    script = 'for mode in perf hybrid safe; do "$0" $mode "$1" || exit; done'
    files = [str(counter), f"{program}.v1A.dpu"]
    command = ["qemu-testbed/run", "--ranks", "1", "--device", device, "--timeout", "300"]
    command += ["--copy", files[0], "--copy", files[1], "--", "sh", "-c", script, *files]
    counts: dict[str, dict[str, float]] = {}
    for line in subprocess.check_output(command, text=True).splitlines():
        mode, name, value = line.split()
        counts.setdefault(mode, {})[name] = float(value)
    return counts


def mode_figures(where: str, mode: str, count: dict[str, float]) -> Iterator[Figure]:
    if mode == "perf":
        for name in "system calls", "allocations", "commands":
            value = count[name.replace(" ", "_")]
            yield Figure(f"{where}: {name} / repeated transfer", value, "", most=0)
    else:
        # Each command is one commit and at least one update.
        calls, naive = count["start_calls"], 2 * count["start_commands"]
        what = f"{where}: calls to start, % of an ioctl per access"
        yield Figure(what, 100 * calls / naive, f"{calls:.0f} / {naive:.0f}", most=5)
        first, later = count["first_calls"], count["system_calls"]
        detail = f"{first:g} for the first, then {later:g}"
        yield Figure(f"{where}: system calls / transfer", max(first, later), detail, most=3)
    cpu, wall = count["wait_cpu_seconds"], count["wait_seconds"]
    detail = f"{cpu:.3f} / {wall:.2f} s"
    yield Figure(f"{where}: % of a core while DPUs run", 100 * cpu / wall, detail, most=5)


def overhead_figures(build: Path) -> Iterator[Figure]:
    for device in "pci", "dimm":
        for mode, count in count_in_guest(build, device).items():
            yield from mode_figures(f"{device}, {mode}", mode, count)


SECTIONS = {
    "transfers": ("Transfers, over a window in RAM", transfer_figures),
    "simulator": ("The simulator", simulator_figures),
    "overhead": ("Overhead, on the emulated devices", overhead_figures),
}


def report(build: Path, sections: list[str]) -> Iterator[str]:
    vectors = "with" if "avx512bw" in cpu_info("flags") else "without"
    cpus = len(os.sched_getaffinity(0))
    yield f"Measured on {cpus} CPUs of an {cpu_info('model name')}, {vectors} AVX-512."
    yield f"The load average was {os.getloadavg()[0]:.1f} at the start; above 1, timings suffer."
    for title, measure in (SECTIONS[name] for name in sections):
        yield ""
        yield table_row(title, "Figure", "Target", "", "From")
        yield table_row("-" * 58, "-----:", "-" * 7, "-" * 6, "----")
        yield from (figure.row() for figure in measure(build))


def update_page(build: Path, page: Path, lines: list[str]) -> None:
    curves: dict[str, list[tuple[int, float]]] = {}
    for row in bench(build, "--num-iterations=15", "baselines"):
        if row["route"]:
            point = int(row["bytes_per_dpu"]), float(row["gb_per_s"])
            curves.setdefault(row["route"], []).append(point)
    text = FIGURES.sub(lambda _: "\n".join(lines) + "\n\n", page.read_text())
    page.with_name("bandwidth.svg").write_text(plot.draw(curves))
    page.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--only", action="append", choices=SECTIONS, help="one group of figures")
    scope.add_argument("--update", type=Path, metavar="PAGE", help="rewrite its figures and plot")
    arguments = parser.parse_args()
    lines = []
    try:
        for line in report(arguments.build, arguments.only or list(SECTIONS)):
            print(line, flush=True)
            lines.append(line)
        if arguments.update:
            update_page(arguments.build, arguments.update, lines)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
