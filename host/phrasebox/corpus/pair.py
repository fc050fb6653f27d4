"""The model of a pair that every importer feeds."""

from dataclasses import dataclass, field, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Recording:
    """One phrase. Pairs that hold the same target object are takes of one phrase."""

    name: str  # relative, as the user's table has it
    samples: np.ndarray  # int16 at 16 kHz
    offset: int = 0  # of the first sample in the named file, at 16 kHz
    fingerprint: str = ""  # of that file's bytes, which outlasts a new name and is the same on every machine


@dataclass(frozen=True, eq=False)
class Pair:
    source: Recording
    target: Recording
    origin: str  # where the user finds it, such as 'pairs.csv, row 14'
    label: str = ""
    backwards: bool = False  # its source was recorded as the translation

    def __str__(self) -> str:
        return f"{self.origin} ({self.label})" if self.label else self.origin


@dataclass(frozen=True)
class Unused:
    origin: str
    reason: str  # the cause and the next step


@dataclass
class Corpus:
    pairs: list[Pair]
    unused: list[Unused] = field(default_factory=list)


def with_shared_targets(pairs: list[Pair]) -> list[Pair]:
    """A copy of a target file is that target."""
    copies: dict[bytes, Recording] = {}
    return [replace(pair, target=copies.setdefault(pair.target.samples.tobytes(), pair.target)) for pair in pairs]
