#!/usr/bin/env python3
"""Times an exhaustive search of the gemm example by Lathe and by Kernel Tuner, each with cold caches and checking.

Needs `pip install kernel_tuner`, and pyopencl or cuda-python.
"""
import argparse
import json
import os
import pathlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib

# The matrices' side, the parameters whose values are narrowed, and the target.
CASES = {"opencl": (512, {"GROUP_Y": [16], "DEPTH": [16]}, 2), "cuda": (4096, {"WORK_Y": [1, 4, 8]}, 8)}


def kernel_tuner(share, device):
    """Prints what Kernel Tuner found. Its time leaves out starting Python and importing it."""
    import numpy as np
    from kernel_tuner import tune_kernel

    start = time.perf_counter()
    side, held, _ = CASES[device]
    example = share / "examples/gemm"
    experiment = tomllib.loads((example / "gemm.lathe.toml").read_text())
    params = experiment["params"] | held
    header = (share / "include/lathe/portable.h").read_text().replace("#pragma once", "")
    lines = (example / "gemm.cl").read_text().splitlines()[1:]
    source = header + "\n".join(line for line in lines if not any(line.startswith(f"#define {p} ") for p in params))

    a, b = (np.random.default_rng(seed).uniform(-1, 1, (side, side)).astype(np.float32) for seed in (1, 2))
    answer = (a.astype(np.float64) @ b.astype(np.float64)).astype(np.float32)
    rows, _ = tune_kernel(
        "gemm", source, (side, side), [a, b, np.zeros_like(a)] + [np.int32(side)] * 3, params,
        block_size_names=["GROUP_X", "GROUP_Y"], grid_div_x=["GROUP_X", "WORK_X"], grid_div_y=["GROUP_Y", "WORK_Y"],
        restrictions=[text for text in experiment["restrictions"] if "device." not in text],
        answer=[None, None, answer, None, None, None], atol=2e-4 * float(np.median(np.abs(answer))),
        lang="NVCUDA" if device == "cuda" else "OpenCL", quiet=True)
    parts = {part: sum(row[part + "_time"] for row in rows) / 1000 for part in ("compile", "verification", "benchmark")}
    rows = [{"params": {name: int(row[name]) for name in params}, "time_ms": float(row["time"])}
            for row in rows if isinstance(row.get("time"), float)]
    print(json.dumps({"seconds": time.perf_counter() - start, "parts": parts, "results": rows,
                      "best": min(rows, key=lambda row: row["time_ms"])}))


def run_cold(command):
    """The command's JSON and its wall time, with empty caches and an empty store."""
    with tempfile.TemporaryDirectory() as folder:
        names = ("XDG_CACHE_HOME", "XDG_DATA_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
        start = time.perf_counter()
        done = subprocess.run(command, env=os.environ | {name: f"{folder}/{name}" for name in names}, cwd=folder,
                              stdout=subprocess.PIPE, text=True, check=True)
        return {"seconds": time.perf_counter() - start} | json.loads(done.stdout)


def tune_command(lathe, experiment, device, values):
    settings = dict.fromkeys("mnk", CASES[device][0]) | values
    return [lathe, "tune", experiment, "--device", device, "--json", "--strategy", "exhaustive",
            *(f"--set={name}={value}" for name, value in settings.items())]


def compare_winners(lathe, experiment, device, own, peer):
    """Lets the two meet in a final, since times that are minutes apart differ with the machine's speed."""
    if own == peer:
        return "the same"
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(experiment.parent, pathlib.Path(folder) / "gemm") / experiment.name
        either = f"[{', '.join(own)}] in {[list(own.values()), [peer[name] for name in own]]}"
        copy.write_text(copy.read_text().replace("restrictions = [", f'restrictions = ["{either}",'))
        result = run_cold(tune_command(lathe, copy, device, {name: [own[name], peer[name]] for name in own}))
    times = [next(row["time_ms"] for row in result["results"] if row["params"] == params) for params in (own, peer)]
    return f"{'tied' if result['tie'] else 'not tied'}; Lathe's takes {times[0] / times[1]:.3f} of the other's time"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lathe", type=lambda text: pathlib.Path(text).resolve(), help="the lathe executable")
    parser.add_argument("device", choices=CASES)
    parser.add_argument("--rounds", type=int, default=3, help="searches by Lathe")
    parser.add_argument("--peer-rounds", type=int, default=1, help="searches by Kernel Tuner")
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    share = options.lathe.parent.parent / "share/lathe"
    if options.peer:
        return kernel_tuner(share, options.device)

    side, held, target = CASES[options.device]
    experiment = share / "examples/gemm/gemm.lathe.toml"
    command = tune_command(options.lathe, experiment, options.device, held)
    peer_command = [sys.executable, pathlib.Path(__file__).resolve(), options.lathe, options.device, "--peer"]
    ours, theirs = [], []
    for turn in range(max(options.rounds, options.peer_rounds)):
        for name, results, rounds, argv in (("Lathe", ours, options.rounds, command),
                                            ("Kernel Tuner", theirs, options.peer_rounds, peer_command)):
            if turn < rounds:
                results.append(result := run_cold(argv))
                passed = sum(row["time_ms"] is not None for row in result["results"])
                parts = "".join(f"; {part} {seconds:.1f} s" for part, seconds in result.get("parts", {}).items())
                print(f"{name}: {result['seconds']:.1f} s for {passed} correct configurations{parts}; "
                      f"best {result['best']['time_ms']:.3f} ms at {result['best']['params']}", flush=True)

    best, usual = ours[0]["best"], ours[0]["default"]
    print(f"{ours[0]['device_name']}, {side} cubed: the default takes {usual['time_ms']:.3f} ms, "
          f"{usual['time_ms'] / best['time_ms']:.2f} times the best")
    for pair in zip(ours, theirs):
        winners = (result["best"]["params"] for result in pair)
        print("The winners are", compare_winners(options.lathe, experiment, options.device, *winners))
    if theirs:
        own, peer = (statistics.median(result["seconds"] for result in results) for results in (ours, theirs))
        print(f"Lathe is {peer / own:.2f} times as fast; the target is {target}")


if __name__ == "__main__":
    main()
