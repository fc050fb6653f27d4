"""The boards, as their files in boards/ describe them, and what a dictionary asks of one."""

import itertools
import runpy
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from phrasebox.errors import PhraseboxError
from phrasecore import dictionary
from phrasecore.kernels import Kernels
from phrasecore.translator import translators

DEFAULT_BOARD = "pico2"
FIRMWARE_FLASH = 256 * 1024  # the firmware, whose files take a 4 KB block each, and littlefs's own blocks
FIRMWARE_RAM = 83 * 1024  # its code, small objects and audio buffers, as `bench --port` finds on an emulated Pico
_BLOCK_SHARE = 0.99  # of a littlefs block that holds data
_HEAP_BLOCK = 16


def project_folder(name: str) -> Path:
    """boards/ or firmware/: inside the package once installed, and beside host/ in a checkout."""
    here = Path(__file__).parent
    return here / name if (here / name).is_dir() else here.parents[1] / name


@dataclass(frozen=True)
class Board:
    name: str
    title: str
    hertz: int
    heap: int
    free_flash: int
    file: Path
    chip: str  # the last word of MicroPython's name for the board
    architecture: str  # mpy-cross's
    kernels: str | None  # a module of twins in `phrasecore.kernels`
    encoder: str  # a file in encoders/
    file_system: int
    pins: dict[str, int] = field(compare=False)
    free_pins: frozenset[int]
    ws_follows_sck: bool

    def check_pins(self, changes: dict[str, int]) -> None:
        for name, number in changes.items():
            if name not in self.pins:
                raise PhraseboxError(f'There is no wire "{name}". Choose one of {", ".join(self.pins)}.')
            if number not in self.free_pins:
                free = ", ".join(map(str, sorted(self.free_pins)))
                raise PhraseboxError(f"GPIO {number} is not free on {self.name}. For {name}, choose one of {free}.")
        pins = self.pins | changes
        for first, second in itertools.combinations(pins, 2):
            if pins[first] == pins[second]:
                raise PhraseboxError(f"{first} and {second} are both on GPIO {pins[first]}. Move one of them.")
        for sck, ws in (("mic_sck", "mic_ws"), ("amp_bclk", "amp_lrc")):
            if self.ws_follows_sck and pins[ws] != pins[sck] + 1:
                raise PhraseboxError(f"On {self.name}, {ws} must be the GPIO after {sck}. Move the two together.")


def board_names() -> list[str]:
    return sorted(path.stem for path in project_folder("boards").glob("[!_]*.py"))


def load_board(name: str) -> Board:
    if name not in board_names():
        raise PhraseboxError(f'There is no board "{name}". Choose one of {", ".join(board_names())}.')
    file = project_folder("boards") / f"{name}.py"
    facts = runpy.run_path(str(file))
    free_flash = int((facts["FILE_SYSTEM"] - FIRMWARE_FLASH) * _BLOCK_SHARE)
    return Board(
        name=name,
        title=facts["TITLE"],
        hertz=facts["HERTZ"],
        heap=facts["HEAP"],
        free_flash=free_flash,
        file=file,
        chip=facts["CHIP"],
        architecture=facts["ARCHITECTURE"],
        kernels=facts["KERNELS"],
        encoder=facts["ENCODER"],
        file_system=facts["FILE_SYSTEM"],
        pins=facts["PINS"],
        free_pins=frozenset(facts["FREE_PINS"]),
        ws_follows_sck=facts["WS_FOLLOWS_SCK"],
    )


def ram_bytes(book: dictionary.Dictionary) -> int:
    """The heap that the firmware needs with this dictionary loaded."""
    return FIRMWARE_RAM + translator_bytes(book)


def translator_bytes(book: dictionary.Dictionary) -> int:
    """The buffers of real translators, so that the figure cannot drift from the code."""
    sizes = {id(buffer): memoryview(buffer).nbytes for buffer in _buffers(translators(book, Kernels()))}
    return sum(size + -size % _HEAP_BLOCK for size in sizes.values())


def _buffers(holder: Any) -> Iterator[Any]:
    if isinstance(holder, bytearray | array | memoryview):
        yield memoryview(holder).obj
    elif isinstance(holder, list):
        for member in holder:
            yield from _buffers(member)
    elif type(holder).__module__.startswith("phrasecore"):
        yield from _buffers(list(vars(holder).values()))
