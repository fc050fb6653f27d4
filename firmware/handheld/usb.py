"""The link's end on the board. It shares stdin and stdout with the REPL, and hands them back after each session."""

import select
import sys
from time import ticks_diff, ticks_ms

import machine
import micropython
from micropython import const

import board
from phrasecore import link

_CTRL_C = const(3)
_BUSY_MS = const(300)
_MOST_STRAY_BYTES = const(256)  # at one look, so that a flood of them cannot keep the buttons waiting


class Usb:
    def __init__(self, buffer: memoryview) -> None:
        """`buffer` is written only in `request`."""
        self._poll = select.poll()
        self._poll.register(sys.stdin, select.POLLIN)
        self._byte = bytearray(1)
        self._reader = link.Reader(self._fill, buffer)
        self._guard = machine.Timer(board.TIMER)
        self._sequence = 0
        self._sent_at = self._heard_at = ticks_ms()
        self.in_session = False

    def knocked(self) -> bool:
        for _ in range(_MOST_STRAY_BYTES):
            if not self._next_byte(0):
                break
            if self._reader.ends_knock(self._byte[0]):
                return True
        return False

    def open(self) -> None:
        self.in_session = True
        micropython.kbd_intr(-1)  # packets hold every byte, Ctrl-C included
        self._welcome()

    def close(self) -> None:
        self.in_session = False
        micropython.kbd_intr(_CTRL_C)

    def host_is_gone(self) -> bool:
        return ticks_diff(ticks_ms(), self._heard_at) > link.SESSION_MS

    def request(self, wait_ms: int) -> tuple[int, memoryview] | None:
        """The kind and payload of the next whole request, if one begins in time."""
        while not self.host_is_gone() and self._next_byte(wait_ms):
            if self._reader.ends_knock(self._byte[0]):
                self._welcome()
            elif self._byte[0] == link.START and (found := self._reader.after_start()):
                kind, self._sequence, payload = found
                self._heard_at = self._sent_at = ticks_ms()
                return kind, payload
        return None

    def send(self, kind: int, payload: bytes = b"") -> None:
        sys.stdout.buffer.write(link.packet(kind, self._sequence, payload))
        self._sent_at = ticks_ms()
        if kind != link.AUDIO:
            self._heard_at = self._sent_at  # the host's silence starts when it has been answered

    def still_busy(self) -> None:
        if self.in_session and ticks_diff(ticks_ms(), self._sent_at) > _BUSY_MS:
            self.send(link.BUSY)

    def _welcome(self) -> None:
        self.send(link.WELCOME, bytes((link.VERSION,)))

    def _next_byte(self, wait_ms: int) -> bool:
        for _ in self._poll.ipoll(wait_ms):
            sys.stdin.buffer.readinto(self._byte)
            return True
        return False

    def _fill(self, buffer: memoryview) -> bool:
        # Polling for each byte is too slow, and nothing but a reset ends a bulk read whose cable was pulled.
        self._guard.init(mode=machine.Timer.ONE_SHOT, period=link.SESSION_MS, callback=_reset)
        try:
            sys.stdin.buffer.readinto(buffer)
        finally:
            self._guard.deinit()
        return True


def _reset(_: machine.Timer) -> None:
    machine.reset()
