"""The states of all chains while the encoder practises, and how each frame should turn to tell them apart."""

import numba
import numpy as np

from phrasebox.learning.alignment import align
from phrasebox.learning.chains import unit
from phrasebox.learning.degrade import Random

NO_RIVALS = -1  # the column of what is never weighed against another word
NO_MEANING = -1  # the word of all asides, since it does not matter which is heard
_SHARPNESS = 6.0
_PULL = 0.3  # of a frame to its own state, beside the push from the others
_DRIFT, _REPULSION = 0.02, 0.04  # of the states, towards their frames and from those of others
_MOST_RIVALS = 500
_WORD_SHARPNESS, _WORD_MARGIN, _WORD_WEIGHT = 1.5, 1.5, 24.0
_NEGLIGIBLE = 1e-3
_SLACK = 0.25  # of a state: how far apart two chains of one word may have the same sound


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _weigh_word(
    frames: np.ndarray, states: np.ndarray, edges: np.ndarray, is_own: np.ndarray, slope: np.ndarray, push: np.ndarray
) -> None:
    """Adds how the loss of one filler rises with its frames, and with the states of the chains between these edges."""
    count, chains = len(frames), len(is_own)
    likeness = frames @ states[edges[0] : edges[-1]].T
    scores, paths = np.zeros(chains), np.zeros((chains, count), np.int64)
    for chain in range(chains):
        first, length = edges[chain] - edges[0], edges[chain + 1] - edges[chain]
        if length <= count:
            paths[chain] = first + align(likeness[:, first : first + length])
        else:  # frames too few for it pass its states evenly
            paths[chain] = first + (2 * np.arange(count) + 1) * length // (2 * count)
        for frame in range(count):
            scores[chain] += likeness[frame, paths[chain, frame]]
    odds = np.exp(_WORD_SHARPNESS * (scores - scores.max() - _WORD_MARGIN * is_own))
    shares = odds / odds.sum() - odds * is_own / (odds * is_own).sum()
    for chain in range(chains):
        for frame in range(count if abs(shares[chain]) > _NEGLIGIBLE else 0):
            state = edges[0] + paths[chain, frame]
            for at in range(frames.shape[1]):
                slope[frame, at] += shares[chain] * states[state, at]
                push[state, at] += shares[chain] * frames[frame, at]


class Contrast:
    def __init__(self, chains: list[np.ndarray], words: list[int], columns: list[int]) -> None:
        """For each chain its states, its word, and its word's column. The chains of a column lie together."""
        lengths = np.array([len(chain) for chain in chains])
        self.states = np.concatenate(chains, dtype=np.float32)
        self._words, self._columns = np.array(words), np.array(columns)
        self._ends = np.cumsum(lengths)
        self._firsts = self._ends - lengths
        self._chains = np.repeat(np.arange(len(chains)), lengths)
        # Two states whose ranges overlap are the same sound of the same word.
        places = np.arange(len(self.states)) - self._firsts[self._chains] + np.c_[[-_SLACK, 1 + _SLACK]]
        starts, ends = 2 * self._words[self._chains] + places / lengths[self._chains]
        meaningless = self._words[self._chains] == NO_MEANING
        starts[meaningless], ends[meaningless] = -2, -1
        self._range_starts, self._range_ends = starts, ends
        self._rivals = [
            (np.r_[self._firsts[rivals][0], self._ends[rivals]], self._words[rivals] == word)
            for rivals, word in zip(self._columns == self._columns[:, None], words, strict=True)
        ]

    def chains(self) -> list[np.ndarray]:
        return np.split(self.states, self._ends[:-1])

    def of_frames(self, vectors: np.ndarray, own: np.ndarray, random: Random) -> np.ndarray:
        """How the cross-entropy of each frame's own state rises with its vector. The states move too."""
        rivals = np.union1d(own, random.permutation(len(self.states))[:_MOST_RIVALS])
        odds = np.exp(np.float32(_SHARPNESS) * vectors @ self.states[rivals].T)
        starts, ends = self._range_starts, self._range_ends
        right = odds * ((starts[rivals] < ends[own, None]) & (ends[rivals] > starts[own, None]))
        errors = odds / odds.sum(1, keepdims=True) - right / right.sum(1, keepdims=True)
        slope = _SHARPNESS * errors @ self.states[rivals] - _PULL * self.states[own]
        np.add.at(self.states, own, _DRIFT * vectors)
        self.states[rivals] = unit(self.states[rivals] - _REPULSION * errors.T @ vectors)
        return np.asarray(slope)

    def of_words(self, vectors: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The same for each whole filler among these frames against the others of its column, as the decoder sums."""
        slope, push = np.zeros_like(vectors), np.zeros_like(self.states)
        chains = self._chains[own]
        edges = np.flatnonzero(np.diff(chains, prepend=-1, append=-1) | (np.diff(own, prepend=0, append=0) < 0))
        starts, ends, said = edges[:-1], edges[1:], chains[edges[:-1]]
        whole = (own[starts] <= self._firsts[said] + 1) & (own[ends - 1] >= self._ends[said] - 2)
        for start, end, chain in np.c_[starts, ends, said][whole & (self._columns[said] != NO_RIVALS)].tolist():
            rivals, is_own = self._rivals[chain]
            _weigh_word(vectors[start:end], self.states, rivals, is_own, slope[start:end], push)
        self.states = unit(self.states - _WORD_WEIGHT / _SHARPNESS * _REPULSION * push)
        return _WORD_WEIGHT * slope
