"""Opening a dictionary file, and describing what it holds."""

import io
import json
import os
import struct
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from phrasebox.errors import PhraseboxError
from phrasebox.hardware import board_names, load_board, ram_bytes
from phrasecore import dictionary
from phrasecore.dictionary import Dictionary, DictionaryError
from phrasecore.features import RATE
from phrasecore.validation import validate
from phrasecore.voice import PIECE

PathLike = str | os.PathLike[str]

_FAULTS = {
    dictionary.NOT_A_DICTIONARY: "is not a Phrasebox dictionary. Make one with `phrasebox learn`.",
    dictionary.CUT_OFF: "is cut off. Copy it again, or make it again with `phrasebox learn`.",
    dictionary.DAMAGED: "is damaged. Copy it again, or make it again with `phrasebox learn`.",
    dictionary.NEWER: "was made by a newer Phrasebox. Upgrade this one, or make it again with `phrasebox learn`.",
}


@dataclass(frozen=True)
class Span:
    """Where a piece comes from: a recording as the table of pairs names it, and seconds into it."""

    recording: str
    start: float
    end: float


@dataclass(frozen=True)
class Fit:
    """A dictionary against one board. Sizes are in bytes."""

    free_flash: int
    heap: int
    fits: bool
    atomic_update: bool  # another of its size fits beside it


@dataclass(frozen=True)
class Contents:
    version: int
    rules: dict[str, int]  # phrases, patterns, classes, fillers, and the sentences that they can say
    reverse_rules: dict[str, int] | None  # the same for the other direction, if there is one
    confirms: bool
    pieces: int
    recordings: int
    speech_seconds: float
    speech_hertz: int
    flash_bytes: int
    ram_bytes: int
    sections: dict[str, int]  # bytes, by name
    boards: dict[str, Fit]


class DictionaryFile:
    """A whole dictionary in memory, checked against its checksum."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        try:
            with self.path.open("rb") as file:
                self.data = file.read(len(dictionary.MAGIC))
                if self.data == dictionary.MAGIC:  # a long recording given by mistake is not read
                    self.data += file.read()
        except OSError as error:
            raise PhraseboxError(
                f'Cannot read "{path}": {error.strerror}. Give a dictionary made by `phrasebox learn`.'
            ) from None
        try:
            book = self.open()
            book.verify()
            validate(book)
            notes = json.loads(zlib.decompress(book.load(dictionary.NOTES)))
            records = list(struct.iter_unpack(f"<{PIECE}I", book.load(dictionary.PIECES)))
            self.spans = [
                Span(notes["recordings"][recording], first / RATE, (first + samples) / RATE)
                for _, samples, _, _, recording, first in records
            ]
            self._kilohertz = min((kilohertz for _, _, kilohertz, *_ in records), default=0)
            self._rules = notes["rules"]
            self.reverse_rules = notes["reverse_rules"] if len(book.directions()) > 1 else None
            self._ram_bytes = ram_bytes(book)
        except DictionaryError as error:
            raise PhraseboxError(f'"{path}" {_FAULTS[error.args[0]]}') from None
        except zlib.error, struct.error, ValueError, LookupError:
            raise PhraseboxError(f'"{path}" {_FAULTS[dictionary.DAMAGED]}') from None

    def open(self) -> Dictionary:
        return Dictionary(io.BytesIO(self.data))

    def contents(self) -> Contents:
        book = self.open()
        sections: Counter[str] = Counter()
        for name, (_, size) in dict.fromkeys(each for side in book.directions() for each in side.sections.items()):
            sections[name.decode("latin-1")] += size
        return Contents(
            version=book.version,
            rules=self._rules,
            reverse_rules=self.reverse_rules,
            confirms=dictionary.ECHOES in book.sections,
            pieces=len(self.spans),
            recordings=len({span.recording for span in self.spans}),
            speech_seconds=round(sum(span.end - span.start for span in self.spans), 2),
            speech_hertz=1000 * self._kilohertz,
            flash_bytes=book.size,
            ram_bytes=self._ram_bytes,
            sections=dict(sections),
            boards={name: self._fit(name) for name in board_names()},
        )

    def _fit(self, name: str) -> Fit:
        board = load_board(name)
        fits = len(self.data) <= board.free_flash and self._ram_bytes <= board.heap
        return Fit(board.free_flash, board.heap, fits, fits and 2 * len(self.data) <= board.free_flash)


def inspect(path: PathLike) -> Contents:
    """What a dictionary holds, and which boards it fits. Raises PhraseboxError if it is not whole."""
    return DictionaryFile(path).contents()
