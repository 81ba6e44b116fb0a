#!/usr/bin/env python3
"""Times `lathe inspect` on a tiled gemm against Oclgrind with race detection on the same kernel in OpenCL.

Each time is that of a whole command. Lathe's is given with an empty program cache, as after an edit, and with a full one.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LESSON = ROOT / "resources/lessons/12-tiled-gemm"


def timed(command: list[str], folder: Path) -> tuple[float, subprocess.CompletedProcess[str]]:
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), "XDG_DATA_HOME": str(folder / "data")}
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, result


def lathe_seconds(lathe: Path, side: int, folder: Path) -> float:
    sizes = [part for name in "mnk" for part in ("--set", f"{name}={side}")]
    seconds, result = timed([str(lathe), "inspect", "gemm.lathe.toml", "--json", *sizes], folder)
    answer = json.loads(result.stdout)
    if answer["sampled"] or answer["findings"]:
        raise SystemExit(f"Lathe sampled the launch or found a fault: {result.stdout}")
    return seconds


def oclgrind_seconds(side: int, folder: Path) -> float:
    matrix = f"<size={4 * side * side} fill=1 float>\n"
    size = f"<size=4 int> {side}\n"
    (folder / "gemm.sim").write_text(f"solution.cl\ngemm\n{side} {side} 1\n16 16 1\n{3 * matrix}{3 * size}")
    seconds, result = timed(["oclgrind-kernel", "--data-races", "gemm.sim"], folder)
    if result.stderr:
        raise SystemExit(f"Oclgrind found a fault: {result.stderr}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lathe", type=Path, default=ROOT / "build/bin/lathe")
    parser.add_argument("--side", type=int, default=192, help="of the square matrices; a multiple of 16")
    parser.add_argument("--repeat", type=int, default=5)
    options = parser.parse_args()

    times: dict[str, list[float]] = {"Oclgrind": [], "Lathe, compiling": [], "Lathe, cached": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source in ("solution.cu", "solution.cl"):
            shutil.copy(LESSON / source, folder)
        (folder / "gemm.lathe.toml").write_text((LESSON / "experiment.lathe.toml").read_text().replace("starter", "solution"))
        for _ in range(options.repeat):
            times["Oclgrind"].append(oclgrind_seconds(options.side, folder))
            shutil.rmtree(folder / "cache/lathe/programs", ignore_errors=True)
            for kind in ("Lathe, compiling", "Lathe, cached"):
                times[kind].append(lathe_seconds(options.lathe.resolve(), options.side, folder))
    peer = statistics.median(times["Oclgrind"])
    for kind, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{kind:<18}{median:7.2f} s  ({min(seconds):.2f} to {max(seconds):.2f})  {peer / median:5.1f}x")
    print("Target: 10x or more.")


if __name__ == "__main__":
    main()
