"""How well each moment of speech recurs in each other recording of its language."""

import itertools
from dataclasses import dataclass

import numba
import numpy as np

from phrasebox.learning.chains import unit
from phrasebox.parallel import spread

STEP = 2  # frames in a moment
_DECAY = np.float32(0.65)  # a moment, which makes a window of about 200 ms
_WARP = np.float32(0.02)  # the price of running faster or slower than the other recording
_GAP = 2  # moments between recordings, so that no match runs from one into the next
_BLOCK = 2048  # moments compared at a time, to stay in the cache


@numba.njit(cache=True, nogil=True, fastmath=True)
def _follow(likeness: np.ndarray, scores: np.ndarray, step: int) -> None:
    """The best decaying sum along a path into each cell. `scores` has a border of two cells."""
    rows, columns = likeness.shape
    for row in range(rows) if step > 0 else range(rows - 1, -1, -1):
        here, now = likeness[row], scores[row + 2, 2:]
        level, faster = scores[row + 2 - step, 2 - step :], scores[row + 2 - step, 2 - 2 * step :]
        slower = scores[row + 2 - step, 2:]
        for column in range(columns):
            now[column] = here[column] + _DECAY * max(level[column], max(faster[column], slower[column]) - 3 * _WARP)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _best_matches(likeness: np.ndarray, starts: np.ndarray, best: np.ndarray) -> None:
    rows, columns = likeness.shape
    forward, backward = np.zeros((2, rows + 4, columns + 4), np.float32)
    _follow(likeness, forward, 1)
    _follow(likeness, backward, -1)
    both = np.empty(columns, np.float32)
    for row in range(rows):
        for column in range(columns):
            both[column] = forward[row + 2, column + 2] + backward[row + 2, column + 2] - likeness[row, column]
        for other in range(len(starts) - 1):
            most = np.float32(-9)
            for score in both[starts[other] : starts[other + 1]]:
                most = max(most, score)
            best[row, other] = most * (1 - _DECAY) / (1 + _DECAY)


@dataclass(frozen=True)
class Profiles:
    scores: np.ndarray  # moments of all recordings x recordings
    starts: np.ndarray  # each recording's first moment, and the end

    def of(self, recording: int) -> np.ndarray:
        return self.scores[self.starts[recording] : self.starts[recording + 1]]

    def background(self) -> float:
        """How well a moment recurs where it is not said."""
        return float(np.quantile(self.scores[:: len(self.scores) // 500 + 1], 0.15))

    def sameness(self) -> Profiles:
        """The scores on a scale from 0, for chance, to 1, for the same words in this language's voices."""
        # Near the ends of a recording, part of the window is empty.
        lost = [_DECAY ** np.arange(1, length + 1) / (1 + _DECAY) for length in np.diff(self.starts)]
        scores = self.scores / np.concatenate([1 - each - each[::-1] for each in lost], dtype=np.float32)[:, None]
        same = np.quantile(np.partition(scores, -3, 1)[:, -3], 0.7)
        usual = min(np.median(scores), same / 2)  # most pairs may follow one pattern
        return Profiles((scores - usual) / np.float32(max(same - usual, 0.2)), self.starts)


def profiles(recordings: list[np.ndarray]) -> Profiles:
    moments = [unit(np.add.reduceat(frames, np.arange(0, len(frames), STEP))) for frames in recordings]
    starts = np.cumsum([0, *map(len, moments)])
    spaced = np.concatenate([np.pad(each, ((0, _GAP), (0, 0))) for each in moments])
    places = starts + _GAP * np.arange(len(starts))
    edges = np.r_[np.flatnonzero(np.diff(places[:-1] // _BLOCK, prepend=-1)), len(moments)]

    def columns(between: tuple[int, int]) -> np.ndarray:
        first, end = between
        scores = np.empty((starts[-1], end - first), np.float32)
        block = np.ascontiguousarray(spaced[places[first] : places[end]].T)
        for number, each in enumerate(moments):
            rows = scores[starts[number] : starts[number + 1]]
            _best_matches(each @ block, places[first : end + 1] - places[first], rows)
        return scores

    return Profiles(np.hstack(list(spread(columns, list(itertools.pairwise(edges))))), starts)
