"""What one press of the button would cost a board, estimated from the real pipeline on the real speech."""

import runpy
import sys
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from phrasebox.contents import DictionaryFile
from phrasebox.emulation.calls import Call, record, recording_kernels
from phrasebox.emulation.cores import CORES, Core
from phrasebox.emulation.replay import KERNELS_FOLDER, SAMPLES_FILE, EmulatedKernels
from phrasebox.engines.host import HostEngine
from phrasebox.hardware import Board, ram_bytes
from phrasebox.pace import FRAME_SECONDS, Pace, pace
from phrasecore.dictionary import Dictionary, zeros
from phrasecore.features import HOP, RATE
from phrasecore.translator import Translator

BYTECODE_CYCLES = 150  # fitted to MicroPython on an emulated Pico
LOOP_CYCLES = 50_000  # the firmware's own Python for a frame, as timed there
# As timed there too: littlefs finding and reading a block, and the search of a full heap for room.
CALL_CYCLES = {Dictionary.read_into.__code__: 17_000, zeros.__code__: 35_000}
INTERPRETER, READING = "interpreter", "reading"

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
        if frame.f_code in CALL_CYCLES:
            self._costs[self._stage, READING] += CALL_CYCLES[frame.f_code]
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


def _microphone(core: Core, emulated: EmulatedKernels, frames: list[bytes]) -> Iterator[_Costs]:
    """For each frame, what it takes to bring it to the translator."""
    firmware = runpy.run_path(str(SAMPLES_FILE))
    level = array("I", [firmware["LEVEL_ZERO"]])
    for frame in frames:
        words = np.frombuffer(frame, "<i2").astype("<i4") << 13
        call = record("condition", firmware["condition"], words, bytearray(frame), HOP, level)
        shares = {"interrupt": core.interrupt, INTERPRETER: LOOP_CYCLES}
        shares[call.kernel] = round(emulated.replay(call))
        yield _Costs({("microphone", name): cycles for name, cycles in shares.items()})


def estimate(file: DictionaryFile, frames: list[bytes], board: Board) -> Estimate:
    """Raises Fault if a kernel's integers differ from the host's."""
    HostEngine(file).answer(b"".join(frames))  # loads the kernels now, which is slow while Python is traced
    core = CORES[board.architecture]
    emulated = EmulatedKernels(core, board.kernels)
    accounts = _Accounts(emulated)
    translator = Translator(file.open(), recording_kernels(accounts.charge))
    block = bytearray(2 * HOP)

    translator.start()
    listening: list[_Costs] = []
    for frame, arrival in zip(frames, _microphone(core, emulated, frames), strict=True):
        with accounts.opened() as costs:
            translator.push(bytearray(frame))
        listening.append(arrival + costs)
    with accounts.opened() as answering:
        status = translator.finish()
        translator.voice.fill(block)
    spoken = 0
    with accounts.opened() as speaking:
        while count := translator.voice.fill(block):
            spoken += count

    stages: dict[str, dict[str, float]] = {}
    for (stage, kernel), cycles in sum(listening, _Costs()).items():
        stages.setdefault(stage, {})[kernel] = round(cycles / len(frames) / FRAME_SECONDS / 1e6, 2)
    return Estimate(
        pace(status, [costs.total() for costs in listening], answering.total(), board.hertz, ram_bytes(file.open())),
        stages,
        round(speaking.total() * RATE / spoken / 1e6, 1) if spoken else 0,
    )
