"""The states of all chains while the encoder practises, and how each frame should turn to tell them apart."""

import itertools

import numba
import numpy as np

from phrasebox.learning.alignment import align
from phrasebox.learning.chains import unit
from phrasebox.learning.degrade import Random

NO_RIVALS = -1  # the column of what is never weighed against another word
NO_MEANING = -1  # the word of all asides, since it does not matter which is heard
_SHARPNESS = 6.0
_PULL = 0.7  # of a frame to its own state, beside the push from the others
_DRIFT, _REPULSION = 0.02, 0.04  # of the states, towards their frames and from those of others
_MOST_RIVALS = 500
_WORD_SHARPNESS, _WORD_MARGIN, _WORD_WEIGHT = 1.5, 1.5, 12.0
_SLACK = 0.25  # of a state: how far apart two chains of one word may have the same sound


@numba.njit(cache=True, nogil=True)
def _paths(likeness: np.ndarray, firsts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each chain, its score and the state of each frame. Frames too few for it pass its states evenly."""
    frames = len(likeness)
    scores, paths = np.zeros(len(firsts)), np.zeros((len(firsts), frames), np.int64)
    for chain, first in enumerate(firsts):
        end = ends[chain]
        if end - first <= frames:
            paths[chain] = first + align(likeness[:, first:end])
        else:
            paths[chain] = first + (2 * np.arange(frames) + 1) * (end - first) // (2 * frames)
        for frame in range(frames):
            scores[chain] += likeness[frame, paths[chain, frame]]
    return scores, paths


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
        self._from, self._to = 2 * self._words[self._chains] + places / lengths[self._chains]
        meaningless = self._words[self._chains] == NO_MEANING
        self._from[meaningless], self._to[meaningless] = -2, -1

    def chains(self) -> list[np.ndarray]:
        return np.split(self.states, self._ends[:-1])

    def of_frames(self, vectors: np.ndarray, own: np.ndarray, random: Random) -> np.ndarray:
        """How the cross-entropy of each frame's own state rises with its vector. The states move too."""
        rivals = np.union1d(own, random.permutation(len(self.states))[:_MOST_RIVALS])
        odds = np.exp(np.float32(_SHARPNESS) * vectors @ self.states[rivals].T)
        right = odds * ((self._from[rivals] < self._to[own, None]) & (self._to[rivals] > self._from[own, None]))
        errors = odds / odds.sum(1, keepdims=True) - right / right.sum(1, keepdims=True)
        slope = _SHARPNESS * errors @ self.states[rivals] - _PULL * self.states[own]
        np.add.at(self.states, own, _DRIFT * vectors)
        self.states[rivals] = unit(self.states[rivals] - _REPULSION * errors.T @ vectors)
        return np.asarray(slope)

    def of_words(self, vectors: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The same for each whole filler among these frames against the others of its column, as the decoder sums."""
        slope = np.zeros_like(vectors)
        chains = self._chains[own]
        edges = np.flatnonzero(np.diff(chains, prepend=-1, append=-1) | (np.diff(own, prepend=0, append=0) < 0))
        for start, end in itertools.pairwise(edges):
            chain = chains[start]
            whole = own[start] <= self._firsts[chain] + 1 and own[end - 1] >= self._ends[chain] - 2
            if self._columns[chain] == NO_RIVALS or not whole:
                continue
            rivals = np.flatnonzero(self._columns == self._columns[chain])
            first, last = self._firsts[rivals[0]], self._ends[rivals[-1]]
            frames, states = vectors[start:end], self.states[first:last]
            scores, paths = _paths(frames @ states.T, self._firsts[rivals] - first, self._ends[rivals] - first)
            is_own = self._words[rivals] == self._words[chain]
            odds = np.exp(_WORD_SHARPNESS * (scores - scores.max() - _WORD_MARGIN * is_own))
            shares = odds / odds.sum() - odds * is_own / odds[is_own].sum()
            errors = np.zeros((len(frames), len(states)), np.float32)
            errors[np.arange(len(frames)), paths] = shares[:, None]
            slope[start:end] = _WORD_WEIGHT * errors @ states
            states[:] = unit(states - _WORD_WEIGHT / _SHARPNESS * _REPULSION * errors.T @ frames)
        return slope
