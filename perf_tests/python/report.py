"""Turns the JSON of unfray-perf or time_peers.py into tables and the docs' charts, and compares two runs."""

import argparse
import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FAMILIES = ("combinations", "contraction", "sort", "neighbours", "networks", "mpi")
# Bounds on what unfray could reach, as opposed to other ways to do the job.
LIMITS = ("copy", "fill", "one read", "Sorter", "H100 goal")


@dataclass(frozen=True)
class Row:
    name: str
    microseconds: float
    items_per_second: float
    ratios: dict[str, float]
    targets: dict[str, float]

    @property
    def family(self) -> str:
        return self.name.partition("/")[0]

    @property
    def job(self) -> str:
        return self.name.split("/")[1]

    @property
    def peers(self) -> list[str]:
        return sorted((name for name in self.ratios if name not in LIMITS), key=self.ratios.__getitem__)

    def cell(self, name: str, label: str = "") -> str:
        ratio, target = self.ratios[name], self.targets.get(name)
        figure = f"{label}{ratio:.2f}" if ratio < 10 else f"{label}{ratio:.0f}"
        if target is None:
            return figure
        return f"{figure} ({target:g})" if ratio >= target else f"**{figure}** ({target:g})"


def with_prefix(entry: dict[str, Any], prefix: str) -> dict[str, float]:
    return {key.removeprefix(prefix): value for key, value in entry.items() if key.startswith(prefix)}


def load(path: Path) -> list[Row]:
    """One row for each case; of repetitions, the median one."""
    runs: dict[str, list[Row]] = {}
    for entry in json.loads(path.read_text(encoding="utf-8-sig"))["benchmarks"]:
        name = entry["name"].partition("/iterations:")[0]
        if entry.get("error_occurred"):
            raise ValueError(f"{name} failed in {path}: {entry['error_message']}")
        if entry["run_type"] == "iteration":
            ratios, targets = with_prefix(entry, "vs "), with_prefix(entry, "target ")
            runs.setdefault(name, []).append(Row(name, entry["real_time"], entry["items_per_second"], ratios, targets))
    return [sorted(rows, key=lambda row: row.microseconds)[(len(rows) - 1) // 2] for rows in runs.values()]


def duration(microseconds: float) -> str:
    return f"{microseconds:.1f} µs" if microseconds < 1000 else f"{microseconds / 1000:.1f} ms"


def table(rows: list[Row]) -> str:
    lines = [
        "| case | time | million items/s | share of limit | times as fast as |",
        "| --- | ---: | ---: | --- | --- |",
    ]
    for row in rows:
        limit = ", ".join(row.cell(name, f"{name} ") for name in LIMITS if name in row.ratios)
        peers = ", ".join(row.cell(name, f"{name} ") for name in row.peers)
        case = row.name.partition("/")[2]
        lines.append(
            f"| `{case}` | {duration(row.microseconds)} | {row.items_per_second / 1e6:.0f} | {limit} | {peers} |"
        )
    return "\n".join(lines)


def summary(rows: list[Row]) -> str:
    ratios = [row.ratios[row.peers[0]] for row in rows if row.peers]
    met = [row.ratios[name] >= target for row in rows for name, target in row.targets.items()]
    mean = (
        f" Geometric mean over the fastest peer of each case: {statistics.geometric_mean(ratios):.2f}."
        if ratios
        else ""
    )
    return f"{sum(met)} of {len(met)} targets are met.{mean}"


def draw_chart(rows: list[Row], path: Path) -> None:
    """A line for each job, and a dot for each of its cases."""
    import matplotlib
    from matplotlib.figure import Figure

    jobs = list(dict.fromkeys(row.job for row in rows))
    figure = Figure(figsize=(7, 1 + 0.22 * len(jobs)), layout="constrained")
    axes = figure.subplots()
    axes.scatter([row.ratios[row.peers[0]] for row in rows], [jobs.index(row.job) for row in rows], alpha=0.7)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_yticks(range(len(jobs)), jobs)
    axes.set_ylim(len(jobs) - 0.5, -0.5)
    axes.set_xlabel("speed over the fastest peer; one dot for each case")
    axes.grid(alpha=0.3)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "unfray"}):
        figure.savefig(path, metadata={"Date": None})


def by_family(rows: list[Row]) -> dict[str, list[Row]]:
    return {family: own for family in FAMILIES if (own := [row for row in rows if row.family == family])}


def tables(rows: list[Row]) -> str:
    parts = (f"## {family.capitalize()}\n\n{summary(own)}\n\n{table(own)}" for family, own in by_family(rows).items())
    return "\n\n".join(parts)


def draw_charts(rows: list[Row], folder: Path) -> None:
    for family, compared in by_family([row for row in rows if row.peers]).items():
        draw_chart(compared, folder / f"performance-{family}.svg")


def compare(before: list[Row], after: list[Row]) -> str:
    """The greatest slowdown comes first. Rates are compared, so the runs may differ in scale."""
    old = {row.name: row.items_per_second for row in before}
    speedups = sorted((row.items_per_second / old[row.name], row.name) for row in after if row.name in old)
    if not speedups:
        raise ValueError("the runs share no case")
    lines = [f"{speedup:6.2f}  {name}" for speedup, name in speedups]
    lines += [f"     -  {name} is in one run only" for name in sorted(old.keys() ^ {row.name for row in after})]
    return "\n".join([*lines, f"{statistics.geometric_mean(ratio for ratio, _ in speedups):6.2f}  geometric mean"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("tables", help="print every case in Markdown").add_argument("results", type=Path)
    charts = commands.add_parser("charts", help="draw a chart for each family")
    charts.add_argument("results", type=Path)
    charts.add_argument("folder", type=Path)
    comparison = commands.add_parser("compare", help="print the second run's speed over the first's")
    comparison.add_argument("before", type=Path)
    comparison.add_argument("after", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "tables":
        print(tables(load(arguments.results)))
    elif arguments.command == "charts":
        draw_charts(load(arguments.results), arguments.folder)
    else:
        print(compare(load(arguments.before), load(arguments.after)))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"report: {error}")
