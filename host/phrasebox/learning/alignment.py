"""Frames against chains of states, as the decoder walks them: each frame stays in its state or moves to the next."""

import numba
import numpy as np


# Inlined in other kernels, since numba can fail to load a cached function that another cached one calls.
@numba.njit(cache=True, nogil=True, inline="always")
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


@numba.njit(cache=True, nogil=True)
def _exits(likeness: np.ndarray, ends: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best score after so many frames: on leaving each chain, and before each step."""
    frames = len(likeness)
    exits = np.full((len(ends), frames + 1), -np.inf, np.float32)
    before = np.full((steps[-1] + 2, frames + 1), -np.inf, np.float32)
    before[0, 0] = 0
    scores = np.full(ends[-1], -np.inf, np.float32)
    for frame in range(frames):
        first = 0
        for chain, end in enumerate(ends):
            for state in range(end - 1, first, -1):
                scores[state] = max(scores[state], scores[state - 1]) + likeness[frame, state]
            scores[first] = max(scores[first], before[steps[chain], frame]) + likeness[frame, first]
            exits[chain, frame + 1] = scores[end - 1]
            before[steps[chain] + 1, frame + 1] = max(before[steps[chain] + 1, frame + 1], scores[end - 1])
            first = end
    return exits, before


def best_through(likeness: np.ndarray, lengths: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The score of the best path through each chain, where a path takes one chain from each step in turn.

    `likeness` is frames x the states of all the chains, which have these lengths and rising steps.
    """
    exits, _ = _exits(likeness, np.cumsum(lengths), steps)
    _, after = _exits(likeness[::-1, ::-1].copy(), np.cumsum(lengths[::-1]), steps[-1] - steps[::-1])
    return (exits + after[steps[-1] - steps, ::-1]).max(1)


@numba.njit(cache=True, nogil=True)
def warp(likeness: np.ndarray) -> np.ndarray:
    """The likeness in each cell of the best path from corner to corner, when neither side has to be the longer."""
    rows, columns = likeness.shape
    costs = np.full((rows + 1, columns + 1), np.inf)
    costs[0, 0] = 0
    for row in range(rows):
        for column in range(columns):
            cost = 1.2 - likeness[row, column]
            sideways = min(costs[row, column + 1], costs[row + 1, column])
            costs[row + 1, column + 1] = min(costs[row, column] + 1.5 * cost, sideways + cost)
    path = []
    while rows and columns:
        path.append(likeness[rows - 1, columns - 1])
        up, left = costs[rows - 1, columns], costs[rows, columns - 1]
        if costs[rows - 1, columns - 1] + 0.5 * (1.2 - path[-1]) <= min(up, left):
            rows, columns = rows - 1, columns - 1
        elif up < left:
            rows -= 1
        else:
            columns -= 1
    return np.array(path[::-1])


@numba.njit(cache=True, nogil=True)
def segment(evidence: np.ndarray) -> np.ndarray:
    """The best cuts, given steps x moments. Slots, which are the odd steps, take a moment or more."""
    steps, moments = evidence.shape
    best = np.full((steps + 1, moments + 1), -np.inf)
    began = np.zeros((steps + 1, moments + 1), np.int64)
    best[0, 0] = 0
    for step in range(steps):
        running, start = -np.inf, 0
        for moment in range(moments + 1):
            best[step + 1, moment], began[step + 1, moment] = running, start
            if best[step, moment] > running:
                running, start = best[step, moment], moment
                if step % 2 == 0:
                    best[step + 1, moment], began[step + 1, moment] = running, start
            if moment < moments:
                running += evidence[step, moment]
    cuts = np.full(steps + 1, moments)
    for step in range(steps, 0, -1):
        cuts[step - 1] = began[step, cuts[step]]
    return cuts


@numba.njit(cache=True, nogil=True)
def common_start(gains: np.ndarray) -> tuple[int, int]:
    """The end row and column of the best alignment that begins where both do, give or take one."""
    rows, columns = gains.shape
    scores = np.full((rows + 1, columns + 1), -np.inf)
    scores[0, :2] = scores[:2, 0] = 0
    for row in range(rows):
        for column in range(columns):
            gain = gains[row, column]
            sideways = max(scores[row, column + 1], scores[row + 1, column]) + min(gain, gain / 2) - 0.05
            scores[row + 1, column + 1] = max(scores[row, column] + gain, sideways)
    return divmod(int(scores.argmax()), columns + 1)
