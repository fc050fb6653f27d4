"""The boards, as their files in boards/ describe them, and what a dictionary asks of one."""

import runpy
from dataclasses import dataclass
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


def board_names() -> list[str]:
    return sorted(path.stem for path in project_folder("boards").glob("[!_]*.py"))


def load_board(name: str) -> Board:
    if name not in board_names():
        raise PhraseboxError(f'There is no board "{name}". Choose one of {", ".join(board_names())}.')
    facts = runpy.run_path(str(project_folder("boards") / f"{name}.py"))
    free_flash = int((facts["FILE_SYSTEM"] - FIRMWARE_FLASH) * _BLOCK_SHARE)
    return Board(name, facts["TITLE"], facts["HERTZ"], facts["HEAP"], free_flash)


def ram_bytes(book: dictionary.Dictionary) -> int:
    """The heap that the firmware needs with this dictionary loaded."""
    tokens = 2 * _TOKEN_BYTES * book.words(dictionary.SETTINGS)[_CAPACITY]
    return FIRMWARE_RAM + tokens + sum(book.span(name)[1] for name in _IN_RAM)
