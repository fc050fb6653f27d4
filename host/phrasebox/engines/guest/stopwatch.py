"""Times the installed firmware's translator, at a board's REPL. `device.stopwatch` sends this and calls it."""

import gc
import sys
from binascii import a2b_base64, hexlify
from time import sleep_ms, ticks_diff, ticks_us  # type: ignore[attr-defined, unused-ignore]

# As main.py does.
gc.threshold(16 * 1024)  # type: ignore[attr-defined, unused-ignore]
sys.path.insert(0, "phrasebox")

from handheld.loop import Handheld  # noqa: E402
from handheld.press import Press  # noqa: E402

_handheld = Handheld()
_storage = _handheld.storage


def load() -> str:
    """Returns the dictionary's SHA-256."""
    _storage.load()
    return hexlify(_storage.digest() or b"").decode()


def start() -> int:
    """Returns the heap in use with the audio running."""
    _handheld.wake()
    gc.collect()
    heap = gc.mem_alloc()  # type: ignore[attr-defined, unused-ignore]
    _storage.translators[0].start()
    return heap


def push(encoded: bytes) -> int:
    """Does what a press does for each frame, but hears this one in place of the microphone's. Returns microseconds."""
    frame = memoryview(bytearray(a2b_base64(encoded)))
    button, microphone = _handheld.buttons[0], _handheld.microphone
    press = Press(button, microphone, _storage.translators[0], _handheld.locks_heap)
    gc.collect()  # of what the REPL left
    microphone.catch_up()
    sleep_ms(40)  # so that the read need not wait
    microphone.waiting = 1  # even while it is warming up
    began = ticks_us()
    button.changed()
    microphone.read()
    microphone.take()
    press.hear(frame)
    return ticks_diff(ticks_us(), began)


def finish(block_bytes: int) -> "tuple[str, list[int], int]":
    """Returns the status, the pieces, and the microseconds to the first block of speech."""
    translator = _storage.translators[0]
    block = bytearray(block_bytes)
    gc.collect()
    began = ticks_us()
    status = translator.finish()
    translator.voice.fill(block)
    micros = ticks_diff(ticks_us(), began)
    _handheld.sleep()
    return status, translator.pieces, micros
