"""The microphone's bus, through MicroPython's own driver."""

from machine import I2S

from handheld.bus import Bus
from phrasecore.features import HOP


class Receiver:
    def __init__(self, frames: int, sck: int, ws: int, sd: int) -> None:
        self._bus = Bus(0, I2S.RX, 32, 8 * HOP * frames, sck, ws, sd)  # the driver keeps both channels
        self._words = bytearray(4 * HOP)

    def start(self) -> None:
        self._i2s = self._bus.start()

    def stop(self) -> None:
        self._bus.stop()

    def read(self) -> bytearray:
        """Wait for the next frame of 32-bit words."""
        self._i2s.readinto(self._words)
        return self._words
