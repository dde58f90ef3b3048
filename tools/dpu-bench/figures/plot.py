# SPDX-License-Identifier: MIT
"""Draws bandwidth against size as SVG: writes on the left, reads on the right."""

import math
from collections.abc import Iterator

Curves = dict[str, list[tuple[int, float]]]

PANEL_WIDTH, PANEL_HEIGHT, MARGIN = 360, 260, 56
# By executor: the label, the colour and the dashes.
STYLES = {
    "perf": ("this library", "#0072b2", "none"),
    "linewise": ("line at a time", "#d55e00", "none"),
    "registers": ("tuned line at a time", "#e69f00", "6 3"),
    "stream": ("streaming copy", "#666666", "2 3"),
    "floor": ("read floor", "#009e73", "2 3"),
}


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def line(points: list[tuple[float, float]], colour: str, dashes: str, width: int = 2) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    style = f'stroke="{colour}" stroke-dasharray="{dashes}" stroke-width="{width}"'
    return f'<polyline points="{path}" fill="none" {style}/>'


def spell(size: int) -> str:
    scale = (size.bit_length() - 1) // 10
    return f"{size >> 10 * scale}{('', 'K', 'M')[scale]}"


def panel(left: float, title: str, curves: Curves) -> Iterator[str]:
    sizes = sorted({size for curve in curves.values() for size, _ in curve})
    peak = max(rate for curve in curves.values() for _, rate in curve)
    step = next(step for step in (1, 2, 5, 10, 20, 50, math.ceil(peak)) if peak <= 7 * step)
    top = math.ceil(peak / step) * step

    def place(size: int, rate: float) -> tuple[float, float]:
        along = math.log(size / sizes[0]) / math.log(sizes[-1] / sizes[0])
        return left + along * PANEL_WIDTH, MARGIN + (1 - rate / top) * PANEL_HEIGHT

    yield text(left + PANEL_WIDTH / 2, MARGIN - 16, f"{title}, GB/s")
    yield text(left + PANEL_WIDTH / 2, MARGIN + PANEL_HEIGHT + 38, "bytes for each of 64 DPUs")
    for rate in range(0, top + 1, step):
        yield line([place(sizes[0], rate), place(sizes[-1], rate)], "#dddddd", "none", 1)
        yield text(left - 8, place(sizes[0], rate)[1] + 4, str(rate), "end")
    for size in sizes[::3]:
        yield text(place(size, 0)[0], MARGIN + PANEL_HEIGHT + 18, spell(size))
    for route, curve in curves.items():
        yield line([place(*point) for point in curve], *STYLES[route.split("->")[1]][1:])


def draw(curves: Curves) -> str:
    """`curves` has the sizes and rates of each route."""
    width, height = 2 * PANEL_WIDTH + 3 * MARGIN, PANEL_HEIGHT + 2 * MARGIN + 30
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for i, (title, source) in enumerate((("Write", "H"), ("Read", "M"))):
        chosen = {route: curve for route, curve in curves.items() if route.startswith(source)}
        parts += panel(MARGIN + i * (PANEL_WIDTH + MARGIN), title, chosen)
    for i, (label, colour, dashes) in enumerate(STYLES.values()):
        x, y = MARGIN + 160 * i, height - 18
        parts += [line([(x, y), (x + 28, y)], colour, dashes), text(x + 34, y + 4, label, "start")]
    return "\n".join([*parts, "</svg>", ""])
