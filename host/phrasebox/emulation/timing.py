"""What one press of the button would cost a board, estimated from the real pipeline on the real speech."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

from phrasebox.contents import DictionaryFile
from phrasebox.emulation.calls import Call, recording_kernels
from phrasebox.emulation.cores import CORES
from phrasebox.emulation.replay import KERNELS_FOLDER, EmulatedKernels
from phrasebox.engines.host import HostEngine
from phrasebox.hardware import Board, ram_bytes
from phrasebox.pace import FRAME_SECONDS, MICROPHONE_CYCLES, Pace, pace
from phrasecore.features import HOP, RATE
from phrasecore.translator import Translator

BYTECODE_CYCLES = 150  # fitted to MicroPython on an emulated Pico
INTERPRETER = "interpreter"

_Costs = Counter[tuple[str, str]]  # cycles by stage and kernel


@dataclass(frozen=True)
class Estimate:
    pace: Pace
    stages: dict[str, dict[str, float]]  # millions of cycles a second while listening, by stage and kernel
    speaking_mcycles_per_s: float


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


def estimate(file: DictionaryFile, frames: list[bytes], board: Board) -> Estimate:
    """Raises Fault if a kernel's integers differ from the host's."""
    HostEngine(file).answer(b"".join(frames))  # loads the kernels now, which is slow while Python is traced
    accounts = _Accounts(EmulatedKernels(CORES[board.architecture], board.kernels))
    translator = Translator(file.open(), recording_kernels(accounts.charge))
    block = bytearray(2 * HOP)

    translator.start()
    listening: list[_Costs] = []
    for frame in frames:
        with accounts.opened() as costs:
            translator.push(bytearray(frame))
        listening.append(costs)
    with accounts.opened() as answering:
        status = translator.finish()
        translator.voice.fill(block)
    spoken = 0
    with accounts.opened() as speaking:
        while count := translator.voice.fill(block):
            spoken += count

    stages = {"microphone": {"interrupt": MICROPHONE_CYCLES / 1e6}}
    for (stage, kernel), cycles in sum(listening, _Costs()).items():
        stages.setdefault(stage, {})[kernel] = round(cycles / len(frames) / FRAME_SECONDS / 1e6, 2)
    return Estimate(
        pace(status, [costs.total() for costs in listening], answering.total(), board.hertz, ram_bytes(file.open())),
        stages,
        round(speaking.total() * RATE / spoken / 1e6, 1) if spoken else 0,
    )
