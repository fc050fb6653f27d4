"""Families by analogy: pairs that hold known fillers in the same places, and the same words around them.

A few pairs of a pattern may have no filler in common. They show its slots only once other patterns have taught those.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from phrasebox.learning.alignment import align, best_through
from phrasebox.learning.family import LEAST_PAIRS, LEAST_WORD_FRAMES, SIDES, SOURCE, TARGET, Family, Parse, classes
from phrasebox.learning.parsing import MOST_MISFIT, Parser

_ELSE = 0.7  # what a frame scores outside the filler, where a frame that fits scores about 1
_LEAST_GAIN = 1.5  # over that, in each language


class _Spot(NamedTuple):
    filler: int
    spans: np.ndarray  # sides x its first frame and its end


def _gains(frames: np.ndarray, states: np.ndarray) -> np.ndarray:
    """With a frame and a state more at each end, for whatever else is said."""
    gains = np.pad(frames @ states.T - np.float32(_ELSE), 1)
    gains[[0, -1], 1:-1] = -np.inf
    return gains


class _Spotter:
    def __init__(self, fillers: list[int], parser: Parser) -> None:
        self._fillers, self._speech = fillers, parser.speech
        self._chains = [[models.states(filler) for filler in fillers] for models in parser.models]
        self._states = [np.concatenate(chains) for chains in self._chains]

    def _scores(self, side: int, pair: int) -> np.ndarray:
        lengths = np.array([1, *map(len, self._chains[side]), 1])
        steps = np.repeat([0, 1, 2], [1, len(self._fillers), 1])
        return best_through(_gains(self._speech[side][pair], self._states[side]), lengths, steps)[1:-1]

    def _span(self, side: int, pair: int, number: int) -> np.ndarray:
        states = self._chains[side][number]
        return np.searchsorted(align(_gains(self._speech[side][pair], states)), [1, len(states) + 1]) - 1

    def spots(self, pair: int) -> list[_Spot]:
        """The fillers that both languages say, in the source's order. Of two in one place, the better counts."""
        scores = np.array([self._scores(side, pair) for side in SIDES])
        found: list[_Spot] = []
        for number in sorted(np.flatnonzero(scores.min(0) > _LEAST_GAIN).tolist(), key=lambda n: -scores[:, n].sum()):
            spans = np.array([self._span(side, pair, number) for side in SIDES])
            overlaps = (np.minimum(spans, x.spans)[:, 1] - np.maximum(spans, x.spans)[:, 0] for x in found)
            if all((overlap < np.diff(spans)[:, 0] / 3).all() for overlap in overlaps):
                found.append(_Spot(self._fillers[number], spans))
        return sorted(found, key=lambda spot: spot.spans[SOURCE, 0])


def _worded_alike(rough: Family, parser: Parser) -> list[Family]:
    """Its pairs, parted by their fixed words."""

    def fixed(side: int, pair: int) -> np.ndarray:
        return np.concatenate(np.split(parser.speech[side][pair], rough.parses[pair].cuts[side][1:-1])[::2])

    words = {pair: [fixed(side, pair) for side in SIDES] for pair in rough.parses}
    groups: list[list[int]] = []
    for pair in (pair for pair in words if min(map(len, words[pair])) >= LEAST_WORD_FRAMES):
        misfits = [sum(map(parser.misfit, SIDES, words[pair], words[group[0]], strict=True)) for group in groups]
        if min(misfits, default=np.inf) <= len(SIDES) * MOST_MISFIT:
            groups[np.argmin(misfits)].append(pair)
        else:
            groups.append([pair])
    return [Family(rough.orders, {pair: rough.parses[pair] for pair in group}) for group in groups]


def analogues(pairs: Iterable[int], families: list[Family], parser: Parser) -> list[Family]:
    """New families of these pairs. Only fillers that were heard twice are looked for."""
    class_of = {
        filler: number
        for number, slots in enumerate(classes(families))
        for family, slot in slots
        for filler in family.heard(slot)
        if parser.repeated(filler)
    }
    if not class_of:
        return []
    spotter = _Spotter(list(class_of), parser)
    rough: dict[tuple[tuple[int, ...], tuple[int, ...]], dict[int, Parse]] = defaultdict(dict)
    for pair in pairs:
        if spots := spotter.spots(pair):
            spans = np.array([spot.spans for spot in spots])
            cuts = [np.r_[0, np.sort(spans[:, side], None), len(parser.speech[side][pair])] for side in SIDES]
            kind = tuple(class_of[spot.filler] for spot in spots), tuple(np.argsort(spans[:, TARGET, 0]).tolist())
            rough[kind][pair] = Parse([spot.filler for spot in spots], cuts)
    kinds = (Family((sorted(order), list(order)), parses) for (_, order), parses in rough.items())
    found = (family for kind in kinds for family in _worded_alike(kind, parser))
    return [x for x in found if len(x.parses) >= LEAST_PAIRS and all(len(x.heard(slot)) > 1 for slot in x.slots)]
