"""The host's side of `guest.session`."""

import json
import struct
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import IO, Any

from phrasebox.engines.guest.session import BLOCK, COUNT, COUNT_BYTES, REQUEST
from phrasebox.errors import PhraseboxError
from phrasecore.features import HOP

FRAME_BYTES = 2 * HOP


@dataclass(frozen=True)
class Answer:
    status: Any  # one of `phrasecore.decoder`'s
    pieces: list[int]
    speech: bytes  # int16
    echo_pieces: list[int]
    echo_speech: bytes


class Engine(ABC):
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._closed = False

    def answer(self, speech: bytes, direction: int = 0) -> Answer:
        """Translate int16 samples. As on a board, a last partial frame is not heard."""
        frames = len(speech) // FRAME_BYTES
        with self._turn:
            if self._closed:
                raise PhraseboxError("The phrasebook is closed. Open it again.")
            return self._exchange(struct.pack(REQUEST, frames, direction) + speech[: frames * FRAME_BYTES])

    def close(self) -> None:
        self._closed = True

    @abstractmethod
    def _exchange(self, request: bytes) -> Answer: ...


def read_answer(replies: IO[bytes]) -> Answer:
    """Raises ValueError or struct.error if the reply breaks off."""
    status, pieces, echo_pieces = json.loads(replies.readline())
    return Answer(status, pieces, _read_speech(replies), echo_pieces, _read_speech(replies))


def _read_speech(replies: IO[bytes]) -> bytes:
    blocks: list[bytes] = []
    samples = BLOCK
    while samples == BLOCK:
        (samples,) = struct.unpack(COUNT, replies.read(COUNT_BYTES))
        blocks += struct.unpack(f"{2 * samples}s", replies.read(2 * samples))
    return b"".join(blocks)
