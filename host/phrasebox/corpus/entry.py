"""What an importer finds: where each pair's sound is, before any of it is read."""

from dataclasses import dataclass, field
from pathlib import Path

from phrasebox.corpus.audio import RATE, Span
from phrasebox.corpus.limits import MOST_PHRASE_SECONDS, MOST_RECORDING_HOURS
from phrasebox.errors import PhraseboxError

SIDES = ("source", "target")


@dataclass(frozen=True)
class Clip:
    """A sound file or a span of one. Two spellings of one path give equal clips."""

    path: Path  # resolved
    name: str = field(compare=False)  # never absolute, since it goes into the dictionary
    span: Span | None = None

    def between(self, start: float, end: float) -> Clip:
        """The part of the file between two times in seconds."""
        where = f'{start:g} to {end:g} s of "{self.name}"'
        if not 0 <= start < end:
            raise PhraseboxError(f"{where} does not run forwards from 0 s or later. Correct the times.")
        if end > MOST_RECORDING_HOURS * 3600:
            raise PhraseboxError(f"{where} is past the limit of {MOST_RECORDING_HOURS} hours. Give times in seconds.")
        span = round(start * RATE), round(end * RATE)
        if span[1] - span[0] > MOST_PHRASE_SECONDS * RATE:
            raise PhraseboxError(f"{where} is longer than {MOST_PHRASE_SECONDS} s. Split it into shorter phrases.")
        if span[0] == span[1]:
            raise PhraseboxError(f"{where} holds no sound. Correct the times.")
        return Clip(self.path, self.name, span)

    def __str__(self) -> str:
        times = f"{self.span[0] / RATE:g} to {self.span[1] / RATE:g} s of " if self.span else ""
        return f'{times}"{self.name}"'


@dataclass(frozen=True)
class Entry:
    source: Clip
    target: Clip
    origin: str
    label: str = ""
