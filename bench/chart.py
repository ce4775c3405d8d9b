#!/usr/bin/env python3
"""Draws each kernel's speed over its fastest peer's, from the file that run.py --json wrote."""

from __future__ import annotations

import argparse
import json
import math
import statistics
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from report import set_of

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 170, 700, 64, 20
INK, GRID = "#24292f", "#d0d7de"
# The field of a kernel's result, its label and its colour.
SERIES = (("ratio", "CUDA", "#0b6bcb"), ("opencl_ratio", "OpenCL", "#e08a1e"))


@dataclass(frozen=True)
class Row:
    label: str
    speeds: list[float]
    is_mean: bool = False


def rows_of(kernels: list[dict[str, str | float | None]]) -> list[Row]:
    rated = [
        Row(str(kernel["name"]), [1 / float(kernel[key] or 0) for key, *_ in SERIES])
        for kernel in kernels
        if kernel["bound"] != "launch" and all(kernel.get(key) for key, *_ in SERIES)
    ]
    rows = []
    for group in ("first", "added"):
        if members := [row for row in rated if set_of(row.label) == group]:
            columns = zip(*(row.speeds for row in members), strict=True)
            means = [statistics.geometric_mean(column) for column in columns]
            rows.append(Row(f"{len(members)} {group} kernels", means, is_mean=True))
            rows += sorted(members, key=lambda row: -row.speeds[0])
    return rows


def draw(rows: list[Row], machine: str) -> ElementTree.Element:
    bottom = TOP + ROW * len(rows)
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", fill=INK)
    svg.set("viewBox", f"0 0 {WIDTH} {bottom + 28}")
    svg.set("style", "font: 12px sans-serif")

    def add(tag: str, text: str | None = None, **attributes: float | str) -> None:
        element = ElementTree.SubElement(svg, tag)
        element.text = text
        for name, value in attributes.items():
            shown = value if isinstance(value, str) else f"{round(value, 1):g}"
            element.set(name.replace("_", "-"), shown)

    doublings = [0, *(math.log2(speed) for row in rows for speed in row.speeds)]
    low, high = math.floor(min(doublings)), math.floor(max(doublings)) + 1

    def place(speed: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(speed) - low) / (high - low)

    add("rect", width="100%", height="100%", fill="white")
    add("text", "Heddle's speed over the fastest peer's", x=12, y=22, font_weight="bold")
    add("text", f"{machine}. Bold rows are geometric means.", x=12, y=40)
    for index, (_, label, colour) in enumerate(SERIES):
        add("rect", x=RIGHT - 130 + 70 * index, y=13, width=10, height=10, fill=colour)
        add("text", label, x=RIGHT - 116 + 70 * index, y=22)
    for power in range(low, high + 1):
        x = place(2**power)
        add("line", x1=x, x2=x, y1=TOP - 4, y2=bottom, stroke=GRID if power else INK)
        add("text", f"{2**power:g}x", x=x, y=bottom + 16, text_anchor="middle")
    for number, row in enumerate(rows):
        y, weight = TOP + ROW * number, "bold" if row.is_mean else "normal"
        add("text", row.label, x=LEFT - 10, y=y + 12, text_anchor="end", font_weight=weight)
        for index, (speed, (*_, colour)) in enumerate(zip(row.speeds, SERIES, strict=True)):
            start, end = sorted((place(1), place(speed)))
            add("rect", x=start, y=y + 1 + 7 * index, width=end - start, height=7, fill=colour)
        figures = ", ".join(f"{speed:.1f}" for speed in row.speeds)
        add("text", figures, x=place(max(1, *row.speeds)) + 6, y=y + 12, font_weight=weight)
    return svg


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    report = json.loads(options.results.read_text())
    rows = rows_of(report["kernels"])
    if not rows:
        parser.error(f"no kernel in {options.results} was timed beside a peer")
    svg = draw(rows, report["machine"])
    ElementTree.indent(svg)
    options.chart.write_text(ElementTree.tostring(svg, encoding="unicode") + "\n")


if __name__ == "__main__":
    main()
