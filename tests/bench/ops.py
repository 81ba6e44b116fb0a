#!/usr/bin/env python3
"""Times Lathe's ops beside PyTorch, a plain copy and the vendors' libraries, and prints Markdown tables.

Lathe and PyTorch get the same random f32 inputs, and take turns at the same method: the host's time for a batch of
calls into new tensors, up to the moment when the device is idle. Lathe's outputs are checked against PyTorch in f64.
It needs torch and numpy, and a build with tests. The exit status tells of wrong results, never of a missed target.
"""

import argparse
import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # Huge pages for PyTorch on the CPU, as Lathe has.
# Its idle threads would otherwise spin through the first 200 ms of Lathe's turn.
os.environ.setdefault("KMP_BLOCKTIME", "2")

import numpy
import op_cases
import torch
from op_cases import Case

Timer = Callable[[int], float]  # Milliseconds for each of so many calls.


class Lathe:
    def __init__(self, build: Path, device: str) -> None:
        command = [str(build / "bin/bench-op-server"), device]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.device = self.ask(None)

    def ask(self, request: dict[str, object] | None) -> dict:
        assert self.process.stdin and self.process.stdout
        if request is not None:
            print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or sys.exit("bench-op-server has ended"))

    def time(self, repeats: int) -> float:
        return float(self.ask({"repeats": repeats})["ms"])


@dataclass
class Result:
    name: str
    copy: float  # GB/s, like the others
    peer: float
    ours: list[float]  # for each of Lathe's devices


@contextmanager
def reused_memory() -> Iterator[None]:
    """On the CPU, PyTorch would otherwise get fresh pages for every output, and mostly time page faults."""
    libc = ctypes.CDLL(None)
    trim_threshold, most_mappings = -1, -4  # glibc's M_TRIM_THRESHOLD and M_MMAP_MAX
    libc.mallopt(trim_threshold, -1)
    libc.mallopt(most_mappings, 0)
    yield
    libc.mallopt(most_mappings, 65536)
    libc.malloc_trim(0)


def prepared(case: Case, tensors: list[torch.Tensor]) -> Callable[[], tuple[torch.Tensor, ...]]:
    """PyTorch's call. For a gradient, the forward pass is done beforehand, and is not timed."""
    if not case.gradient:
        return lambda: (case.function(*tensors),)
    inputs = [tensor.detach().requires_grad_() for tensor in tensors[:-1]]
    output = case.function(*inputs)
    return lambda: torch.autograd.grad(output, inputs, tensors[-1], retain_graph=True)


def require_close(case: Case, lathe: Lathe, file: str, reference: torch.Tensor) -> None:
    """Lathe's default tolerance for f32, but with the mean magnitude for the median."""
    output = torch.from_numpy(numpy.load(file)).to(reference.device, torch.float64)
    scale = reference.abs().mean().item()
    if output.shape != reference.shape or not torch.allclose(output, reference, rtol=1e-4, atol=1e-4 * scale):
        sys.exit(f"{case.name} is wrong on {lathe.device['id']}")


def torch_timer(call: Callable[[], object], where: str) -> Timer:
    def timer(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        if where == "cuda":
            torch.cuda.synchronize()
        return 1000 * (time.perf_counter() - start) / repeats

    return timer


def medians(timers: list[Timer], where: str, rounds: int) -> list[float]:
    """The order turns every round, so that a drifting clock or a busy neighbour costs all alike."""
    batch_ms = 40
    repeats = [max(1, round(batch_ms / min(timer(1) for _ in range(4)))) for timer in timers]
    samples: list[list[float]] = [[] for _ in timers]
    for turn in range(rounds):
        for side in range(turn, turn + len(timers)):
            side %= len(timers)
            time.sleep(0.02 if where == "cpu" else 0)  # for the other side's threads to stop spinning
            samples[side].append(timers[side](repeats[side]))
    return [statistics.median(times) for times in samples]


def measure(case: Case, devices: list[Lathe], where: str, rounds: int) -> Result:
    torch.manual_seed(0)
    tensors = [torch.empty(shape, device=where).uniform_(-1, 1.25) for shape in case.shapes]
    if case.gradient:
        tensors.append(torch.empty_like(case.function(*tensors)).uniform_(-1, 1.25))
    references = prepared(case, [tensor.double() for tensor in tensors])()
    moved = 4 * sum(tensor.numel() for tensor in (*tensors, *references))
    with tempfile.TemporaryDirectory() as folder:
        inputs = [f"{folder}/in{index}.npy" for index in range(len(tensors))]

        def check(lathe: Lathe) -> None:
            outputs = [f"{folder}/out{index}-{lathe.process.pid}.npy" for index in range(len(references))]
            lathe.ask({"op": case.lathe_op, "inputs": inputs, "attributes": case.attributes, "outputs": outputs})
            for file, reference in zip(outputs, references):
                require_close(case, lathe, file, reference)

        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda file, tensor: numpy.save(file, tensor.cpu().numpy()), inputs, tensors))
            list(pool.map(check, devices))
    references = ()
    # The copy takes its turns too: on a shared machine, the bandwidth drifts from one case to the next.
    source = torch.rand(moved // 8, device=where)
    target = torch.empty_like(source)
    timers = [torch_timer(lambda: target.copy_(source), where), torch_timer(prepared(case, tensors), where)]
    with reused_memory():
        times = medians([*timers, *(lathe.time for lathe in devices)], where, rounds)
    copy, peer, *ours = (moved / ms / 1e6 for ms in times)
    return Result(case.name, copy, peer, ours)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_table(title: str, cases: list[Case], run: Callable[[Case], Result], names: list[str]) -> None:
    if not cases:
        return
    print(f"\n{title}\n")
    heads = ["Case", "Copy, GB/s", "PyTorch, GB/s", f"{names[0]}, GB/s", "Ratio", "Share of copy"]
    heads += [f"{name} over {names[0]}" for name in names[1:]]
    print_row(*heads)
    print_row(*["---"] * len(heads))
    ratios = []

    def cells(row: list[float]) -> list[str]:
        return [f"{row[0]:.2f}", f"{row[1]:.0%}", *(f"{share:.0%}" for share in row[2:])]

    for result in map(run, cases):
        first, *others = result.ours
        ratios.append([first / result.peer, first / result.copy, *(other / first for other in others)])
        print_row(result.name, *(f"{rate:,.1f}" for rate in (result.copy, result.peer, first)), *cells(ratios[-1]))
    print_row("Geometric mean", "", "", "", *cells([statistics.geometric_mean(column) for column in zip(*ratios)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("devices", nargs="+", help="Lathe's devices, all on one processor: 'cuda opencl', or 'native'")
    parser.add_argument("--only", default="", help="only the cases whose names hold this, and no vendor's library")
    parser.add_argument("--seed", type=int, default=1, help="for the twenty shapes that nothing was tuned for")
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()

    devices = [Lathe(options.build, device) for device in options.devices]
    if len({lathe.device["kind"] for lathe in devices}) > 1:
        sys.exit("the devices must all be the CPU, or all the GPU")
    where = "cuda" if devices[0].device["kind"] == "gpu" else "cpu"
    elements = 1 << (28 if where == "cuda" else 26)

    def run(case: Case) -> Result:
        return measure(case, devices, where, options.rounds)

    print(f"{devices[0].device['name']}; PyTorch {torch.__version__} on {torch.get_num_threads()} threads.")
    for title, cases in (
        ("Streaming ops", op_cases.streaming(elements)),
        ("Common shapes", op_cases.listed()),
        (f"Random shapes, with seed {options.seed}", op_cases.seeded(options.seed)),
    ):
        chosen = [case for case in cases if options.only in case.name]
        print_table(title, chosen, run, [lathe.device["id"] for lathe in devices])

    for lathe in [] if options.only else devices:
        lathe.process.kill()
        framework = lathe.device["id"].split(":")[0]
        programs = {"cuda": ["gemm-cuda", "layers-cuda", "launch-cuda"], "opencl": ["gemm", "launch"]}
        for program in programs.get(framework, ["gemm", "layers"]) + ["transfers"] * (where == "cuda"):
            print(f"\nbench-{program}\n", flush=True)
            subprocess.run([options.build / "bin" / f"bench-{program}", lathe.device["id"]], check=True)


if __name__ == "__main__":
    main()
