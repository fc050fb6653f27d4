"""Recordings as rows of terms, and what each term's neighbours say about where the words begin and end."""

import itertools
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from phrasebox.learning.alignment import common_start
from phrasebox.learning.chains import average, even_path

EDGE = -1  # the term before and after each row
LEAST_TAKES = 3
_OFTEN, _MOSTLY = 0.6, 0.85
_CLINGING = 2.5
_SAME_SOUND = 0.65
_LEAST_CORE, _MOST_TAIL = 4, 4  # states
_FORETOLD, _MORE_FORETOLD = 0.45, 0.3


class Token(NamedTuple):
    term: int
    span: slice


Rows = list[list[Token]]
Place = tuple[int, int]  # a row, and a token of it


def places_in(rows: Rows) -> dict[int, list[Place]]:
    """By term, the commonest first."""
    places = defaultdict(list)
    for number, row in enumerate(rows):
        for at, token in enumerate(row):
            places[token.term].append((number, at))
    return dict(sorted(places.items(), key=lambda each: -len(each[1])))


def stretches_at(places: list[Place], rows: Rows, recordings: list[np.ndarray]) -> list[np.ndarray]:
    return [recordings[number][rows[number][at].span] for number, at in places]


def _neighbours(places: list[Place], rows: Rows, step: int) -> list[int]:
    return [rows[n][at + step].term if 0 <= at + step < len(rows[n]) else EDGE for n, at in places]


def foretold(first: np.ndarray, neighbours: list[int]) -> float:
    """How far each take's neighbour tells whether it is among the first: about 0, up to 1."""
    _, kinds = np.unique(neighbours, return_inverse=True)
    guesses = (np.bincount(kinds, first)[kinds] - first + first.mean()) / np.bincount(kinds)[kinds]
    return float(1 - np.square(guesses - first).mean() / first.var())


def _bonds(rows: Rows, *, mutual: bool) -> list[tuple[int, int]]:
    """Neighbours of which one, or each, hardly comes without the other. No term is in two of them."""
    counts = Counter(token.term for row in rows for token in row)
    holders = Counter(term for row in rows for term in {token.term for token in row})
    twos = Counter((one.term, other.term) for row in rows for one, other in itertools.pairwise(row))
    shares = {two: [count / counts[term] for term in two] for two, count in twos.items() if count > 1}

    def clings(two: tuple[int, int], end: int) -> bool:
        """The term at this end seeks out the other, much more than the other's further neighbours do."""
        further = [each for each in shares if each != two and each[1 - end] == two[1 - end]]
        usual = sum(twos[each] for each in further) / max(sum(counts[each[end]] for each in further), 1)
        return shares[two][end] >= np.clip(_CLINGING * usual, _OFTEN, _MOSTLY)

    bonds: list[tuple[int, int]] = []
    busy: set[int] = set()
    for two in sorted(shares, key=lambda two: (-sum(shares[two]), -twos[two])):
        # What nearly every row has is a pattern's fixed words, and no part of the filler beside it.
        framing = sum(holders[term] > _MOSTLY * len(rows) for term in two) == 1
        if min(shares[two]) >= _MOSTLY or (not mutual and not framing and (clings(two, 0) or clings(two, 1))):
            if busy.isdisjoint(two):
                bonds.append(two)
            busy.update(two)
    return bonds


def bind(rows: Rows, *, mutual: bool) -> None:
    """Make one term of two that go together."""
    terms = itertools.count(max(places_in(rows)) + 1)
    while bonds := dict(zip(_bonds(rows, mutual=mutual), terms, strict=False)):
        for row in rows:
            for at in range(len(row) - 1, 0, -1):
                if term := bonds.get((row[at - 1].term, row[at].term)):
                    row[at - 1 : at + 1] = [Token(term, slice(row[at - 1].span.start, row[at].span.stop))]


def _without_tails(rows: Rows, recordings: list[np.ndarray]) -> Rows:
    places = {term: each for term, each in places_in(rows).items() if len(each) >= LEAST_TAKES}
    chains = {term: average(stretches_at(each, rows, recordings)) for term, each in places.items()}
    found = []
    for one, other in itertools.combinations(places, 2):
        gains = chains[one].states @ chains[other].states.T - _SAME_SOUND
        cores = common_start(gains)
        tails = np.subtract(gains.shape, cores)
        if min(cores) >= _LEAST_CORE and tails.max() <= _MOST_TAIL:
            both = places[one] + places[other]
            first = np.arange(len(both)) < len(places[one])
            after, before = (foretold(first, _neighbours(both, rows, step)) for step in (1, -1))
            if after > max(_FORETOLD, before + _MORE_FORETOLD):
                found.append((tails.sum(), (one, other), cores))
    cut: dict[Place, tuple[int, int]] = {}  # the term, and the frame at which it now ends
    for _, two, cores in sorted(found):
        if all(places[term][0] not in cut for term in two):
            for term, core in zip(two, cores, strict=True):
                for take, (number, at) in enumerate(places[term]):
                    span = rows[number][at].span
                    path = chains[term].paths.get(take, even_path(span.stop - span.start, len(chains[term].states)))
                    cut[number, at] = two[0], span.start + int(np.searchsorted(path, core))
    cut_rows = []
    for number, row in enumerate(rows):
        terms, ends = zip(*(cut.get((number, at), (x.term, x.span.stop)) for at, x in enumerate(row)), strict=True)
        spans = itertools.pairwise([0, *ends[:-1], row[-1].span.stop])
        cut_rows.append([Token(term, slice(*span)) for term, span in zip(terms, spans, strict=True)])
    return cut_rows


def _mirrored(rows: Rows) -> Rows:
    return [
        [Token(term, slice(row[-1].span.stop - span.stop, row[-1].span.stop - span.start)) for term, span in row[::-1]]
        for row in rows
    ]


def trimmed(rows: Rows, recordings: list[np.ndarray]) -> Rows:
    """Two terms are one if they differ only at an end, as the neighbour there foretells. That end is not theirs."""
    backwards = _mirrored(_without_tails(rows, recordings))
    return _mirrored(_without_tails(backwards, [frames[::-1] for frames in recordings]))
