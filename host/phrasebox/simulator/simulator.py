"""A handheld to press, speak to and listen to, in simulated time."""

import itertools
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from phrasebox.contents import DictionaryFile
from phrasebox.corpus.audio import read_audio
from phrasebox.device.connection import Connection
from phrasebox.device.transfer import send_dictionary
from phrasebox.errors import PhraseboxError
from phrasebox.hardware import DEFAULT_BOARD, load_board
from phrasebox.simulator import state
from phrasebox.simulator.circuit import Circuit
from phrasebox.simulator.clock import Halt
from phrasebox.simulator.files import Files
from phrasebox.simulator.i2s import sample_at
from phrasebox.simulator.interpreters import run_in_cpython, run_in_micropython
from phrasebox.simulator.line import HostPort
from phrasebox.simulator.sound import as_spoken
from phrasecore.features import RATE

PathLike = str | os.PathLike[str]
Speech = PathLike | np.ndarray  # a sound file, or samples at 16 kHz

_INTERPRETERS = {"host": run_in_cpython, "firmware": run_in_micropython}
_MOST_SPEECH_SECONDS = 60
_BOUNCES = (0, 0.001, 0.003, 0.006, 0.009)  # the contact's changes after a press or a release, in seconds
_CLICK = as_spoken(np.cos(np.arange(160) * 1.1) * np.exp(-np.arange(160) / 30), -20)
_QUIET_SECONDS = 0.5  # longer than the firmware takes to start a sound


class Simulator:
    """Time passes only inside its methods, and as fast as the computer allows."""

    def __init__(
        self,
        folder: PathLike,
        board: str = DEFAULT_BOARD,
        *,
        engine: Literal["host", "firmware"] = "host",
        wiring: Mapping[str, int] | None = None,
        installed: bool = True,
    ) -> None:
        """Powers the handheld up and waits until it is ready. `wiring` moves wires from the board file's pins."""
        if engine not in _INTERPRETERS:
            raise PhraseboxError(f'There is no engine "{engine}". Choose one of {", ".join(_INTERPRETERS)}.')
        facts = load_board(board)
        self._interpret = _INTERPRETERS[engine]
        with ExitStack() as resources:
            resources.callback(state.claim(Path(folder), facts).release)
            self.circuit = Circuit(facts, facts.pins | dict(wiring or {}), Path(folder, state.IMAGE))
            resources.callback(self.circuit.flash.close)
            self.port = HostPort(self.circuit.clock, self.circuit.line)
            files = Files(self.circuit.flash)
            if installed:
                state.preinstall(files, facts)
            resources.callback(self.power_off)
            self.power_on()
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @property
    def seconds(self) -> float:
        return self.circuit.clock.now

    def wait(self, seconds: float, until: Callable[[], bool] = bool) -> None:
        self.circuit.clock.run(seconds, until)

    def power_off(self) -> None:
        """At once, whatever the firmware is doing."""
        self.circuit.clock.stop()

    def power_on(self) -> None:
        """Or off and on again. Returns after the first sound."""
        self.power_off()
        self.circuit.line.to_host.clear()
        self.circuit.clock.start(self._live)
        self.settle()

    def press(self, button: int = 0) -> None:
        """With the contact's bounce, and a click that the microphone hears."""
        self._move(button, True)

    def release(self, button: int = 0) -> None:
        self._move(button, False)

    def speak(self, speech: Speech) -> None:
        """Returns when it has been said."""
        self.wait(self.start_speaking(speech))

    def start_speaking(self, speech: Speech) -> float:
        """Returns at once, with its length in seconds."""
        samples = _samples(speech)
        self.circuit.room.add(sample_at(self.circuit.clock), as_spoken(samples))
        return len(samples) / RATE

    def is_quiet(self) -> bool:
        return self.seconds >= self.circuit.transmitter.queued_to / RATE + _QUIET_SECONDS

    def settle(self) -> None:
        """Wait until the handheld has said all that it has to say."""
        self.wait(_QUIET_SECONDS)
        self.wait(10 * _MOST_SPEECH_SECONDS, self.is_quiet)

    def played(self) -> np.ndarray:
        """The speaker's int16 samples since the last call, without the silence at either end."""
        first, end = self.circuit.speaker.span
        samples = self.circuit.speaker.take(first, min(end, sample_at(self.circuit.clock)))
        return np.trim_zeros(samples.astype(np.int16))

    def printed(self) -> list[str]:
        """The firmware's lines since the last call. It names each thing that it plays."""
        lines, self.circuit.printed = self.circuit.printed, []
        return lines

    def flashes(self) -> list[float]:
        """For how many seconds the LED was lit each time, since the last call."""
        changes = self.circuit.led.changes
        lit = [off - on for (on, level), (off, _) in itertools.pairwise(changes) if level]
        del changes[: 2 * len(lit)]
        return lit

    def ask(self, speech: Speech, button: int = 0) -> np.ndarray:
        """Press, speak, release, and return what is played."""
        samples = _samples(speech)
        self.press(button)
        self.wait(0.1)
        self.speak(samples)
        self.wait(0.1)
        return self._answer(button)

    def tap(self, button: int = 0) -> np.ndarray:
        self.press(button)
        self.wait(0.1)
        return self._answer(button)

    def connect(self) -> Connection:
        """A session on the link, to use in a `with`."""
        return Connection(self.port, "the simulator", lambda: self.seconds)

    def status(self) -> dict[str, Any]:
        with self.connect() as connection:
            status = connection.status()
        self.settle()
        return status

    def flash(self, book: PathLike) -> None:
        """As `phrasebox flash --yes` does."""
        with self.connect() as connection:
            send_dictionary(connection, DictionaryFile(book), may_erase=lambda: True)
        self.settle()

    def _answer(self, button: int) -> np.ndarray:
        self.played()
        self.release(button)
        self.settle()
        return self.played()

    def _move(self, button: int, down: bool) -> None:
        for number, delay in enumerate(_BOUNCES):
            self.circuit.buttons[button].set(self.seconds + delay, down != bool(number % 2))
        self.circuit.room.add(sample_at(self.circuit.clock), _CLICK)

    def _live(self) -> None:
        circuit = self.circuit
        how: str | None = "hard"
        while how:
            if how == "hard":
                circuit.line.reset()
            circuit.restart = None
            try:
                self._interpret(circuit, how == "raw")
            except Halt:
                how = circuit.restart
                circuit.clock.halted = not how
            finally:
                circuit.power_down()


def _samples(speech: Speech) -> np.ndarray:
    return speech if isinstance(speech, np.ndarray) else read_audio(Path(speech), _MOST_SPEECH_SECONDS)
