"""The INMP441: a queue of frames that is filled all the time, so a press can begin a little in the past."""

from array import array
from time import ticks_add, ticks_diff, ticks_us

from micropython import const

import board
from handheld.samples import FLAT, LEVEL_ZERO, condition
from phrasecore.features import HOP
from phrasecore.link import DEAD, DROPPED

if board.PIO:
    from handheld.pio_receiver import Receiver
else:
    from handheld.i2s_receiver import Receiver  # type: ignore[assignment]

FRAME_US = const(20_000)
PRE_ROLL_FRAMES = const(12)  # two of them pass while the button settles
CLICK_FRAMES = const(4)  # how far back `skip_click` reaches

# The receiver takes 64 or 128 bytes a millisecond and the queue 32, so the queue is what rides out a slow stretch.
_BUFFER_FRAMES = const(6)
_QUEUE_FRAMES = const(PRE_ROLL_FRAMES + _BUFFER_FRAMES)
_BUFFER_US = const(_BUFFER_FRAMES * FRAME_US)
_SAFE_LAG_US = const(_BUFFER_US - 2 * FRAME_US)  # the ESP32 fills its buffer in steps of 16 ms
_COPY_US = const(5000)  # a read that takes longer had to wait
_MOST_DRIFT_US = const(200)  # of the I2S clock against ours, in a frame
_WARM_UP_US = const(400_000)  # 256 ms of zeros, then a step that decays
_CLICK = const(128)


class Microphone:
    def __init__(self, pins: dict[str, int]) -> None:
        self._receiver = Receiver(_BUFFER_FRAMES, pins["mic_sck"], pins["mic_ws"], pins["mic_sd"])
        self._level = array("I", (LEVEL_ZERO,))
        self.queue = memoryview(bytearray(2 * HOP * _QUEUE_FRAMES))  # others may use it while no frame is waiting
        self._frames = [self.queue[2 * HOP * slot : 2 * HOP * (slot + 1)] for slot in range(_QUEUE_FRAMES)]
        self._peaks = [0] * _QUEUE_FRAMES
        self._marks = bytearray(_QUEUE_FRAMES)
        self._newest = 0
        self._read_to = ticks_us()  # when the last sample read was recorded
        self._deaf_until = self._read_to
        self._doubtful = 0  # frames to come that may have a gap in them
        self.deaf = False
        self.waiting = 0
        self.faults = 0  # of all the frames taken since the caller cleared this
        self.peak = 0  # of the last frame taken

    def start(self) -> None:
        self._receiver.start()
        self._read_to = ticks_us()
        self.deaf = False
        self.deafen(_WARM_UP_US)

    def stop(self) -> None:
        self._receiver.stop()

    def deafen(self, microseconds: int) -> None:
        """Forget the queue, and all that is recorded for that long from now."""
        until = ticks_add(ticks_us(), microseconds)
        if not self.deaf or ticks_diff(until, self._deaf_until) > 0:
            self._deaf_until = until
        self.deaf = True
        self.waiting = 0

    def is_dead(self) -> bool:
        return self._peaks[self._newest] == FLAT

    def catch_up(self) -> None:
        """Read the frames that are ready, with no waiting."""
        while ticks_diff(ticks_us(), self._read_to) >= FRAME_US:
            self.read()

    def read(self) -> None:
        """Wait for a frame and queue it."""
        began = ticks_us()
        words = self._receiver.read()
        if self.deaf and not self._doubtful and ticks_diff(self._read_to, self._deaf_until) >= 0:
            self.deaf = False
        self._keep_time(ticks_diff(ticks_us(), began))

        self._newest = slot = (self._newest + 1) % _QUEUE_FRAMES
        self._peaks[slot] = condition(words, self._frames[slot], HOP, self._level)  # type: ignore[arg-type]
        self._marks[slot] = DEAD if self.is_dead() else 0
        if self._doubtful:
            self._doubtful -= 1
            self._marks[slot] |= DROPPED
        if self.waiting == _QUEUE_FRAMES:
            self.faults |= DROPPED
        elif not self.deaf:
            self.waiting += 1

    def skip_click(self) -> None:
        """Call when a button has just settled. Drops the frames at its edge that are far louder than both sides."""
        if self.waiting < CLICK_FRAMES:
            return
        peaks, newest = self._peaks, self._newest
        ceiling = 2 * max(peaks[newest], peaks[newest - CLICK_FRAMES])
        for slot in range(newest - CLICK_FRAMES + 1, newest):
            if peaks[slot] > ceiling:
                self._marks[slot] |= _CLICK

    def take(self) -> memoryview | None:
        """The oldest frame that is waiting, or None if that was a click."""
        self.waiting -= 1
        slot = self._newest - self.waiting
        self.faults |= self._marks[slot] & ~_CLICK
        if self._marks[slot] & _CLICK:
            return None
        self.peak = self._peaks[slot]
        return self._frames[slot]

    def _keep_time(self, read_us: int) -> None:
        """A receiver drops samples without a word, so only the clock can tell how full its buffer is."""
        now = ticks_us()
        lag = ticks_diff(now, self._read_to)
        if not 0 <= lag <= _SAFE_LAG_US:  # below 0, the clock has wrapped in a very long wait
            self._doubtful = _BUFFER_FRAMES + 2
            lag = lag if 0 < lag < _BUFFER_US else _BUFFER_US
        elif read_us > _COPY_US:  # so the buffer is empty, unless the time went to an interrupt
            lag -= _MOST_DRIFT_US
        if self._doubtful and _COPY_US < read_us < 2 * FRAME_US:  # a ring that has overflowed may hold any amount
            lag = 0
        self._read_to = ticks_add(now, min(FRAME_US - lag, 0))
