"""Whether some takes fall into two kinds.

Shares are takes x states x directions: how each take departs from their average. `first` marks one of two halves.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from phrasebox.learning.chains import average
from phrasebox.learning.kinship import halvings

LEAST_HALF = 4  # takes
_SETTLING = 2
_WINDOW = 3  # states


def shares_of(stretches: list[np.ndarray]) -> np.ndarray:
    chain = average(stretches)
    shares = np.array([chain.shares.get(number, chain.states) for number in range(len(stretches))])
    return np.asarray(shares - shares.mean(0))


def _kinship(shares: np.ndarray) -> np.ndarray:
    points = shares.reshape(len(shares), -1)
    return np.asarray(points @ points.T)


def _leanings(kinship: np.ndarray, first: np.ndarray) -> np.ndarray:
    """How much nearer each take is to the others of the first half than to the others of the second."""
    distances = []
    others = kinship - np.diag(kinship.diagonal())
    for half in (first, ~first):
        sums, count = others @ half, np.maximum(half.sum() - half, 1)
        lengths = (sums @ half - 2 * sums * half) / (count * np.maximum(count - 1, 1))
        distances.append(lengths - 2 * sums / count)
    return distances[1] - distances[0]


def _spread(leanings: np.ndarray, first: np.ndarray) -> float:
    squares = leanings[first].var() * first.sum() + leanings[~first].var() * (~first).sum()
    return float(np.sqrt(squares / max(len(first) - 2, 1)) + 1e-6)


def _gap(leanings: np.ndarray, first: np.ndarray) -> float:
    return float((leanings[first].mean() - leanings[~first].mean()) / _spread(leanings, first))


def apart(shares: np.ndarray, first: np.ndarray) -> float:
    """The gap between the halves, in standard deviations, where no take is judged by itself."""
    return _gap(_leanings(_kinship(shares), first), first)


def widest_gap(shares: np.ndarray, first: np.ndarray) -> float:
    """The squared distance between the halves' averages, beyond chance, over the few states where it is largest."""
    two = shares[first], shares[~first]
    chance = sum(half.var(0).sum(1) / max(len(half) - 1, 1) for half in two)
    gaps = np.square(two[0].mean(0) - two[1].mean(0)).sum(1) - chance
    return float(np.convolve(gaps, np.ones(_WINDOW)).max())


def _balanced(first: np.ndarray) -> bool:
    return bool(min(first.sum(), (~first).sum()) >= LEAST_HALF)


def settled(first: np.ndarray, sides: list[np.ndarray]) -> np.ndarray | None:
    """The halves once each take is where these shares together place it, or None if one is too small."""
    kinships = [_kinship(shares) for shares in sides]
    for _ in range(_SETTLING):
        if _balanced(first):
            leanings = [_leanings(each, first) for each in kinships]
            first = np.sum([each / _spread(each, first) * max(_gap(each, first), 0) for each in leanings], 0) > 0
    return first if _balanced(first) else None


def _proposals(shares: np.ndarray) -> Iterator[np.ndarray]:
    """Words may differ in one sound, so each short stretch has its say."""
    for stretch in (shares, *(shares[:, at : at + _WINDOW] for at in range(0, shares.shape[1] - 1, _WINDOW - 1))):
        yield from halvings(_kinship(stretch))


def halves(shares: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """The ways in which these shares may fall in two. The others may propose ways too."""
    kinship = _kinship(shares)
    offers = {}
    for first in itertools.chain(*map(_proposals, (shares, *others))):
        for _ in range(_SETTLING):
            first = _leanings(kinship, first) > 0
        if _balanced(first):
            offers[first.tobytes()] = first
    return list(offers.values())
