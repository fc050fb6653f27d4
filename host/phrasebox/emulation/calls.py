"""Records of kernel calls on the host, to replay on an emulated board."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from phrasecore.kernels import Kernels


@dataclass(frozen=True)
class Buffer:
    before: bytes
    after: bytes
    misalignment: int  # its address modulo 4


@dataclass(frozen=True)
class Call:
    kernel: str
    arguments: tuple[Buffer | int, ...]
    result: int | None


def record(name: str, kernel: Callable[..., Any], *arguments: Any) -> Call:
    """Run a kernel on the host."""
    views = {n: np.frombuffer(each, np.uint8) for n, each in enumerate(arguments) if not isinstance(each, int)}
    if any(np.shares_memory(*pair) for pair in itertools.combinations(views.values(), 2)):
        raise ValueError(f"{name} was given buffers that overlap, which its tuned code does not allow")
    before = {place: view.tobytes() for place, view in views.items()}
    result = kernel(*arguments)
    buffers = {place: Buffer(before[place], view.tobytes(), view.ctypes.data % 4) for place, view in views.items()}
    return Call(name, tuple(buffers.get(place, each) for place, each in enumerate(arguments)), result)


def recording_kernels(listener: Callable[[Call], object]) -> Kernels:
    """The host's kernels, which also tell `listener` of each call."""

    def recorded(name: str, kernel: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> int | None:
            call = record(name, kernel, *arguments)
            listener(call)
            return call.result

        return run

    kernels = Kernels()
    vars(kernels).update({name: recorded(name, kernel) for name, kernel in vars(kernels).items()})
    return kernels
