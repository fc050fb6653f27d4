"""One I2S bus, which can be stopped and started again."""

from machine import I2S, Pin

from phrasecore.features import RATE


class Bus:
    def __init__(self, number: int, mode: int, bits: int, buffer_bytes: int, sck: int, ws: int, sd: int) -> None:
        self._number = number
        self._pins = sck, ws, sd
        self._format = {"mode": mode, "bits": bits, "format": I2S.MONO, "rate": RATE, "ibuf": buffer_bytes}
        self._i2s: I2S | None = None
        self.running = False

    def start(self) -> I2S:
        """Always the same object: making new ones leaks (micropython#16076)."""
        sck, ws, sd = (Pin(number) for number in self._pins)
        if self._i2s is None:
            self._i2s = I2S(self._number, sck=sck, ws=ws, sd=sd, **self._format)
        else:
            self._i2s.init(sck=sck, ws=ws, sd=sd, **self._format)
        self.running = True
        return self._i2s

    def stop(self) -> None:
        if self._i2s is not None and self.running:
            self._i2s.deinit()
        self.running = False
