"""Chains of states from the stretches of speech in which one thing was said."""

from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from phrasebox.learning.alignment import align, worst_run

STATE_FRAMES = 1.7
_LISTENING_FRAMES = 1.45  # finer states refuse better, but no chain can be said faster than a state a frame
_MOST_WORDINGS = 8
_MOST_MANNERS = 3
_ROUNDS = 3
_LEAST_STATES = 5  # or a short word's neighbours would eat it away
_OUTLINE = 6  # states
_SAME_SOUND = 0.35  # frames less alike than this are different sounds
_OTHER_MANNER = 1.2  # a run of difference
_OTHER_WORDING = 6.0  # one that no second take of the same words has


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))


@dataclass
class Chain:
    states: np.ndarray
    paths: dict[int, np.ndarray]  # for each stretch that made it, the state of each frame
    shares: dict[int, np.ndarray]  # and the states as that stretch alone would have them


@numba.njit(cache=True, nogil=True, inline="always")
def state_sums(frames: np.ndarray, path: np.ndarray) -> np.ndarray:
    sums = np.zeros((path[-1] + 1, frames.shape[1]), frames.dtype)
    for frame, state in enumerate(path):
        for at in range(frames.shape[1]):
            sums[state, at] += frames[frame, at]
    return sums


@numba.njit(cache=True, nogil=True)
def _state_means(frames: np.ndarray, path: np.ndarray) -> np.ndarray:
    """As unit vectors."""
    sums = state_sums(frames, path)
    for state in range(len(sums)):
        square = 1e-18
        for value in sums[state]:
            square += value * value
        sums[state] /= np.sqrt(square)
    return sums


def even_path(frames: int, states: int) -> np.ndarray:
    return np.arange(frames) * states // frames


def first_states(frames: np.ndarray, state_frames: float = STATE_FRAMES, least: int = 1) -> np.ndarray:
    states = max(int(len(frames) / state_frames), min(len(frames), least))
    return _state_means(frames, even_path(len(frames), states))


def fit(frames: np.ndarray, states: np.ndarray) -> np.ndarray:
    """How like its state each frame is. Frames too few for the chain are like nothing."""
    if len(frames) < len(states):
        return np.full(len(states), -1.0)
    likeness = frames @ states.T
    return likeness[np.arange(len(frames)), align(likeness)]


@numba.njit(cache=True, nogil=True)
def _mean_fit(likeness: np.ndarray) -> float:
    """The mean of `fit`, without numpy's cost for each call."""
    if len(likeness) < likeness.shape[1]:
        return -1.0
    total = 0.0
    for frame, state in enumerate(align(likeness)):
        total += likeness[frame, state]
    return total / len(likeness)


def typical(stretches: list[np.ndarray]) -> int:
    """The stretch most like the others, among those of middling length."""
    if len(stretches) < 3:
        return int(np.argmin([len(stretch) for stretch in stretches]))
    by_length = np.argsort([len(stretch) for stretch in stretches], kind="stable")
    middle = by_length[max(len(stretches) // 2 - 3, 0) :][:6]
    judges = stretches[:: len(stretches) // 12 + 1]
    candidates = {int(number): first_states(stretches[number]) for number in middle}
    return max(candidates, key=lambda number: sum(_mean_fit(judge @ candidates[number].T) for judge in judges))


def averaged(stretches: list[np.ndarray], states: np.ndarray, chosen: Sequence[int]) -> Chain:
    usable = [n for n in chosen if len(stretches[n]) >= len(states)]
    for _ in range(_ROUNDS if len(usable) > 1 else 1):
        paths = {number: align(stretches[number] @ states.T) for number in usable}
        shares = {number: _state_means(stretches[number], path) for number, path in paths.items()}
        states = unit(np.sum(list(shares.values()), 0))
    return Chain(states, paths, shares)


def average(stretches: list[np.ndarray]) -> Chain:
    return averaged(stretches, first_states(stretches[typical(stretches)]), range(len(stretches)))


def _clusters(stretches: list[np.ndarray], left: list[int], difference: float, most: int) -> list[Chain]:
    chains: list[Chain] = []
    while left and len(chains) < most:
        first = left[typical([stretches[number] for number in left])]
        states = first_states(stretches[first], _LISTENING_FRAMES)
        alike = [n for n in left if n == first or worst_run(_SAME_SOUND - fit(stretches[n], states)) < difference]
        chains.append(averaged(stretches, states, alike))
        left = [number for number in left if number not in alike]
    return chains


def wordings(stretches: list[np.ndarray]) -> list[Chain]:
    """The average of the takes, or of each wording if they differ by whole words."""
    return _clusters(stretches, list(range(len(stretches))), _OTHER_WORDING, _MOST_WORDINGS)


def chains_of(stretches: list[np.ndarray]) -> list[Chain]:
    """Each wording, and beside it each manner of saying it, where its takes differ."""
    chains = []
    for wording in wordings(stretches):
        manners = _clusters(stretches, list(wording.paths), _OTHER_MANNER, _MOST_MANNERS)
        chains += [wording, *manners] if len(manners) > 1 else [wording]
    return chains


def kinds_of(
    stretches: list[np.ndarray], most: int, takes_a_kind: int = 12, state_frames: float = STATE_FRAMES
) -> list[Chain]:
    """Up to `most` ways of saying one thing, each from many takes, so that no one voice or slip makes a chain."""
    most = min(most, len(stretches) // takes_a_kind)
    labels = np.zeros(len(stretches), np.int32)
    if most > 1:
        outlines = [_state_means(x.repeat(_OUTLINE, 0), even_path(_OUTLINE * len(x), _OUTLINE)) for x in stretches]
        points = np.c_[np.reshape(outlines, (len(stretches), -1)), 3 * np.log([len(each) for each in stretches])]
        labels = fcluster(linkage(points, "ward"), most, "maxclust")
    chains = []
    for members in (np.flatnonzero(labels == label).tolist() for label in np.unique(labels)):
        if len(members) >= min(takes_a_kind // 3, len(stretches)):
            first = members[typical([stretches[number] for number in members])]
            chains.append(averaged(stretches, first_states(stretches[first], state_frames, _LEAST_STATES), members))
    return chains
