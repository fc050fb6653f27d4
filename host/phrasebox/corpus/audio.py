"""Sound files of any format to 16 kHz mono samples, and back to WAV."""

import io
import wave
from contextlib import suppress
from pathlib import Path

import numpy as np

from phrasebox.errors import PhraseboxError
from phrasecore.features import RATE

FULL_SCALE = 32768

_WAV_HEADER_BYTES = 44
Span = tuple[int, int]  # the first sample and the one after the last, at 16 kHz


class TooLong(PhraseboxError):
    """The recording lasts longer than the caller can use."""


def read_audio(path: Path | str, most_seconds: float, *, name: str | None = None) -> np.ndarray:
    """The whole file as int16 at 16 kHz. `name` is what messages call the file."""
    name = name or str(path)
    most = round(most_seconds * RATE)
    samples = _plain_wav(Path(path), most)
    if samples is None:
        from phrasebox.corpus.decoding import read_start

        samples = read_start(Path(path), most + 1, name=name)
    if len(samples) > most:
        raise TooLong(f'"{name}" is longer than {most_seconds:g} s. Cut it down to one phrase.')
    return samples


def to_int16(sound: np.ndarray) -> np.ndarray:
    """From floats whose full scale is 1."""
    return np.rint(sound * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


def wav_bytes(samples: np.ndarray) -> bytes:
    """A WAV file of int16 samples at 16 kHz."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes(np.asarray(samples, np.int16).tobytes())
    return file.getvalue()


def _plain_wav(path: Path, most: int) -> np.ndarray | None:
    """The samples of a file that is just as `wav_bytes` writes it. Loading FFmpeg takes longer than translating."""
    with suppress(OSError, ValueError):
        if path.suffix.lower() == ".wav" and path.is_file() and path.stat().st_size <= _WAV_HEADER_BYTES + 2 * most:
            data = path.read_bytes()
            samples = np.frombuffer(data, "<i2", offset=_WAV_HEADER_BYTES).astype(np.int16)
            if len(samples) and wav_bytes(samples) == data:
                return samples
    return None
