"""One press of the button, between two streams. Every engine runs this.

A request is a count of frames and a direction, then the frames. A reply is a line of JSON, the translation, and
the echo. Each of those is blocks of speech, each after its count of samples; a short block is the last.
"""

import json
import struct

from phrasecore.features import HOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from io import BufferedIOBase

    from phrasecore.translator import Translator

REQUEST = "<HH"
REQUEST_BYTES = 4
COUNT = "<H"
COUNT_BYTES = 2
BLOCK = 1024


def _nothing() -> None:
    pass


class Session:
    def __init__(
        self,
        translators: "list[Translator]",
        lock: "Callable[[], object]" = _nothing,
        unlock: "Callable[[], object]" = _nothing,
    ) -> None:
        """`lock` and `unlock` are called around the frame loop."""
        self._translators = translators
        self._lock = lock
        self._unlock = unlock
        self._frame = bytearray(2 * HOP)
        self._block = bytearray(2 * BLOCK)

    def answer(self, requests: "BufferedIOBase", replies: "BufferedIOBase") -> bool:
        """Returns False when there are no more requests."""
        request = requests.read(REQUEST_BYTES)
        if not request:
            return False
        frames, direction = struct.unpack(REQUEST, request)
        translator = self._translators[direction]
        translator.start()
        self._listen(translator, requests, frames)
        status = translator.finish()
        replies.write(json.dumps([status, translator.pieces, translator.echo]).encode() + b"\n")
        for pieces in (translator.pieces, translator.echo):
            translator.voice.start(pieces)
            samples = BLOCK
            while samples == BLOCK:
                samples = translator.voice.fill(self._block)
                replies.write(struct.pack(COUNT, samples))
                replies.write(memoryview(self._block)[: 2 * samples])
        return True

    def _listen(self, translator: "Translator", requests: "BufferedIOBase", frames: int) -> None:
        self._lock()
        try:
            for _ in range(frames):
                requests.readinto(self._frame)
                translator.push(self._frame)
        finally:
            self._unlock()
