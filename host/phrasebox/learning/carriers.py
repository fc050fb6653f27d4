"""Sets of pairs that may follow one pattern: all those that have whatever two of them have in common."""

from collections import defaultdict

import numba
import numpy as np

from phrasebox.learning.recurrence import Profiles

_SURELY, _HARDLY = 0.8, 0.45  # on the scale of `sameness`
_MOST_MISSING = 0.5
_LEAST_COMMON = 3  # moments
_MOST_PARTNERS = 40


@numba.njit(cache=True, nogil=True)
def _holders(scores: np.ndarray, other: int) -> np.ndarray:
    """Which recordings have all that this one has in common with `other`."""
    missing = np.zeros(scores.shape[1], np.float32)
    for row in scores:
        if row[other] > _SURELY:
            missing += np.maximum(_HARDLY - row, 0)
    return missing < _MOST_MISSING


def carriers(sides: list[Profiles]) -> dict[frozenset[int], float]:
    """Each set, and how much its members have in common. `sides` are on the scale of `Profiles.sameness`."""
    found: dict[frozenset[int], float] = defaultdict(float)
    pairs, random = len(sides[0].starts) - 1, np.random.default_rng(0)
    for pair in range(pairs):
        own = [side.of(pair) for side in sides]
        common = np.array([np.count_nonzero(scores > _SURELY, 0) for scores in own])
        common[:, pair] = 0
        for other in random.permutation(np.flatnonzero(common.min(0) >= _LEAST_COMMON))[:_MOST_PARTNERS]:
            members = frozenset(np.flatnonzero(_holders(own[0], other) & _holders(own[1], other)).tolist())
            found[members] = max(found[members], common[:, other].sum() ** 2 / sum(map(len, own)))
    return found
