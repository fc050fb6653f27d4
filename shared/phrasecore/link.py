"""The packets that the host and the handheld exchange over USB. docs/protocol.md has every field."""

import struct
from binascii import crc32

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

VERSION = const(1)
KNOCK = b"#phrasebox\r"  # opens a session; a REPL takes it for a comment
SESSION_MS = const(3000)  # of silence, after which the handheld takes the host for gone

START = const(0xB7)
HEADER = "<BBHH"  # kind, sequence number, payload size, and the low half of the CRC-32 of those three
HEADER_BYTES = const(6)
CHECKSUM_BYTES = const(4)
MOST_DATA = const(4096)
MOST_PAYLOAD = const(4 + MOST_DATA)
MOST_PACKET = const(1 + HEADER_BYTES + MOST_PAYLOAD + CHECKSUM_BYTES)

# Requests. Each may be repeated with no further effect.
STATUS = const(1)
BEGIN = const(2)
DATA = const(3)
COMMIT = const(4)
LISTEN = const(5)
BYE = const(6)

# Replies, which carry their request's sequence number.
WELCOME = const(128)
DONE = const(129)
BUSY = const(130)
REFUSED = const(131)
AUDIO = const(132)

BEGINNING = "<I32sB"  # size, SHA-256, whether the old dictionary may be erased to make room
OFFSET = "<I"
FRAME_HEAD = "<IBB"  # frame number, a bit for each held button, faults; then the samples
FRAME_HEAD_BYTES = const(6)
REFUSAL = "<BI"  # reason, room in bytes; then a detail in UTF-8
REFUSAL_BYTES = const(5)

# What can be wrong with a frame from the microphone.
DROPPED = const(1)
DEAD = const(2)

# Reasons for a refusal.
BAD_REQUEST = const(1)
NO_ROOM = const(2)
NO_ROOM_FOR_BOTH = const(3)
NOT_BEGUN = const(4)
WRONG_HASH = const(5)
UNUSABLE = const(6)
NO_MEMORY = const(7)
FAILED = const(8)


class Refusal(Exception):
    """Its arguments are a reason, the room in bytes, and a detail."""


def packet(kind: int, sequence: int, payload: bytes = b"") -> bytes:
    fields = struct.pack("<BBH", kind, sequence, len(payload))
    check = crc32(fields)
    head = bytes((START,)) + fields + struct.pack("<H", check & 0xFFFF)
    return head + payload + struct.pack("<I", crc32(payload, check))


class Reader:
    """Finds packets and knocks in a stream. It asks for exact counts, since a board's stdin has no short reads."""

    def __init__(self, fill: "Callable[[memoryview], bool]", buffer: memoryview | None = None) -> None:
        """`fill` reads until its buffer is full, or returns False. A lent `buffer` must hold MOST_PACKET bytes."""
        self._fill = fill
        self._buffer = memoryview(bytearray(MOST_PACKET)) if buffer is None else buffer
        self._matched = 0

    def ends_knock(self, byte: int) -> bool:
        """Take a byte that is in no packet."""
        self._matched = self._matched + 1 if byte == KNOCK[self._matched] else int(byte == KNOCK[0])
        if self._matched < len(KNOCK):
            return False
        self._matched = 0
        return True

    def after_start(self) -> "tuple[int, int, memoryview] | None":
        """A packet's kind, sequence number and payload, or None if it is damaged. The next call reuses the payload."""
        buffer = self._buffer
        if not self._fill(buffer[:HEADER_BYTES]):
            return None
        kind, sequence, size, low_half = struct.unpack_from(HEADER, buffer)
        check = crc32(buffer[:4])
        if check & 0xFFFF != low_half or size > MOST_PAYLOAD or not self._fill(buffer[: size + CHECKSUM_BYTES]):
            return None
        if crc32(buffer[:size], check) != struct.unpack_from("<I", buffer, size)[0]:
            return None
        return kind, sequence, buffer[:size]
