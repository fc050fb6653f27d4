"""What one press of the button would cost a board, estimated from the real pipeline on the real speech."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from phrasebox.contents import DictionaryFile
from phrasebox.emulation.calls import Call, recording_kernels
from phrasebox.emulation.cores import CORES
from phrasebox.emulation.replay import KERNELS_FOLDER, EmulatedKernels
from phrasebox.hardware import Board
from phrasecore.features import HOP, RATE
from phrasecore.translator import Translator

BYTECODE_CYCLES = 100
MICROPHONE_CYCLES = 7_500_000  # a second: the I2S interrupt takes 6% of an emulated Pico
INTERPRETER = "interpreter"

_FRAME_SECONDS = HOP / RATE
_Costs = Counter[tuple[str, str]]  # cycles by stage and kernel


@dataclass(frozen=True)
class Timing:
    status: str
    seconds: float  # of speech
    mcycles_per_s: float  # while listening
    worst_frame_ms: float
    latency_ms: float  # from the release to the first sample
    stages: dict[str, dict[str, float]]  # `mcycles_per_s`, by stage and kernel
    speaking_mcycles_per_s: float
    code_bytes: int


class _Accounts:
    """Books each kernel call and each bytecode of `phrasecore` to the module that is running."""

    def __init__(self, emulated: EmulatedKernels) -> None:
        self._emulated = emulated
        self._costs = _Costs()
        self._stage = ""

    def charge(self, call: Call) -> None:
        self._costs[self._stage, call.kernel] += round(self._emulated.replay(call))

    @contextmanager
    def opened(self) -> Iterator[_Costs]:
        self._costs = _Costs()
        before = sys.gettrace()
        sys.settrace(self._enter)
        try:
            yield self._costs
        finally:
            sys.settrace(before)

    def _enter(self, frame: FrameType, *_: object) -> Callable[..., Any] | None:
        if not frame.f_code.co_filename.startswith(str(KERNELS_FOLDER.parent)):
            return None
        path = Path(frame.f_code.co_filename)
        is_stage = path.parent != KERNELS_FOLDER and path.stem != "dictionary"

        def step(_frame: FrameType, event: str, _argument: object) -> Callable[..., Any]:
            if is_stage:
                self._stage = path.stem
            if event == "opcode":
                self._costs[self._stage, INTERPRETER] += BYTECODE_CYCLES
            return step

        frame.f_trace = step
        frame.f_trace_opcodes = True
        return step


def estimate(file: DictionaryFile, samples: np.ndarray, board: Board) -> Timing:
    """`samples` are int16, and a frame or more. Raises Fault if a kernel's integers differ from the host's."""
    frames = [frame.tobytes() for frame in samples[: len(samples) // HOP * HOP].astype("<i2").reshape(-1, HOP)]
    emulated = EmulatedKernels(CORES[board.architecture], board.kernels)
    accounts = _Accounts(emulated)
    translator = Translator(file.open(), recording_kernels(accounts.charge))
    block = bytearray(2 * HOP)

    translator.start()
    listening: list[_Costs] = []
    for frame in frames:
        with accounts.opened() as costs:
            translator.push(bytearray(frame))
        costs["microphone", "interrupt"] = round(MICROPHONE_CYCLES * _FRAME_SECONDS)
        listening.append(costs)
    with accounts.opened() as answering:
        status = translator.finish()
        translator.voice.fill(block)
    spoken = 0
    with accounts.opened() as speaking:
        while count := translator.voice.fill(block):
            spoken += count

    seconds = len(frames) * _FRAME_SECONDS
    frame_seconds = [costs.total() / board.hertz for costs in listening]
    total = sum(listening, _Costs())
    stages: dict[str, dict[str, float]] = {}
    for (stage, kernel), cycles in total.items():
        stages.setdefault(stage, {})[kernel] = round(cycles / seconds / 1e6, 2)
    return Timing(
        status=status,
        seconds=round(seconds, 2),
        mcycles_per_s=round(total.total() / seconds / 1e6, 1),
        worst_frame_ms=round(1000 * max(frame_seconds), 1),
        latency_ms=round(1000 * (work_left(frame_seconds) + answering.total() / board.hertz), 1),
        stages=stages,
        speaking_mcycles_per_s=round(speaking.total() * RATE / max(spoken, 1) / 1e6, 1),
        code_bytes=emulated.code_bytes,
    )


def work_left(frame_seconds: list[float]) -> float:
    """The seconds of work in hand when the last frame arrives, given what each frame takes."""
    left = 0.0
    for seconds in frame_seconds:
        left = max(left - _FRAME_SECONDS, 0) + seconds
    return left
