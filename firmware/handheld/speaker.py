"""The MAX98357A: plays one sound at a time, a frame a call."""

from time import sleep_ms

from machine import I2S
from micropython import const

from handheld.bus import Bus
from handheld.samples import scale
from phrasecore.features import HOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Sound(Protocol):
        def fill(self, samples: bytearray) -> int: ...


_BUFFER_MS = const(80)  # outlasts a garbage collection, and is how late an interruption is heard
_ECHO_MS = const(40)
AUDIBLE_US = const(1000 * (_BUFFER_MS + _ECHO_MS))  # for how long a frame just written can still be heard
_FULL_Q15 = const(1 << 15)
_PADDING = bytes(256)  # rp2 holds back the last 128 bytes, and replays as many after a restart


class Speaker:
    def __init__(self, pins: dict[str, int], volume: int) -> None:
        self._bus = Bus(1, I2S.TX, 16, 32 * _BUFFER_MS, pins["amp_bclk"], pins["amp_lrc"], pins["amp_din"])
        self._gain_q15 = _FULL_Q15 * volume * volume // 10_000  # squared, so that steps sound even
        self._frame = bytearray(2 * HOP)
        self._sound: Sound | None = None

    @property
    def busy(self) -> bool:
        return self._sound is not None

    def start(self) -> None:
        self._i2s = self._bus.start()

    def stop(self) -> None:
        """Let the buffer play out first, since `deinit` drops it."""
        try:
            if self._bus.running:
                self.interrupt()
                sleep_ms(_BUFFER_MS + 10)
        finally:
            self._sound = None
            self._bus.stop()

    def play(self, sound: "Sound") -> None:
        self.interrupt()
        self._sound = sound

    def pump(self) -> None:
        """Write the next frame. Waits while the buffer is full."""
        self._write(False)

    def interrupt(self) -> None:
        """Fade out over one frame."""
        self._write(True)

    def _write(self, last: bool) -> None:
        sound, frame = self._sound, self._frame
        if sound is None:
            return
        self._sound = None  # a sound that raises is over
        count = sound.fill(frame)
        if last or self._gain_q15 != _FULL_Q15:
            scale(frame, count, self._gain_q15, self._gain_q15 // HOP if last else 0)  # type: ignore[arg-type]
        self._i2s.write(frame if count == HOP else memoryview(frame)[: 2 * count])
        if last or count < HOP:
            self._i2s.write(_PADDING)
        else:
            self._sound = sound
