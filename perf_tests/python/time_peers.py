"""Runs unfray-perf case by case, and times the Python peers on each case's inputs right after it."""

import argparse
import functools
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from peer import ALL_CORES, Peer

PACKAGES = ("numpy", "scipy", "awkward", "torch", "cupy")


def fastest_seconds(peer: Peer, budget: float) -> float:
    """At least two runs, and four where they are quick, since the first pay for page faults and lazy set-up."""
    samples: list[float] = []
    while len(samples) < 2 or (len(samples) < 200 and sum(samples) < (max(1, budget) if len(samples) < 4 else budget)):
        peer.prepare()
        start = time.perf_counter()
        peer.run()
        samples.append(time.perf_counter() - start)
    return min(samples)


def add_python_peers(row: dict[str, Any], folder: Path, on_gpu: bool, budget: float) -> None:
    job, argument = (folder / "job.txt").read_text().splitlines()
    inputs = {path.stem: np.load(path) for path in sorted(folder.glob("*.npy"))}
    family = importlib.import_module(row["name"].split("/")[0] + "_peers")
    for peer in family.JOBS[job](inputs, argument, on_gpu):
        row[f"vs {peer.name}"] = fastest_seconds(peer, budget) / peer.calls * 1e6 / row["real_time"]
        if peer.target:
            row[f"target {peer.name}"] = peer.target


def release_device_memory() -> None:
    """CuPy and PyTorch keep what they have freed, which the next case needs."""
    if "cupy" in sys.modules:
        sys.modules["cupy"].get_default_memory_pool().free_all_blocks()
    if "torch" in sys.modules:
        sys.modules["torch"].cuda.empty_cache()


def run_case(command: list[str], name: str, budget: float) -> dict[str, Any]:
    exact_name = "".join(letter if letter.isalnum() or letter == "_" else f"\\x{ord(letter):02x}" for letter in name)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        options = [f"--benchmark_filter=^{exact_name}$", f"--benchmark_out={folder}/out", f"--save_inputs={folder}"]
        unbind = functools.partial(os.sched_setaffinity, 0, ALL_CORES)
        subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL, preexec_fn=unbind)
        result: dict[str, Any] = json.loads((folder / "out").read_text())
        if (folder / "job.txt").exists():
            on_gpu = result["context"]["back_end"] in ("Cuda", "HIP")
            add_python_peers(result["benchmarks"][0], folder, on_gpu, budget)
            if on_gpu:
                release_device_memory()
    return result


def describe(row: dict[str, Any]) -> str:
    text = f"{row['real_time']:11.2f} us"
    for name in (key.removeprefix("vs ") for key in row if key.startswith("vs ")):
        ratio, target = row[f"vs {name}"], row.get(f"target {name}", 0)
        text += f"  {name} {ratio:.2f}" + (f"!({target:g})" if ratio < target else "")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to unfray-perf.", allow_abbrev=False)
    parser.add_argument("program", help="the path of unfray-perf")
    parser.add_argument("--out", type=Path, help="a JSON file for the results, rewritten after each case")
    parser.add_argument("--seconds", type=float, default=0.25, help="spent on each contender in a case")
    arguments, passed_on = parser.parse_known_args()
    command = [arguments.program, f"--seconds={arguments.seconds}", *passed_on]

    listing = subprocess.check_output([*command, "--benchmark_list_tests"], text=True)
    names = [line.partition("/iterations:")[0] for line in listing.splitlines()]
    rows: list[dict[str, Any]] = []
    for name in names:
        result = run_case(command, name, arguments.seconds)
        rows += result["benchmarks"]
        print(f"[{len(rows)}/{len(names)}] {name:52} {describe(rows[-1])}", flush=True)
        if arguments.out:
            versions = {package: sys.modules[package].__version__ for package in PACKAGES if package in sys.modules}
            arguments.out.write_text(
                json.dumps({"context": result["context"] | versions, "benchmarks": rows}, indent=1)
            )


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"time_peers: {error}")
