"""The dictionary file: a header, a table of sections, and the sections. docs/format.md has every field."""

import struct
from array import array
from binascii import crc32

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO

MAGIC = b"PHBX"
VERSION = const(1)
HEADER = "<4sIIHH"  # magic, CRC-32 of all that follows it, file size, version, sections
HEADER_BYTES = const(16)
CHECKED_FROM = const(8)
SECTION = "<3sBII"  # name, direction, offset, size
SECTION_BYTES = const(12)

# Held in RAM.
FRONT_END = b"FRO"
ENCODER = b"ENC"
CODEBOOK = b"COD"
SETTINGS = b"SET"
STATES = b"STA"
CHAINS = b"CHA"
SLOTS = b"SLO"
PATTERNS = b"PAT"
RESAMPLER = b"RES"
# Read from flash when the direction changes, over the end of an encoder that two directions share.
TUNING = b"TUN"
# Read from flash when there is something to say.
BARS = b"BAR"
ECHOES = b"ECH"
WORD_ORDER = b"ORD"
FORMS = b"FOR"
WHOLES = b"WHO"
PIECES = b"PIE"
SPEECH = b"SPE"
# Only the host reads these.
NOTES = b"NOT"
ORIGINS = b"ORI"

NOT_A_DICTIONARY = "not a dictionary"
CUT_OFF = "cut off"
DAMAGED = "damaged"
NEWER = "newer"


class DictionaryError(Exception):
    """Its argument is NOT_A_DICTIONARY, CUT_OFF, DAMAGED or NEWER."""


class Dictionary:
    """One direction of a dictionary, in a file that stays open."""

    def __init__(self, file: "BinaryIO", direction: int = 0) -> None:
        self._file = file
        actual = file.seek(0, 2)
        file.seek(0)
        header = file.read(HEADER_BYTES)
        if not header or header[:4] != MAGIC[: len(header)]:
            raise DictionaryError(NOT_A_DICTIONARY)
        if len(header) < HEADER_BYTES:
            raise DictionaryError(CUT_OFF)
        _, self._checksum, self.size, self.version, count = struct.unpack(HEADER, header)
        if self.version > VERSION:
            raise DictionaryError(NEWER)
        if actual < self.size:
            raise DictionaryError(CUT_OFF)
        if actual > self.size or HEADER_BYTES + count * SECTION_BYTES > self.size:
            raise DictionaryError(DAMAGED)
        self.sections: dict[bytes, tuple[int, int]] = {}
        for _ in range(count):
            name, belongs_to, offset, size = struct.unpack(SECTION, file.read(SECTION_BYTES))
            if offset + size > self.size:
                raise DictionaryError(DAMAGED)
            if belongs_to == direction:
                self.sections[name] = (offset, size)

    def directions(self) -> "list[Dictionary]":
        """Each direction in this file."""
        reverse = Dictionary(self._file, 1)
        return [Dictionary(self._file)] + ([reverse] if reverse.sections else [])

    def verify(self, still_busy: "Callable[[], None]" = lambda: None) -> None:
        """Read the whole file against its checksum, calling `still_busy` after each block."""
        self._file.seek(CHECKED_FROM)
        block = bytearray(1024)
        checksum = 0
        while count := self._file.readinto(block):  # type: ignore[attr-defined]
            checksum = crc32(memoryview(block)[:count], checksum)
            still_busy()
        if checksum != self._checksum:
            raise DictionaryError(DAMAGED)

    def span(self, name: bytes) -> tuple[int, int]:
        """A section's offset and size."""
        if name not in self.sections:
            raise DictionaryError(DAMAGED)
        return self.sections[name]

    def read_into(self, offset: int, buffer: "bytearray | memoryview | array[int]") -> None:
        self._file.seek(offset)
        self._file.readinto(buffer)  # type: ignore[attr-defined]

    def load(self, name: bytes) -> memoryview:
        offset, size = self.span(name)
        section = bytearray(size)
        self.read_into(offset, section)
        return memoryview(section)

    def words(self, name: bytes, first: int = 0, count: int = -1) -> "array[int]":
        """Some or all of a section of 32-bit words."""
        offset, size = self.span(name)
        if count < 0:
            count = size // 4
        if 4 * (first + count) > size:
            raise DictionaryError(DAMAGED)
        words = zeros(count)
        self.read_into(offset + 4 * first, words)
        return words


def zeros(count: int) -> "array[int]":
    """32-bit words, which both Python and a `ptr32` can read."""
    words = array("I", range(count))  # sized at once, with no second buffer of that size beside it
    for place in range(count):
        words[place] = 0
    return words
