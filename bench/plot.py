#!/usr/bin/python3
"""Draws latency.svg and bandwidth.svg from the last run of `bench/compare.py sweep`. It needs matplotlib."""

from __future__ import annotations

import argparse
import importlib
import re
from collections.abc import Callable
from pathlib import Path

from results import DEFAULT_FOLDER, Results, file_of

LABELS = {
    "methane": "Methane",
    "mpich": "MPICH",
    "mvapich": "MVAPICH",
    "openmpi": "Open MPI",
    "openmpi-ucx": "Open MPI (UCX)",
    "impi": "Intel MPI",
}
COLORS = ["#0072b2", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#d55e00"]
UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20}
TICKS = {8: "8 B", 128: "128 B", 2 << 10: "2 KiB", 32 << 10: "32 KiB", 512 << 10: "512 KiB", 8 << 20: "8 MiB"}


def curve(results: Results, operation: str, distance: str) -> dict[int, float]:
    """Nanoseconds by bytes."""
    points = {}
    for row in results.times:
        match, time = re.fullmatch(rf"{operation} (\d+)([KM]?)", row), results.median(row, distance)
        if match and time:
            points[int(match[1]) * UNITS[match[2]]] = time
    return dict(sorted(points.items()))


def draw(
    path: Path, curves: dict[str, dict[int, float]], value: Callable[[int, float], float], **labels: str
) -> None:
    # By name, so that checking the types does not need matplotlib.
    importlib.import_module("matplotlib").rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "same"})
    figure = importlib.import_module("matplotlib.figure").Figure(figsize=(7, 4), layout="tight")
    axes = figure.subplots()
    for (name, points), color in zip(curves.items(), COLORS):
        values = [value(size, time) for size, time in points.items()]
        is_ours = name == "methane"
        axes.plot(
            list(points),
            values,
            label=LABELS[name],
            color=color,
            linewidth=2.6 if is_ours else 1.1,
            zorder=3 if is_ours else 2,
        )
    axes.set(xscale="log", xlabel="Message size", **labels)
    axes.set_xticks(list(TICKS), list(TICKS.values()))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.grid(color="#e4e4e4")
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder for the plots")
    parser.add_argument("--folder", type=Path, default=DEFAULT_FOLDER, help="as for compare.py")
    options = parser.parse_args()
    saved = {name: Results.load(file_of(options.folder, "sweep", 0, name)) for name in LABELS}
    saved = {name: results for name, results in saved.items() if results.times}
    if "methane" not in saved:
        parser.error(f"{options.folder} has no results; run bench/compare.py sweep first, without --seed")
    distance = max(
        ("near", "far"), key=lambda at: min(len(curve(one, "latency", at)) for one in saved.values())
    )
    cores = "two cores that share a cache" if distance == "near" else "two cores that share no cache"
    draw(
        options.output / "latency.svg",
        {name: curve(results, "latency", distance) for name, results in saved.items()},
        lambda _, nanoseconds: nanoseconds / 1000,
        title=f"Ping-pong between {cores}",
        ylabel="One way, µs (lower is better)",
        yscale="log",
    )
    draw(
        options.output / "bandwidth.svg",
        {name: curve(results, "stream", distance) for name, results in saved.items()},
        lambda size, nanoseconds: size / nanoseconds,
        title=f"Stream between {cores}",
        ylabel="GB/s (higher is better)",
    )


if __name__ == "__main__":
    main()
