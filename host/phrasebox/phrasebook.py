"""Translating speech with a dictionary."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phrasebox import playback
from phrasebox.contents import Contents, DictionaryFile, PathLike, Span
from phrasebox.corpus.audio import TooLong, read_audio, wav_bytes
from phrasebox.engines import EngineName, start_engine
from phrasebox.errors import PhraseboxError
from phrasebox.files import write_atomically
from phrasebox.hardware import DEFAULT_BOARD, load_board
from phrasecore.decoder import TRANSLATED
from phrasecore.features import HOP, RATE
from phrasecore.translator import MOST_FRAMES

Status = Literal["translated", "unknown", "silence", "too_long"]
MOST_SECONDS = MOST_FRAMES * HOP / RATE


@dataclass(frozen=True, eq=False)
class Translation:
    """A refusal has no samples and no pieces."""

    status: Status
    samples: NDArray[np.int16] = field(default_factory=lambda: np.zeros(0, np.int16), repr=False)  # mono, 16 kHz
    pieces: tuple[Span, ...] = ()
    echo: Translation | None = None  # what was understood, in the speaker's language, if the dictionary confirms

    @property
    def translated(self) -> bool:
        return self.status == TRANSLATED

    def save(self, path: PathLike) -> None:
        """Write the speech as a WAV file."""
        write_atomically(Path(path), self._wav())

    def play(self) -> None:
        """Play the speech on this computer, and wait for its end."""
        playback.play(self._wav())

    def _wav(self) -> bytes:
        if not self.translated:
            raise PhraseboxError(f"There is no speech, since the status is {self.status}. Check `translated` first.")
        return wav_bytes(self.samples)


class Phrasebook:
    """A dictionary, ready to translate. Threads may share one, and take turns.

    Every engine gives the same answers. `firmware` caps its heap at `board`'s, unless that is None.
    """

    def __init__(self, path: PathLike, *, engine: EngineName = "host", board: str | None = DEFAULT_BOARD) -> None:
        self._file = DictionaryFile(path)
        self._engine = start_engine(engine, self._file, None if board is None else load_board(board))

    @property
    def contents(self) -> Contents:
        return self._file.contents()

    def check_reverse(self) -> None:
        """Raises PhraseboxError unless the dictionary translates both ways."""
        if self._file.reverse_rules is None:
            raise PhraseboxError(
                f'"{self._file.path}" translates one way only. Make it again with `phrasebox learn --two-way`.'
            )

    def translate(self, speech: PathLike | ArrayLike, *, reverse: bool = False) -> Translation:
        """Translate an audio file, or mono samples at 16 kHz: 16-bit integers, or floats within +-1.

        With `reverse`, the speech is in the target language.
        """
        if reverse:
            self.check_reverse()
        try:
            samples = read_audio(Path(speech), MOST_SECONDS) if isinstance(speech, str | os.PathLike) else _pcm(speech)
        except TooLong:
            return Translation("too_long")
        # One frame past the limit is enough for the translator to refuse.
        answer = self._engine.answer(samples[: (MOST_FRAMES + 1) * HOP].astype("<i2").tobytes(), int(reverse))

        def said(speech: bytes, pieces: list[int], echo: Translation | None = None) -> Translation:
            spans = tuple(self._file.spans[piece] for piece in pieces)
            return Translation(answer.status, np.frombuffer(speech, "<i2").astype(np.int16), spans, echo)

        echo = said(answer.echo_speech, answer.echo_pieces) if answer.echo_pieces else None
        return said(answer.speech, answer.pieces, echo)

    def close(self) -> None:
        """Stop the engine."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _pcm(speech: ArrayLike) -> NDArray[np.int16]:
    advice = "Give a path, or one channel of signed integers or floats at 16 kHz."
    try:
        samples = np.asarray(speech)
    except ValueError:
        raise PhraseboxError(f"The speech is not an array. {advice}") from None
    if samples.ndim != 1 or samples.dtype.kind not in "if":
        raise PhraseboxError(f"The speech is {samples.dtype} of shape {samples.shape}. {advice}")
    # Resampling overshoots a little, so floats are clipped unless they are plainly on another scale.
    scale, bound = (32768, 65536) if samples.dtype.kind == "f" else (1, 32768)
    scaled = samples.astype(np.float64) * scale
    if not (np.abs(scaled) <= bound).all():
        raise PhraseboxError("The samples are out of range. Give integers that fit 16 bits, or floats within +-1.")
    return np.rint(scaled).clip(-32768, 32767).astype(np.int16)
