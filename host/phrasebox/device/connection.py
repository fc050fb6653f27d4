"""The link's end on the host: one request at a time, sent again until it is answered."""

import json
import struct
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol, Self

from phrasebox.device.ports import find_port, open_port, patience
from phrasebox.errors import PhraseboxError
from phrasecore import link

_REPLY_SECONDS = 1.0
_TRIES = 12
_KNOCK_SECONDS = 6.0
_START_SECONDS = 30.0  # a board checks its whole dictionary before it listens
_BUSY_SECONDS = 300.0
_FRESH_SECONDS = link.SESSION_MS / 2000  # for this long, the session is surely still open
_RENEW_SECONDS = 0.5

_FILLER = bytes(link.MOST_PACKET)  # completes a packet that lost bytes; a REPL ignores it
_PROMPT = b">>> "
_LEAVE_RAW_REPL = b"\x02"
_SOFT_RESET = b"\x04"
_RESTARTING = b"soft reboot"
_REINSTALL = "Run `phrasebox install`, which keeps the dictionary."


class Port(Protocol):
    def read(self, size: int, /) -> bytes:
        """Fewer bytes than asked for, after a short wait."""

    def write(self, data: bytes, /) -> object: ...


@dataclass(frozen=True)
class Frame:
    """20 ms from the handheld's microphone."""

    samples: bytes  # int16 at 16 kHz
    buttons: tuple[bool, bool]  # which are held
    dropped: bool  # samples may be missing in or before it
    dead: bool  # the microphone gives all zeros or all ones


class Connection:
    """A session with the firmware, as a context manager. `clock` is the port's time, in seconds."""

    def __init__(self, port: Port, name: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.name = name
        self.repeats = 0  # of requests that got no answer
        self._port = port
        self._clock = clock
        self._reader = link.Reader(self._fill)
        self._sequence = 0
        self._answered_at = -_FRESH_SECONDS + clock()
        self._chatter = bytearray()
        self._audio: deque[bytes] = deque()

    def __enter__(self) -> Self:
        self._knock()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if not self._is_fresh():
            return
        with suppress(PhraseboxError):  # the session ends by itself in any case
            if kind:
                self._write(_FILLER)
            self._try(link.BYE, b"")

    def status(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.request(link.STATUS)))
        except link.Refusal, TypeError, ValueError:
            raise PhraseboxError(f'The firmware on "{self.name}" cannot give its status. {_REINSTALL}') from None

    def await_restart(self) -> None:
        """End the session, so that the board restarts, and open the next."""
        self._try(link.BYE, b"")
        self._knock(2 * _START_SECONDS)  # it may check two dictionaries

    def listen(self) -> Iterator[Frame]:
        """The microphone's frames, until the next request or the end of the session."""
        self._audio.clear()
        expected = 0
        heard_at = self._clock()
        while True:
            try:
                self.request(link.LISTEN)
            except link.Refusal as refusal:
                raise PhraseboxError(f"The microphone did not start: {refusal.args[2]}. Check its pins.") from None
            renew_at = self._clock() + _RENEW_SECONDS
            while self._clock() < renew_at:
                self._next_packet(renew_at)
                while self._audio:
                    payload = self._audio.popleft()
                    number, held, faults = struct.unpack_from(link.FRAME_HEAD, payload)
                    dropped = number != expected or bool(faults & link.DROPPED)
                    buttons = bool(held & 1), bool(held & 2)
                    yield Frame(payload[link.FRAME_HEAD_BYTES :], buttons, dropped, bool(faults & link.DEAD))
                    expected, heard_at = number + 1, self._clock()
            if self._clock() - heard_at > _KNOCK_SECONDS:
                raise PhraseboxError(f'No audio comes from "{self.name}". See `phrasebox status` for the cause.')

    def request(self, kind: int, payload: bytes = b"") -> bytes:
        """The reply's payload. Raises `link.Refusal`."""
        for tried in range(_TRIES):
            if tried:
                self.repeats += 1
                self._write(_FILLER)
            if tried or not self._is_fresh():
                self._knock()
            if reply := self._try(kind, payload):
                if reply[0] == link.DONE:
                    return reply[1]
                reason, room = struct.unpack_from(link.REFUSAL, reply[1])
                raise link.Refusal(reason, room, reply[1][link.REFUSAL_BYTES :].decode(errors="replace"))
        raise PhraseboxError(f'Too much is lost on the way to "{self.name}". Try another cable or USB socket.')

    def _is_fresh(self) -> bool:
        """Outside a session, a byte of a packet could act as Ctrl-C."""
        return self._clock() - self._answered_at < _FRESH_SECONDS

    def _try(self, kind: int, payload: bytes) -> tuple[int, bytes] | None:
        self._sequence = (self._sequence + 1) % 256
        self._write(link.packet(kind, self._sequence, payload))
        deadline = self._clock() + _REPLY_SECONDS
        last_deadline = deadline + _BUSY_SECONDS
        while found := self._next_packet(deadline):
            answer, sequence, content = found
            if sequence == self._sequence and answer in (link.BUSY, link.DONE, link.REFUSED):
                self._answered_at = self._clock()
                if answer != link.BUSY:
                    return answer, content
                deadline = min(self._clock() + _REPLY_SECONDS, last_deadline)
        return None

    def _knock(self, seconds: float = _KNOCK_SECONDS) -> None:
        """Open a session. A board that was left at the REPL is restarted, once."""
        give_up = self._clock() + seconds
        restarted = False
        knocks = 0
        self._chatter.clear()
        while self._clock() < give_up:
            self._write((_FILLER + _LEAVE_RAW_REPL if knocks == 1 else b"") + link.KNOCK)
            knocks += 1
            if self._welcomed():
                return
            if self._chatter.endswith(_PROMPT):
                if restarted and _RESTARTING in self._chatter:
                    raise PhraseboxError(self._why_at_prompt())
                self._chatter.clear()
                if not restarted:
                    self._write(_SOFT_RESET)
                    restarted, give_up, knocks = True, self._clock() + _START_SECONDS, 2
        raise PhraseboxError(
            f'The board on "{self.name}" does not answer. Let go of its buttons, or unplug it and plug it in again. '
            "If it has no Phrasebox firmware yet, run `phrasebox install`."
        )

    def _welcomed(self) -> bool:
        deadline = self._clock() + _REPLY_SECONDS
        while found := self._next_packet(deadline):
            if found[0] == link.WELCOME:
                if found[2] != bytes([link.VERSION]):
                    raise PhraseboxError(f'The firmware on "{self.name}" is of another version. {_REINSTALL}')
                self._answered_at = self._clock()
                self._chatter.clear()
                return True
        return False

    def _why_at_prompt(self) -> str:
        errors = [line for line in self._chatter.decode(errors="replace").splitlines() if "Error" in line]
        if errors:
            return f'The program on "{self.name}" stops with "{errors[-1].strip()}". {_REINSTALL}'
        return f'The board on "{self.name}" has MicroPython but no Phrasebox firmware. Run `phrasebox install`.'

    def _next_packet(self, deadline: float) -> tuple[int, int, bytes] | None:
        while self._clock() < deadline:
            byte = self._read(1)
            if byte == bytes([link.START]) and (found := self._reader.after_start()):
                kind, sequence, payload = found
                if kind == link.AUDIO:
                    self._audio.append(bytes(payload))
                return kind, sequence, bytes(payload)
            if not byte and self._chatter.endswith(_PROMPT):
                break
            self._chatter += byte
            del self._chatter[:-4000]
        return None

    def _fill(self, buffer: memoryview) -> bool:
        deadline = self._clock() + _REPLY_SECONDS
        while buffer and self._clock() < deadline:
            data = self._read(len(buffer))
            buffer[: len(data)] = data
            buffer = buffer[len(data) :]
        return not buffer

    def _read(self, size: int) -> bytes:
        try:
            return self._port.read(size)
        except OSError:
            raise self._lost() from None

    def _write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except OSError:
            raise self._lost() from None

    def _lost(self) -> PhraseboxError:
        return PhraseboxError(f'The board on "{self.name}" went away. Plug it in and run the command again.')


@contextmanager
def connect(port: str | None = None) -> Iterator[Connection]:
    """A session with the handheld on `port`, or with the only one that is plugged in."""
    name = port or find_port()
    slowness = patience()
    with open_port(name) as line, Connection(line, name, lambda: time.monotonic() / slowness) as connection:
        yield connection
