"""Fillers of a large pattern whose translation changes with another slot's filler, as with gender or counters."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phrasebox.learning.family import SOURCE, TARGET, Speech
from phrasebox.learning.free import FreeFamily, Takes, Word, takes_in
from phrasebox.learning.halves import LEAST_HALF, apart, halves, shares_of, widest_gap
from phrasebox.learning.tokens import EDGE, foretold

_FORETOLD = 0.7
_PLAINLY_APART, _HARDLY_APART = 4.0, 2.0  # standard deviations
_ANOTHER_SOUND, _MORE_THAN_COLOUR = 1.0, 2.1  # gaps


class _Contrast(NamedTuple):
    """Two forms of one filler."""

    column: int
    pairs: list[int]
    first: np.ndarray  # whether each pair has the first form
    governor: int  # the column whose filler foretells it


def _shares(takes: Takes, recordings: list[np.ndarray]) -> np.ndarray:
    return shares_of([recordings[pair][span] for pair, span in takes])


class _Search:
    def __init__(self, family: FreeFamily, speech: Speech) -> None:
        self._speech, self._rows = speech, family.targets
        self._sources = takes_in(family.sources)
        targets = takes_in({pair: family.targets[pair] for pair in family.sources})
        self._targets = {word: takes for word, takes in targets.items() if isinstance(word, Word)}
        self.terms: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(lambda: EDGE))  # by column and pair
        for pair in family.sources:
            for word in family.fillers(pair):
                self.terms[word.column][pair] = word.term

    def _governed(self, column: int, takes: Takes, first: np.ndarray) -> _Contrast | None:
        pairs = [pair for pair, _ in takes]
        others = (other for other in self.terms if other != column)
        shares = [(foretold(first, [self.terms[other][pair] for pair in pairs]), other) for other in others]
        share, governor = max(shares, default=(0, column))
        return _Contrast(column, pairs, first, governor) if share > _FORETOLD else None

    def _within(self, column: int, takes: Takes) -> Iterator[_Contrast]:
        """Forms so alike that they share a term."""
        if len(takes) < 2 * LEAST_HALF:
            return
        shares = _shares(takes, self._speech[TARGET])
        offers = filter(None, (self._governed(column, takes, first) for first in halves(shares)))
        contrast = max(offers, key=lambda each: self._plainness(each, shares), default=None)
        if contrast and self._plainness(contrast, shares) > 1 and apart(shares, contrast.first) > _PLAINLY_APART:
            yield contrast
            for half in contrast.first, ~contrast.first:
                yield from self._within(column, list(itertools.compress(takes, half)))

    def _plainness(self, contrast: _Contrast, shares: np.ndarray) -> float:
        """Above 1, the forms differ by a sound. A governor that stands beside them colours them, and most near it."""
        steps = {self._steps(pair, contrast.column, contrast.governor) for pair in contrast.pairs}
        if steps.isdisjoint((-1, 1)):
            return widest_gap(shares, contrast.first) / _ANOTHER_SOUND
        middle = shares.shape[1] // 2
        far = shares[:, middle:] if -1 in steps else shares[:, : max(middle, 1)]
        return widest_gap(far, contrast.first) / _MORE_THAN_COLOUR

    def _steps(self, pair: int, start: int, end: int) -> int:
        columns = [word.column for word, _ in self._rows[pair]]
        return columns.index(end) - columns.index(start) if end in columns else 0

    def _between(self, one: Word, other: Word) -> Iterator[_Contrast]:
        """Two terms for which the source says the same."""
        takes = self._sources[one] + self._sources[other]
        first = np.arange(len(takes)) < len(self._sources[one])
        contrast = self._governed(one.column, takes, first)
        if contrast and apart(_shares(takes, self._speech[SOURCE]), first) < _HARDLY_APART:
            yield contrast

    def contrasts(self) -> Iterator[_Contrast]:
        for word, takes in self._targets.items():
            yield from self._within(word.column, takes)
        for one, other in itertools.combinations((word for word in self._targets if word in self._sources), 2):
            if one.column == other.column:
                yield from self._between(one, other)


def _genders(contrasts: list[_Contrast], terms: dict[int, int]) -> dict[int, int]:
    """A number for each of a governor's terms. Two share it if they take a form in common, and never differ."""
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for number, contrast in enumerate(contrasts):
        for pair, first in zip(contrast.pairs, contrast.first, strict=True):
            votes[terms[pair]][number] += 1 if first else -1
    genders: list[set[tuple[int, bool]]] = []
    numbers = {}
    for term in sorted(votes, key=lambda term: -len(votes[term])):
        forms = {(number, count > 0) for number, count in votes[term].items() if count}
        others = {(number, not first) for number, first in forms}
        fitting = (n for n, gender in enumerate(genders) if gender & forms and not gender & others)
        numbers[term] = next(fitting, len(genders))
        if numbers[term] == len(genders):
            genders.append(set())
        genders[numbers[term]] |= forms
    return numbers


def find_agreement(family: FreeFamily, speech: Speech) -> None:
    """Sets the family's `governors`, `governed` and `genders`."""
    search = _Search(family, speech)
    contrasts = list(search.contrasts())
    family.governors = {contrast.governor for contrast in contrasts}
    family.governed = {contrast.column for contrast in contrasts}
    family.genders = dict.fromkeys(family.sources, ())
    for governor in sorted(family.governors):
        terms = search.terms[governor]
        numbers = _genders([each for each in contrasts if each.governor == governor], terms)
        family.genders = {pair: (*each, numbers.get(terms[pair], EDGE)) for pair, each in family.genders.items()}
