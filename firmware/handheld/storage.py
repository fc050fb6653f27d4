"""The dictionary in flash. A new one grows beside it, and takes its place by one atomic rename."""

import gc
import os
import sys
from binascii import hexlify
from hashlib import sha256

from micropython import const

import phrasecore
from phrasecore import link
from phrasecore.dictionary import Dictionary, DictionaryError
from phrasecore.kernels import Kernels
from phrasecore.translator import Translator, translators

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO

BOOK = "book.pbd"

_PARTIAL = ".pbd-part"
_POSTPONED = "next" + _PARTIAL  # whole, and to be tried on a fresh heap
_SYNC_BYTES = const(32 * 1024)  # the most that a power cut makes the host send again
_BLOCK_LINKS = const(8)  # bytes of a littlefs block, on average, that point at other blocks
_SPARE_BLOCKS = const(3)  # littlefs copies a file's last block to append to it


class Storage:
    def __init__(self, kernels: Kernels, still_busy: "Callable[[], None]") -> None:
        """`still_busy` is called all through a long read, so that the host keeps waiting."""
        self._kernels = kernels
        self._still_busy = still_busy
        self._file: BinaryIO | None = None
        self._digest: bytes | None = None
        self.translators: list[Translator] = []  # by direction
        self.needs_restart = False
        self._partial: BinaryIO | None = None
        self._expected = self._received = 0
        self._expected_digest = b""

    def load(self) -> None:
        """At the start, when the heap is in one piece."""
        if _size(_POSTPONED) is not None:
            try:
                self._adopt(_POSTPONED)
            except (DictionaryError, MemoryError):
                os.remove(_POSTPONED)
                self._reload()
        elif _size(BOOK) is not None:
            self._load(BOOK)

    def digest(self) -> bytes | None:
        """The SHA-256 of the dictionary in use."""
        # By the handle in use: once a second one has been closed, littlefs counts the file's blocks twice.
        if self._file is not None and self._digest is None:
            self._digest = self._hash(self._file)
        return self._digest

    def size(self) -> int:
        return (self.translators and _size(BOOK)) or 0

    def free(self) -> int:
        """Bytes that one more file can have."""
        block, _, _, free_blocks = os.statvfs(BOOK)[:4]
        return max(0, free_blocks - _SPARE_BLOCKS) * (block - _BLOCK_LINKS)

    def begin(self, size: int, digest: bytes, may_erase: bool) -> int:
        """Start or resume an update, and return how many bytes are here already."""
        self.pause()
        name = _partial_name(digest)
        for other in os.listdir():
            if other.endswith(_PARTIAL) and (other != name or (_size(other) or 0) > size):
                os.remove(other)
        received = _size(name) or 0
        room = self.free() + received
        if size > room:
            room_alone = room + (_size(BOOK) or 0)
            if size > room_alone:
                raise link.Refusal(link.NO_ROOM, room_alone, "")
            if self.translators and not may_erase:
                raise link.Refusal(link.NO_ROOM_FOR_BOTH, room, "")
            self._unload()
            os.remove(BOOK)
        self._partial = open(name, "ab")  # noqa: SIM115
        self._expected, self._expected_digest, self._received = size, digest, received
        return received

    def append(self, offset: int, data: memoryview) -> int:
        """Take the data if it comes next. Returns the offset that does."""
        if self._partial is None:
            raise link.Refusal(link.NOT_BEGUN, 0, "")
        if offset + len(data) > self._expected:
            raise link.Refusal(link.BAD_REQUEST, 0, "")
        if offset == self._received:
            self._partial.write(data)
            self._received += len(data)
            if self._received // _SYNC_BYTES != offset // _SYNC_BYTES:
                self._partial.flush()
        return self._received

    def commit(self, digest: bytes) -> None:
        """Switch to the new dictionary, once flash holds the right bytes and they load."""
        if self._partial is None and digest == self.digest():
            return
        if self._partial is None or digest != self._expected_digest or self._received < self._expected:
            raise link.Refusal(link.NOT_BEGUN, 0, "")
        self.pause()
        name = _partial_name(digest)
        with open(name, "rb") as file:
            arrived = self._hash(file)
        if arrived != digest:
            os.remove(name)
            raise link.Refusal(link.WRONG_HASH, 0, "")
        try:
            self._adopt(name)
        except DictionaryError as error:
            os.remove(name)
            self._reload()
            raise link.Refusal(link.UNUSABLE, 0, str(error)) from None
        except MemoryError:  # one small object that outlived the old dictionary can split the heap
            os.rename(name, _POSTPONED)
            self.needs_restart = True
            raise link.Refusal(link.NO_MEMORY, 0, "") from None
        if self.translators:
            self._digest = digest

    def pause(self) -> None:
        """Keep what has arrived, for a later `begin`."""
        partial, self._partial = self._partial, None
        if partial is not None:
            partial.close()

    def _adopt(self, name: str) -> None:
        self._load(name)
        self._unload()
        os.rename(name, BOOK)
        self._reload(checked=True)

    def _reload(self, checked: bool = False) -> None:
        try:
            if _size(BOOK) is not None:
                self._load(BOOK, checked)
        except MemoryError:  # it has loaded before, so the heap is only in too many pieces
            self.needs_restart = True

    def _load(self, name: str, checked: bool = False) -> None:
        self._unload()
        self._file = open(name, "rb")  # noqa: SIM115
        try:
            book = Dictionary(self._file)
            if not checked:
                book.verify(self._still_busy)
                _validate(book, self._still_busy)
                gc.collect()
            self.translators.extend(translators(book, self._kernels))
        except Exception:
            self._unload()
            raise

    def _unload(self) -> None:
        self.translators.clear()
        self._digest = None
        if self._file is not None:
            self._file.close()
            self._file = None
        gc.collect()

    def _hash(self, file: "BinaryIO") -> bytes:
        hashed = sha256()
        block = memoryview(bytearray(1024))
        file.seek(0)
        while count := file.readinto(block):
            hashed.update(block[:count])
            self._still_busy()
        return hashed.digest()


def _validate(book: Dictionary, still_busy: "Callable[[], None]") -> None:
    """The checks are on the heap only while the dictionary is not."""
    from phrasecore.validation import validate

    if sys.modules.pop("phrasecore.validation", None):
        delattr(phrasecore, "validation")
    validate(book, still_busy)


def _partial_name(digest: bytes) -> str:
    return hexlify(digest[:8]).decode() + _PARTIAL


def _size(name: str) -> int | None:
    try:
        return os.stat(name)[6]
    except OSError:
        return None
