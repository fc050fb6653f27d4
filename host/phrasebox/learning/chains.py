"""Chains of states from the stretches of speech in which one thing was said."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phrasebox.learning.alignment import align, worst_run

STATE_FRAMES = 2
MOST_CHAINS = 4
_ROUNDS = 3
_SAME_SOUND = 0.35  # frames less alike than this are different sounds
_OTHER_WORDING = 2.5  # a run of difference that no second take of the same words has


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))


@dataclass
class Chain:
    states: np.ndarray
    paths: dict[int, np.ndarray]  # for each stretch that made it, the state of each frame
    shares: dict[int, np.ndarray]  # and the states as that stretch alone would have them


def state_sums(frames: np.ndarray, path: np.ndarray) -> np.ndarray:
    return np.add.reduceat(frames, np.flatnonzero(np.diff(path, prepend=-1)))


def even_path(frames: int, states: int) -> np.ndarray:
    return np.arange(frames) * states // frames


def first_states(frames: np.ndarray) -> np.ndarray:
    return unit(state_sums(frames, even_path(len(frames), max(len(frames) // STATE_FRAMES, 1))))


def fit(frames: np.ndarray, states: np.ndarray) -> np.ndarray:
    """How like its state each frame is. Frames too few for the chain are like nothing."""
    if len(frames) < len(states):
        return np.full(len(states), -1.0)
    likeness = frames @ states.T
    return likeness[np.arange(len(frames)), align(likeness)]


def typical(stretches: list[np.ndarray]) -> int:
    """The stretch most like the others, among those of middling length."""
    if len(stretches) < 3:
        return int(np.argmin([len(stretch) for stretch in stretches]))
    by_length = np.argsort([len(stretch) for stretch in stretches], kind="stable")
    middle = by_length[max(len(stretches) // 2 - 3, 0) :][:6]
    judges = stretches[:: len(stretches) // 12 + 1]
    candidates = {int(number): first_states(stretches[number]) for number in middle}
    return max(candidates, key=lambda number: sum(fit(judge, candidates[number]).mean() for judge in judges))


def averaged(stretches: list[np.ndarray], states: np.ndarray, chosen: Sequence[int] = ()) -> Chain:
    usable = [n for n in chosen or range(len(stretches)) if len(stretches[n]) >= len(states)]
    for _ in range(_ROUNDS if len(usable) > 1 else 1):
        paths = {number: align(stretches[number] @ states.T) for number in usable}
        shares = {number: unit(state_sums(stretches[number], path)) for number, path in paths.items()}
        states = unit(sum(shares.values()))
    return Chain(states, paths, shares)


def average(stretches: list[np.ndarray]) -> Chain:
    return averaged(stretches, first_states(stretches[typical(stretches)]))


def chains_of(stretches: list[np.ndarray]) -> list[Chain]:
    """One chain for each way of saying it: takes that sound alike are averaged, and others stand apart."""
    chains: list[Chain] = []
    left = list(range(len(stretches)))
    while left and len(chains) < MOST_CHAINS:
        first = left[typical([stretches[number] for number in left])]
        states = first_states(stretches[first])
        alike = [n for n in left if n == first or worst_run(_SAME_SOUND - fit(stretches[n], states)) < _OTHER_WORDING]
        chains.append(averaged(stretches, states, alike))
        left = [number for number in left if number not in alike]
    return chains
