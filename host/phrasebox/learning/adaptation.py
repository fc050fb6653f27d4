"""The directions that best tell this user's speech sounds apart, folded into the encoder's last layer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from phrasebox.learning.chains import state_sums, unit, wordings
from phrasebox.learning.hearing import sound_map
from phrasebox.learning.network import Network, quantised
from phrasecore.encoder import EXTRAS

VECTOR_WIDTH = 40
_EVENED_WIDTH = 56
_SHRINKAGE = 1.5
_PRIOR_FRAMES = 300  # how much speech it takes to outweigh the shipped encoder's own view
_CHANGE_SHARE = 0.25  # how far the change from frame to frame stands for the difference between takes


@dataclass(frozen=True)
class Projection:
    centre: np.ndarray
    axes: np.ndarray  # sounds x VECTOR_WIDTH, scaled so that a typical vector has length 1

    def __call__(self, sounds: np.ndarray) -> np.ndarray:
        return unit((sounds - self.centre) @ self.axes)

    def folded_into(self, shipped: Network) -> Network:
        rows = self.axes.T @ sound_map(shipped)
        rows[:, -1] -= self.centre @ self.axes
        rows = np.r_[rows * 200, shipped.layers[-1].affine()[-EXTRAS:]]
        return replace(shipped, layers=(*shipped.layers[:-1], quantised(rows[:, :-1], rows[:, -1])))


def _ideals(takes: list[np.ndarray], vectors: list[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """Each take, what its frames would be if it were the average take, and how many made that average."""
    for chain in wordings(vectors):
        sums = sum(state_sums(takes[number].mean(0), path) for number, path in chain.paths.items())
        means = sums / np.bincount(np.concatenate(list(chain.paths.values()))).astype(np.float32)[:, None]
        for number, path in chain.paths.items():
            yield takes[number], means[path], len(chain.paths)


def adapt(groups: Iterable[tuple[list[np.ndarray], list[np.ndarray]]], shrinkage: float = _SHRINKAGE) -> Projection:
    """Linear discriminants. A group is the takes of one thing: their sounds in each condition, and vectors to align."""
    stretches = [each for group in groups for each in _ideals(*group)]
    width = stretches[0][0].shape[-1]
    within, between, total, count = np.zeros((width, width)), np.zeros((width, width)), np.zeros(width), 0.0
    for sounds, ideal, takes in stretches:
        weight = takes**-0.5  # rare words must be told apart too
        misses, changes = (sounds - ideal).reshape(-1, width), np.diff(sounds[0], axis=0)
        within += weight * (misses.T @ misses / len(sounds) + _CHANGE_SHARE / takes * changes.T @ changes)
        between += weight * ideal.T @ ideal
        total += weight * ideal.sum(0)
        count += weight * len(ideal)
    centre = total / (count + _PRIOR_FRAMES)
    between += count * np.outer(centre, centre) - np.outer(centre, total) - np.outer(total, centre)
    between = (between + _PRIOR_FRAMES * np.eye(width) * np.trace(between) / count / width) / (count + _PRIOR_FRAMES)
    within += np.eye(width) * (np.trace(within) / width * (shrinkage + _PRIOR_FRAMES / count) + 1e-6)
    axes = linalg.eigh(between, within)[1][:, -VECTOR_WIDTH:]
    axes /= np.sqrt(np.trace(axes.T @ between @ axes))
    return Projection(centre.astype(np.float32), axes.astype(np.float32))


def evened(recordings: list[np.ndarray]) -> list[np.ndarray]:
    """The sounds of one language as unit vectors that weigh each direction more evenly, for comparing recordings."""
    sounds = np.concatenate(recordings)
    centre = sounds.mean(0)
    variances, axes = np.linalg.eigh(np.cov(sounds.T) + 0.01 * np.eye(len(centre)))
    axes = (axes / variances**0.3)[:, -_EVENED_WIDTH:].astype(np.float32)
    return [unit((each - centre) @ axes) for each in recordings]
