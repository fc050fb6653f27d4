"""A push button to ground."""

from time import ticks_diff, ticks_ms

from machine import Pin
from micropython import const

_SETTLE_MS = const(30)


class Button:
    def __init__(self, number: int) -> None:
        self._pin = Pin(number, Pin.IN, Pin.PULL_UP)
        self._down = False
        self._since = ticks_ms()
        self.held = False

    def changed(self) -> bool:
        """Look at the pin. True once each time that `held` changes, which it does when the bouncing has stopped."""
        down = not self._pin.value()
        if down != self._down:
            self._down, self._since = down, ticks_ms()
        elif down != self.held and ticks_diff(ticks_ms(), self._since) >= _SETTLE_MS:
            self.held = down
            return True
        return False
