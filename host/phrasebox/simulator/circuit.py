"""The board and its parts, wired together. The public methods of `Circuit` are all that the firmware can reach."""

import bisect
from pathlib import Path

from phrasebox.errors import PhraseboxError
from phrasebox.hardware import Board
from phrasebox.simulator.clock import NEVER, Clock
from phrasebox.simulator.flash import Flash
from phrasebox.simulator.i2s import Receiver, Transmitter
from phrasebox.simulator.line import Line
from phrasebox.simulator.sound import Track

_MICROPHONE_WIRES = ("mic_sck", "mic_ws", "mic_sd")
_AMPLIFIER_WIRES = ("amp_bclk", "amp_lrc", "amp_din")


class Contact:
    """A level that changes at set times, some of which may be still to come."""

    def __init__(self) -> None:
        self.changes: list[tuple[float, bool]] = []

    def set(self, time: float, level: bool) -> None:
        del self.changes[self._after(time) :]
        if level != self.level(time):
            self.changes.append((time, level))

    def level(self, time: float) -> bool:
        place = self._after(time)
        return bool(place and self.changes[place - 1][1])

    def _after(self, time: float) -> int:
        return bisect.bisect(self.changes, (time, True))


class Circuit:
    def __init__(self, board: Board, wiring: dict[str, int], image: Path) -> None:
        self.board = board
        self.clock = Clock()
        self.line = Line(self.clock)
        self.flash = Flash(self.clock, image, self._forbid_i2s)
        self.room, self.speaker, echo = Track(), Track(), Track()
        self.receiver = Receiver(self.clock, self.room, echo)
        self.transmitter = Transmitter(self.clock, self.speaker, echo)
        self.buttons = (Contact(), Contact())
        self.led = Contact()
        self.hertz = 0
        self.stall_seconds = 0.0
        self.i2s_objects = 0
        self.printed: list[str] = []
        self.restart: str | None = None  # how the firmware asked to start again
        self._wiring = wiring

    def power_down(self) -> None:
        self.receiver.stop()
        self.transmitter.stop()
        self.led.set(self.clock.now, False)

    def microseconds(self) -> int:
        return round(self.clock.now * 1e6)

    def sleep(self, milliseconds: float) -> None:
        self.clock.sleep(milliseconds / 1000)
        self._breathe()

    def reset(self, how: str) -> None:
        self.restart = how
        self.clock.halt()

    def set_hertz(self, hertz: int) -> None:
        self.hertz = hertz

    def read_pin(self, number: int, pulled_up: int) -> int:
        for name, button in zip(("button", "second_button"), self.buttons, strict=True):
            if self._wiring[name] == number and button.level(self.clock.now):
                return 0
        return pulled_up

    def write_pin(self, number: int, level: int) -> None:
        self.clock.check()
        if number == self._wiring["led"]:
            self.led.set(self.clock.now, bool(level))

    def new_i2s(self) -> None:
        self.i2s_objects += 1

    def start_i2s(self, receives: int, buffer_bytes: int, sck: int, ws: int, sd: int) -> None:
        if self.board.ws_follows_sck and ws != sck + 1:
            raise ValueError("invalid ws (must be sck+1)")
        wires = [self._wiring[name] for name in (_MICROPHONE_WIRES if receives else _AMPLIFIER_WIRES)]
        (self.receiver if receives else self.transmitter).start(buffer_bytes, wires == [sck, ws, sd])

    def stop_i2s(self, receives: int) -> None:
        (self.receiver if receives else self.transmitter).stop()

    def read_i2s(self, size: int) -> bytes:
        data = self.receiver.read(size)
        self._breathe()
        return data

    def drain_i2s(self, ring_bytes: int) -> bytes:
        self._breathe()
        return self.receiver.drain(ring_bytes)

    def write_i2s(self, data: bytes) -> None:
        self.transmitter.write(data)
        self._breathe()

    def set_interrupt(self, byte: int) -> None:
        self.line.land()
        self.line.interrupt_byte = byte

    def poll_usb(self, milliseconds: int) -> int:
        ready = self.line.wait_for(1, milliseconds / 1000)
        self._breathe()
        return int(ready)

    def read_usb(self, count: int, milliseconds: int) -> bytes:
        """Like a board's stdin, it waits for all of them, for ever if `milliseconds` is negative."""
        self._breathe()
        data = self.line.receive(count, NEVER if milliseconds < 0 else milliseconds / 1000)
        if not data:
            self._breathe()
        return data

    def read_usb_text(self) -> bytes:
        """The printable bytes that are waiting. It saves the raw REPL a call for each."""
        return self.line.receive_text()

    def write_usb(self, data: bytes) -> None:
        self.line.send_to_host(data)

    def print_text(self, data: bytes) -> None:
        self.printed += data.decode(errors="replace").splitlines()
        self.write_usb(data.replace(b"\n", b"\r\n"))

    def read_flash(self, address: int, count: int) -> bytes:
        return self.flash.read(address, count)

    def program_flash(self, address: int, data: bytes) -> None:
        self.flash.program(address, data)

    def erase_flash(self, block: int) -> None:
        self.flash.erase(block)

    def _breathe(self) -> None:
        """Where the interpreter would notice Ctrl-C, or be held up."""
        self.clock.check()
        if self.stall_seconds:
            stall, self.stall_seconds = self.stall_seconds, 0
            self.clock.sleep(stall)
        self.line.land()
        if self.line.interrupted:
            self.line.interrupted = False
            raise KeyboardInterrupt

    def _forbid_i2s(self) -> None:
        if self.receiver.running or self.transmitter.running:
            self.clock.halt(PhraseboxError("The board hung: flash was written while I2S ran. Stop I2S before a write."))
