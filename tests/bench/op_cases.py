"""The calls that ops.py times, each as Lathe and as PyTorch make it."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import torch
import torch.nn.functional as F

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Case:
    op: str
    shapes: tuple[Shape, ...]
    function: Callable[..., torch.Tensor]
    attributes: dict[str, object] = field(default_factory=dict)
    gradient: bool = False  # Then `function` is the forward op, and the gradients of all its inputs are timed.

    @property
    def lathe_op(self) -> str:
        return self.op + "_grad" * self.gradient

    @property
    def name(self) -> str:
        return f"{self.lathe_op} {'×'.join(map(str, self.shapes[0]))}"


def softmax(rows: int, length: int) -> Case:
    return Case("softmax", ((rows, length),), lambda x: torch.softmax(x, -1))


def layer_norm(rows: int, length: int) -> Case:
    shapes = ((rows, length), (length,), (length,))
    return Case("layer_norm", shapes, lambda x, scale, bias: F.layer_norm(x, (length,), scale, bias))


def max_pool(*shape: int) -> Case:
    window: dict[str, object] = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1, 1, 1, 1]}
    return Case("max_pool", (shape,), lambda x: F.max_pool2d(x, 3, 2, 1), window)


def lrn(*shape: int) -> Case:
    # An alpha far above the default, with which the output would pass for the input.
    return Case("lrn", (shape,), lambda x: F.local_response_norm(x, 5, alpha=0.5), {"size": 5, "alpha": 0.5})


def transpose(rows: int, columns: int) -> Case:
    return Case("transpose", ((rows, columns),), lambda x: x.t().contiguous())


def streaming(elements: int) -> list[Case]:
    one, two = ((elements,),), ((elements,), (elements,))
    return [
        Case("axpy", two, lambda x, y: torch.add(y, x, alpha=2.5), {"alpha": 2.5}),
        Case("dot", two, torch.dot),
        Case("nrm2", one, torch.linalg.vector_norm),
        Case("relu", one, torch.relu),
        Case("sigmoid", one, torch.sigmoid),
    ]


def listed() -> list[Case]:
    rows = [(1048576, 32), (65536, 1024), (16384, 4096), (2048, 32768), (512, 131072)]
    images = (64, 64, 112, 112)
    lines = [make(*shape) for make in (softmax, layer_norm) for shape in rows]
    return [*lines, max_pool(*images), lrn(*images), transpose(8192, 8192)]


def seeded(seed: int) -> list[Case]:
    """Twenty shapes of 256 MB or a little more, each with its gradient if it has one."""
    generator = random.Random(seed)
    elements = 1 << 26

    def between(low: int, high: int) -> int:
        return round(low * (high / low) ** generator.random())

    def matrix(low: int, high: int) -> Shape:
        length = between(low, high)
        return (-(-elements // length), length)

    def images() -> Shape:
        channels, height, width = between(8, 256), between(14, 250), between(14, 250)
        return (-(-elements // (channels * height * width)), channels, height, width)

    cases = [make(*matrix(16, 200_000)) for make in (softmax, layer_norm) for _ in range(6)]
    cases += [make(*images()) for make in (max_pool, lrn) for _ in range(2)]
    cases = [variant for case in cases for variant in (case, replace(case, gradient=True))]
    return cases + [transpose(*matrix(100, 100_000)) for _ in range(4)]
