"""Where takes come from."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, Protocol

import numpy as np
import scipy  # its parts load at first use, and `signal` takes a second

from phrasebox.corpus.audio import RATE, to_int16
from phrasebox.corpus.limits import MOST_PHRASE_SECONDS
from phrasebox.errors import PhraseboxError

KEPT_SECONDS = MOST_PHRASE_SECONDS + 1  # enough to tell that a take is too long
_KEY_SECONDS = 0.1  # at each end, where a laptop's microphone hears its own Enter key


class SoundLost(PhraseboxError):
    """This take has a hole in it, but the next may be whole."""


class Microphone(Protocol):
    def record(self, wait: Callable[[], object]) -> np.ndarray:
        """The int16 samples at 16 kHz that were heard while `wait` ran."""


class ComputerMicrophone:
    def __init__(self, name: str | None = None) -> None:
        """`name` is a part of the microphone's name. With none, the system chooses."""
        self._sounddevice = _load_sounddevice()
        self._name = name
        try:
            # Its own rate, since not every driver will convert.
            self._rate = round(self._sounddevice.query_devices(name, "input")["default_samplerate"])
        except self._sounddevice.PortAudioError, ValueError:
            raise self._not_found() from None

    def record(self, wait: Callable[[], object]) -> np.ndarray:
        heard = np.zeros(KEPT_SECONDS * self._rate, np.float32)
        count = 0
        lost = False

        def keep(block: np.ndarray, _frames: int, _time: object, status: Any) -> None:
            nonlocal count, lost
            kept = block[: len(heard) - count, 0]
            lost = lost or (status.input_overflow and count > 0)  # some drivers overflow as they start
            heard[count : count + len(kept)] = kept
            count += len(kept)

        try:
            with self._sounddevice.InputStream(
                device=self._name, samplerate=self._rate, channels=1, dtype="float32", callback=keep
            ):
                wait()
        except self._sounddevice.PortAudioError as error:
            raise PhraseboxError(
                f"The microphone failed: {error}. Plug it in, close other programs that use it, and run this again."
            ) from None
        if lost:
            raise SoundLost("The computer was too busy, and lost some of the sound. Close other programs.")
        key = round(_KEY_SECONDS * self._rate)
        return to_int16(scipy.signal.resample_poly(heard[key : max(count - key, key)], RATE, self._rate))

    def _not_found(self) -> PhraseboxError:
        names = [f'"{each["name"]}"' for each in self._sounddevice.query_devices() if each["max_input_channels"]]
        if not names:
            return PhraseboxError("This computer has no microphone. Plug one in, or record on a phone.")
        cause = f'"{self._name}" does not name one microphone' if self._name else "No microphone is the default"
        return PhraseboxError(f"{cause}. Give --microphone one of these: {', '.join(names)}.")


def _load_sounddevice() -> ModuleType:
    try:
        import sounddevice
    except OSError:
        raise PhraseboxError(
            "Recording needs the PortAudio library, which is not installed. Get it with "
            '"sudo apt install libportaudio2" on Debian or Ubuntu, or "sudo dnf install portaudio" on Fedora.'
        ) from None
    return sounddevice
