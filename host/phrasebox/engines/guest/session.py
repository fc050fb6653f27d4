"""One press of the button, between two streams. Every engine runs this.

A request is a count of frames, then the frames. A reply is a line of JSON, then blocks of speech, each
after its count of samples; a short block is the last.
"""

import json
import struct

from phrasecore.features import HOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from io import BufferedIOBase

    from phrasecore.translator import Translator

COUNT = "<H"
COUNT_BYTES = 2
BLOCK = 1024


def _nothing() -> None:
    pass


class Session:
    def __init__(
        self,
        translator: "Translator",
        lock: "Callable[[], object]" = _nothing,
        unlock: "Callable[[], object]" = _nothing,
    ) -> None:
        """`lock` and `unlock` are called around the frame loop."""
        self._translator = translator
        self._lock = lock
        self._unlock = unlock
        self._frame = bytearray(2 * HOP)
        self._block = bytearray(2 * BLOCK)

    def answer(self, requests: "BufferedIOBase", replies: "BufferedIOBase") -> bool:
        """Returns False when there are no more requests."""
        count = requests.read(COUNT_BYTES)
        if not count:
            return False
        translator = self._translator
        translator.start()
        self._listen(requests, struct.unpack(COUNT, count)[0])
        status = translator.finish()
        replies.write(json.dumps([status, translator.pieces]).encode() + b"\n")
        samples = BLOCK
        while samples == BLOCK:
            samples = translator.voice.fill(self._block)
            replies.write(struct.pack(COUNT, samples))
            replies.write(memoryview(self._block)[: 2 * samples])
        return True

    def _listen(self, requests: "BufferedIOBase", frames: int) -> None:
        self._lock()
        try:
            for _ in range(frames):
                requests.readinto(self._frame)
                self._translator.push(self._frame)
        finally:
            self._unlock()
