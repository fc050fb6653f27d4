"""Distance curves between two utterances, and the angle test of their lowest points."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phrasebox.pairwise.cepstra import CEPSTRA, STEP_FRAMES, Utterance

WINDOW_FRAMES = 10
MIDDLE = STEP_FRAMES // 2
_WEIGHTS = np.sqrt(np.arange(1, CEPSTRA + 1, dtype=np.float32))  # or the first few cepstra decide everything
_LEAST_DISTANCE = 1e-2  # above rounding error, and keeps the logarithm of a perfect match finite


@dataclass(frozen=True)
class Curves:
    """One curve for each step of the test utterance, with one point for each step of the reference."""

    distances: np.ndarray  # logarithms, so that an angle does not depend on the scale of the features
    nearest: np.ndarray  # for each curve, the frame of the reference at its lowest point


def windows(utterance: Utterance) -> np.ndarray:
    """The 150 ms around each frame, as one vector."""
    before = WINDOW_FRAMES // 2 - 1
    after = utterance.steps * STEP_FRAMES - len(utterance.cepstra) + WINDOW_FRAMES // 2
    padded = np.pad(utterance.cepstra * _WEIGHTS, ((before, after), (0, 0)), mode="edge")
    return sliding_window_view(padded, WINDOW_FRAMES, 0).reshape(-1, WINDOW_FRAMES * CEPSTRA)


def distance_curves(test: np.ndarray, reference: np.ndarray) -> Curves:
    """Of two utterances' `windows`. A point is the least sum of squares within its step of the reference."""
    test = test[MIDDLE::STEP_FRAMES]
    squares = np.vecdot(test, test)[:, None] + np.vecdot(reference, reference) - 2 * test @ reference.T
    least = squares.reshape(len(test), -1, STEP_FRAMES).min(2)
    return Curves(np.log(np.maximum(least, _LEAST_DISTANCE)), squares.argmin(1))


def angles(curves: np.ndarray) -> np.ndarray:
    """In degrees, above each inner point, between the lines to its two neighbours: under 180 in a valley."""
    points = curves[:, 1:-1]
    return 180 - np.degrees(np.arctan(curves[:, :-2] - points) + np.arctan(curves[:, 2:] - points))


def obvious_minima(curves: np.ndarray) -> np.ndarray:
    """Whether each curve is sharpest where it is lowest. An end has no angle, so it is left for repair to judge."""
    lowest = curves.argmin(1)
    at_an_end = (lowest == 0) | (lowest == curves.shape[1] - 1)
    return at_an_end if at_an_end.all() else at_an_end | (angles(curves).argmin(1) + 1 == lowest)
