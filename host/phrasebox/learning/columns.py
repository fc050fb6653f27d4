"""Rows of terms, set under each other in columns, where a row may leave any column empty.

The columns are the states of a hidden Markov model that only moves on. Their number is the one that describes the rows
in the fewest nats, counting the model too.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numba
import numpy as np

_MOST_COLUMNS = 16
_SPARE_COLUMNS = 4  # tried beyond the length of a long row
_ROUNDS = 25
_COLUMN = 0.25  # nats a row; a column must do more than catch which words like each other
_ODD_ROW = 4.0  # nats for each term of a row that fits no columns


@numba.njit(cache=True, nogil=True)
def _expect(
    terms: np.ndarray, starts: np.ndarray, steps: np.ndarray, holds: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The log likelihood, how often each step is taken, and each term's chance of each column. Column 0 is the edge."""
    size, likelihood = len(steps), 0.0
    taken, chances = np.zeros((size, size)), np.zeros((len(terms), size))
    for row in range(len(starts) - 1):
        first, length = starts[row], starts[row + 1] - starts[row]
        forward, backward = np.zeros((length + 1, size)), np.zeros((length + 1, size))
        forward[0, 0], backward[length] = 1, steps[:, 0]
        for at in range(length):
            for one in range(size):
                for other in range(one + 1, size):
                    forward[at + 1, other] += forward[at, one] * steps[one, other] * holds[terms[first + at], other]
        total = (forward[length] * backward[length]).sum() + np.exp(-_ODD_ROW * length)
        likelihood += np.log(total)
        taken[:, 0] += forward[length] * backward[length] / total
        for at in range(length - 1, -1, -1):
            chances[first + at] = forward[at + 1] * backward[at + 1] / total
            for one in range(size):
                for other in range(one + 1, size):
                    onward = steps[one, other] * holds[terms[first + at], other] * backward[at + 1, other]
                    backward[at, one] += onward
                    taken[one, other] += forward[at, one] * onward / total
    return likelihood, taken, chances


class _Fit(NamedTuple):
    nats: float
    holds: np.ndarray  # terms x columns: how often
    chances: np.ndarray


def _fitted(terms: np.ndarray, starts: np.ndarray, holds: np.ndarray, random: np.random.Generator) -> _Fit:
    steps = np.ones((holds.shape[1],) * 2)
    holds = (holds + 0.02 * holds.sum(1, keepdims=True)) * random.uniform(0.7, 1.3, holds.shape)
    for round in range(_ROUNDS):
        likelihood, steps, chances = _expect(terms, starts, steps / steps.sum(1, keepdims=True), holds / holds.sum(0))
        holds = np.stack([np.bincount(terms, each) for each in chances.T], 1)
        # Smoothing that fades lets a term move to a column that it did not start in.
        steps, holds = steps + 0.7**round, holds + 0.7**round
    parameters = np.count_nonzero(steps > 0.5) + np.count_nonzero(holds > 0.5)
    return _Fit(parameters * np.log(len(starts)) / 2 + _COLUMN * len(starts) * len(steps) - likelihood, holds, chances)


def _changes(holds: np.ndarray) -> Iterator[np.ndarray]:
    """One column doubled, or two joined."""
    columns = np.arange(holds.shape[1])
    for column in columns[1:]:
        if len(columns) <= _MOST_COLUMNS:
            yield holds[:, np.insert(columns, column, column)]
        if column > 1:
            yield np.add.reduceat(holds, np.delete(columns, column), 1)


def columns_of(rows: list[list[int]]) -> list[list[int] | None]:
    """The column of each term of each row, or None for a row that does not fit."""
    terms = np.unique(np.concatenate(rows), return_inverse=True)[1]
    starts = np.cumsum([0, *map(len, rows)])
    random = np.random.default_rng(0)
    long = min(int(np.quantile(np.diff(starts), 0.9)), _MOST_COLUMNS - _SPARE_COLUMNS)
    tried = [np.bincount(terms)[:, None].repeat(long + 1 + spare, 1) for spare in range(_SPARE_COLUMNS + 1)]
    best = None
    while True:
        fit = min((_fitted(terms, starts, holds, random) for holds in tried), key=lambda each: each.nats)
        if best and fit.nats > best.nats - 1:
            break
        best, tried = fit, list(_changes(fit.holds))
    found = [(each.argmax(1), each.max(1).min()) for each in np.split(best.chances, starts[1:-1])]
    return [(columns - 1).tolist() if chance > 0.5 else None for columns, chance in found]
