"""A pattern that is learnt from its target first, so that its source may be worded freely.

Its target is a row of columns, any of which may be optional. Its source says their fillers in any order that the pairs
show, among asides: words such as "can I have" or "with", which have no counterpart.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from phrasebox.learning.chains import STATE_FRAMES, Chain, kinds_of

NO_COLUMN = -1
_MOST_WORDINGS = 12
_LEAST_ASIDE, _LONG = 4, 16  # frames
_FINE_FRAMES = 1.3  # in a state


@dataclass(frozen=True, order=True)
class Word:
    """A filler: one of the target's terms, in one column."""

    column: int
    term: int


@dataclass(frozen=True)
class Aside:
    """Whatever is said before a column's filler, or else at the start or the end of the sentence."""

    column: int
    opens: bool = False


CLOSING = Aside(NO_COLUMN)


class Said(NamedTuple):
    word: Word | Aside
    span: slice


Takes = list[tuple[int, slice]]  # each a pair and a span


@dataclass(eq=False)
class FreeFamily:
    targets: dict[int, list[Said]]  # by pair
    fixed: set[int]  # the columns that always hold the same term
    twins: set[int]  # those that share their terms with another, as in "from X to Y"
    sources: dict[int, list[Said]] = field(default_factory=dict)
    governors: set[int] = field(default_factory=set)  # the columns whose fillers change the forms of others
    governed: set[int] = field(default_factory=set)  # and those others
    genders: dict[int, tuple[int, ...]] = field(default_factory=dict)  # by pair: which forms its governors take

    @property
    def mismatched(self) -> set[int]:
        """The pairs whose source does not say what their target does."""
        return self.targets.keys() - self.sources.keys()

    def fillers(self, pair: int) -> list[Word]:
        return [word for word in fillers_in(self.targets[pair]) if word.column not in self.fixed]

    def aside(self, column: int, *, opens: bool) -> Aside:
        """Sentences open alike whatever comes first, unless the opening may be what tells two columns apart."""
        return Aside(NO_COLUMN if opens and column not in self.twins else column, opens)


def fillers_in(row: list[Said]) -> list[Word]:
    return [word for word, _ in row if isinstance(word, Word)]


def with_asides(family: FreeFamily, spots: list[Said], frames: int) -> list[Said]:
    """What lies between the fillers is an aside, unless it is only the blur between them."""
    gaps = np.array([0, *itertools.chain(*((span.start, span.stop) for _, span in spots)), frames]).reshape(-1, 2)
    asides = [*(family.aside(word.column, opens=not at) for at, (word, _) in enumerate(spots)), CLOSING]
    row = []
    for gap, aside in zip(gaps, asides, strict=True):
        if gap[1] - gap[0] < _LEAST_ASIDE:
            gap[:] = gap[0] if aside.opens else gap[1] if aside == CLOSING else gap.sum() // 2
        else:
            row.append(Said(aside, slice(*gap.tolist())))
    spans = gaps.ravel()[1:-1].reshape(-1, 2).tolist()
    row += [Said(word, slice(*span)) for (word, _), span in zip(spots, spans, strict=True)]
    return sorted(row, key=lambda said: said.span.start)


def stretches_in(side: dict[int, list[Said]]) -> Iterator[tuple[Word | Aside, int, slice]]:
    return ((word, pair, span) for pair, row in side.items() for word, span in row)


def takes_in(side: dict[int, list[Said]]) -> dict[Word | Aside, Takes]:
    takes = defaultdict(list)
    for word, pair, span in stretches_in(side):
        takes[word].append((pair, span))
    return dict(takes)


def ways_of_saying(word: Word | Aside, stretches: list[np.ndarray], *, listening: bool = False) -> list[Chain]:
    """A short word has only one, since further ones would take in its neighbours. The board needs finer states."""
    if isinstance(word, Aside):
        return kinds_of(stretches, _MOST_WORDINGS)
    if np.median([len(each) for each in stretches]) > _LONG:
        return kinds_of(stretches, 2)
    return kinds_of(stretches, 1, state_frames=_FINE_FRAMES if listening else STATE_FRAMES)
