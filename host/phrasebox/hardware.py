"""The boards, as their files in boards/ describe them, and what a dictionary asks of one."""

import itertools
import runpy
from dataclasses import dataclass, field
from pathlib import Path

from phrasebox.errors import PhraseboxError
from phrasecore import dictionary

DEFAULT_BOARD = "pico2"
FIRMWARE_FLASH = 128 * 1024  # the compiled firmware, its settings and littlefs's own blocks
FIRMWARE_RAM = 64 * 1024  # its code, and the audio and working buffers
_BLOCK_SHARE = 0.99  # of a littlefs block that holds data
_TOKEN_BYTES = 20
_CAPACITY = 2
_IN_RAM = (
    dictionary.FRONT_END,
    dictionary.ENCODER,
    dictionary.CODEBOOK,
    dictionary.STATES,
    dictionary.CHAINS,
    dictionary.SLOTS,
    dictionary.PATTERNS,
    dictionary.RESAMPLER,
)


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
        file_system=facts["FILE_SYSTEM"],
        pins=facts["PINS"],
        free_pins=frozenset(facts["FREE_PINS"]),
        ws_follows_sck=facts["WS_FOLLOWS_SCK"],
    )


def ram_bytes(book: dictionary.Dictionary) -> int:
    """The heap that the firmware needs with this dictionary loaded."""
    tokens = 2 * _TOKEN_BYTES * book.words(dictionary.SETTINGS)[_CAPACITY]
    return FIRMWARE_RAM + tokens + sum(book.span(name)[1] for name in _IN_RAM)
