"""The USB serial line, with its speed and its delay at each change of direction."""

import re

from phrasebox.simulator.clock import NEVER, Clock

CTRL_C = 3
_PACKET_BYTES = 64


class Line:
    def __init__(self, clock: Clock) -> None:
        self.bytes_per_second = 200_000
        self.turnaround = 0.001
        self.interrupt_byte = CTRL_C
        self.interrupted = False
        self.to_host = bytearray()
        self.carried = 0  # bytes, both ways
        self.most_unread = 0  # a UART has no flow control, so this much must fit in stdin's buffer
        self._clock = clock
        self._flying = bytearray()
        self._arrived = bytearray()
        self._landed_to = 0.0  # the first flying byte starts to arrive then

    def send_to_board(self, data: bytes) -> None:
        self.land()
        if not self._flying:
            self._landed_to = self._clock.now + self.turnaround
        self._flying += data
        self.carried += len(data)

    def send_to_host(self, data: bytes) -> None:
        self._clock.sleep(self.turnaround + len(data) / self.bytes_per_second)
        self.to_host += data
        self.carried += len(data)

    def receive(self, count: int, seconds: float) -> bytes:
        """All of them, or nothing if time runs out or Ctrl-C comes first."""
        if not self.wait_for(count, seconds):
            return b""
        data = bytes(self._arrived[:count])
        del self._arrived[:count]
        return data

    def receive_text(self) -> bytes:
        control = re.search(rb"[\x00-\x1f]", self._arrived)
        return self.receive(control.start() if control else len(self._arrived), 0)

    def wait_for(self, count: int, seconds: float) -> bool:
        self.land()
        self.most_unread = max(self.most_unread, len(self._arrived))
        if len(self._arrived) >= count:
            return True
        give_up = self._clock.now + seconds
        self._clock.wait(lambda: min(give_up, self._time_of(count)))
        self.land()
        return len(self._arrived) >= count

    def reset(self) -> None:
        self._flying.clear()
        self._arrived.clear()
        self.interrupt_byte, self.interrupted = CTRL_C, False

    def land(self) -> None:
        """Take in what has arrived by now. As on a board, Ctrl-C acts on arrival and clears what is unread."""
        count = min(len(self._flying), int((self._clock.now - self._landed_to) * self.bytes_per_second + 1e-3))
        if count <= 0:
            return
        landed = self._flying[:count]
        del self._flying[:count]
        self._landed_to += count / self.bytes_per_second
        if self.interrupt_byte >= 0 and self.interrupt_byte in landed:
            self.interrupted = True
            self._arrived.clear()
            del landed[: landed.rindex(self.interrupt_byte) + 1]
        self._arrived += landed

    def _time_of(self, count: int) -> float:
        self.land()
        missing = count - len(self._arrived)
        if missing <= 0 or self.interrupted:
            return self._clock.now
        if not self._flying:
            return NEVER
        return self._landed_to + min(max(missing, _PACKET_BYTES), len(self._flying)) / self.bytes_per_second


class HostPort:
    """The host's end, as pyserial would give it. The board runs while a read waits."""

    def __init__(self, clock: Clock, line: Line) -> None:
        self._clock = clock
        self._line = line

    def read(self, size: int) -> bytes:
        waiting = self._line.to_host
        if not waiting:
            self._clock.run(0.1, lambda: bool(waiting))
        data = bytes(waiting[:size])
        del waiting[:size]
        return data

    def write(self, data: bytes) -> None:
        if not self._clock.running:
            raise OSError("the board has no power")
        self._line.send_to_board(data)
