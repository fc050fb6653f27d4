"""Frames against chains of states, as the decoder walks them: each frame stays in its state or moves to the next."""

import numba
import numpy as np


@numba.njit(cache=True, nogil=True)
def align(likeness: np.ndarray) -> np.ndarray:
    """The best state for each frame, given frames x states. It needs at least as many frames as states."""
    frames, states = likeness.shape
    moved = np.zeros((frames, states), np.bool_)
    scores = np.full(states + 1, -np.inf, np.float32)
    scores[0] = 0
    for frame in range(frames):
        for state in range(min(frame, states - 1), -1, -1):
            moved[frame, state] = scores[state] > scores[state + 1]
            scores[state + 1] = max(scores[state], scores[state + 1]) + likeness[frame, state]
        scores[0] = -np.inf
    path = np.empty(frames, np.int64)
    state = states - 1
    for frame in range(frames - 1, -1, -1):
        path[frame] = state
        state -= moved[frame, state]
    return path


def worst_run(excess: np.ndarray) -> float:
    """The largest sum over any stretch."""
    totals = np.cumsum(np.r_[0, excess])
    return float((totals - np.minimum.accumulate(totals)).max())
