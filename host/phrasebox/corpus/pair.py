"""The model of a pair that every importer feeds."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Recording:
    """One phrase. Pairs that hold the same target object are takes of one phrase."""

    name: str  # relative, as the user's table has it
    samples: np.ndarray  # int16 at 16 kHz
    offset: int = 0  # of the first sample in the named file, at 16 kHz


@dataclass(frozen=True, eq=False)
class Pair:
    source: Recording
    target: Recording
    origin: str  # where the user finds it, such as 'pairs.csv, row 14'
    label: str = ""


@dataclass(frozen=True)
class Unused:
    origin: str
    reason: str  # the cause and the next step


@dataclass
class Corpus:
    pairs: list[Pair]
    unused: list[Unused] = field(default_factory=list)
