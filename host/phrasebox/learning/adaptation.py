"""The directions that best tell this user's speech sounds apart, folded into the encoder's last layer."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from phrasebox.learning.hearing import sound_map
from phrasebox.learning.network import Network, quantised, shipped_network
from phrasecore.encoder import EXTRAS

VECTOR_WIDTH = 32
_SHRINKAGE = 0.3
_PRIOR_FRAMES = 300  # how much speech it takes to outweigh the shipped encoder's own view
_CHANGE_SHARE = 0.5  # how far the change from frame to frame stands for the difference between takes


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))


@dataclass(frozen=True)
class Projection:
    centre: np.ndarray
    axes: np.ndarray  # sounds x VECTOR_WIDTH, scaled so that a typical vector has length 1

    def __call__(self, sounds: np.ndarray) -> np.ndarray:
        return unit((sounds - self.centre) @ self.axes)

    def network(self) -> Network:
        shipped = shipped_network()
        rows = self.axes.T @ sound_map()
        rows[:, -1] -= self.centre @ self.axes
        rows = np.r_[rows * 200, shipped.layers[-1].affine()[-EXTRAS:]]
        return replace(shipped, layers=(*shipped.layers[:-1], quantised(rows[:, :-1], rows[:, -1])))


def adapt(stretches: Iterable[tuple[np.ndarray, np.ndarray]]) -> Projection:
    """Linear discriminants. A stretch is its sounds, in each condition, and what they should be, frame by frame."""
    width = len(sound_map())
    within, between, total, count = np.zeros((width, width)), np.zeros((width, width)), np.zeros(width), 0
    for sounds, ideal in stretches:
        misses, changes = (sounds - ideal).reshape(-1, width), np.diff(sounds[0], axis=0)
        within += misses.T @ misses / len(sounds) + _CHANGE_SHARE * changes.T @ changes
        between += ideal.T @ ideal
        total += ideal.sum(0)
        count += len(ideal)
    centre = total / (count + _PRIOR_FRAMES)
    between += count * np.outer(centre, centre) - np.outer(centre, total) - np.outer(total, centre)
    between = (between + _PRIOR_FRAMES * np.eye(width) * np.trace(between) / count / width) / (count + _PRIOR_FRAMES)
    within += np.eye(width) * (np.trace(within) / width * (_SHRINKAGE + _PRIOR_FRAMES / count) + 1e-6)
    axes = linalg.eigh(between, within)[1][:, -VECTOR_WIDTH:]
    axes /= np.sqrt(np.trace(axes.T @ between @ axes))
    return Projection(centre.astype(np.float32), axes.astype(np.float32))
