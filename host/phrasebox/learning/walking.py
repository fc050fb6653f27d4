"""The best way through a network of chains, for one recording."""

from typing import NamedTuple

import numba
import numpy as np

from phrasebox.learning.alignment import align

_STATE_BITS = 12


class Stride(NamedTuple):
    """One arc of a walk: its frames, and the states of its chain that they pass through."""

    arc: int
    span: slice
    first_state: int
    end_state: int


@numba.njit(cache=True, nogil=True)
def _walk(
    gains: np.ndarray, arcs: np.ndarray, tolls: np.ndarray, hops: np.ndarray, cutting: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    frames, nodes = len(gains), max(arcs[:, :2].max() + 1, len(hops))
    arrivals = np.full((frames + 1, nodes), -np.inf, np.float32)
    ways = np.zeros((frames + 1, nodes, 3), np.int32)  # the arc, where it was entered, and its end state
    arrivals[0, 0] = 0
    cells = (arcs[:, 3] - arcs[:, 2]).sum()
    scores, origins = np.full(cells, -np.inf, np.float32), np.zeros(cells, np.int32)
    for frame in range(frames):
        departures = arrivals[frame].copy()
        if len(hops):
            departures[:] = -np.inf
            for node in range(nodes):
                for onward in range(nodes):
                    departures[onward] = max(departures[onward], arrivals[frame, node] - hops[node, onward])
        base = 0
        for arc in range(len(arcs)):
            if tolls[arc] == np.inf:
                continue
            end, first, length = arcs[arc, 1], arcs[arc, 2], arcs[arc, 3] - arcs[arc, 2]
            entering = departures[arcs[arc, 0]] - tolls[arc]
            moved, came = entering, np.int32(frame << _STATE_BITS)
            best, way = arrivals[frame + 1, end], -1
            for state in range(length):
                stayed, origin = scores[base + state], origins[base + state]
                if entering - cutting[first + state] > moved:
                    moved, came = entering - cutting[first + state], np.int32(frame << _STATE_BITS | state)
                score = max(moved, stayed) + gains[frame, first + state]
                scores[base + state], origins[base + state] = score, came if moved > stayed else origin
                moved, came = stayed, origin
                leaving = score - cutting[first + state] if state + 1 < length else score
                if leaving > best:
                    best, way = leaving, state
            if way >= 0:
                arrivals[frame + 1, end] = best
                ways[frame + 1, end] = arc, np.int64(origins[base + way]), way + 1
            base += length
    return arrivals, ways


def loop(lengths: list[int]) -> np.ndarray:
    """The arcs by which chains of these lengths, laid end to end, may follow each other in any order."""
    ends = np.cumsum(lengths)
    return np.c_[np.zeros((len(ends), 2), int), ends - lengths, ends]


def steps_in(paths: list[list[int]], last: int) -> np.ndarray:
    """Nodes x nodes, up to `last`: how often one follows another in these paths, which start and end at 0."""
    counts = np.zeros((last + 1, last + 1))
    for path in paths:
        np.add.at(counts, ([0, *path], [*path, 0]), 1)
    return counts


def walk(
    gains: np.ndarray,
    arcs: np.ndarray,
    tolls: np.ndarray,
    goal: int,
    *,
    hops: np.ndarray | None = None,
    cutting: np.ndarray | None = None,
) -> tuple[float, list[Stride]]:
    """The best score from node 0 to `goal`, and its arcs; none if the frames are too few.

    `gains` is frames x states. An arc is two nodes and its chain's first and end states, and costs its toll. With
    `hops`, which is nodes x nodes, a walk pays to go from one node to another before each arc and at the end. With
    `cutting` it may enter or leave a chain at any state, for that state's price.
    """
    fares = np.zeros((0, 0), np.float32) if hops is None else hops.astype(np.float32)
    prices = np.full(gains.shape[1], np.inf) if cutting is None else cutting
    arrivals, ways = _walk(np.ascontiguousarray(gains, np.float32), arcs, tolls.astype("f"), fares, prices.astype("f"))

    def before(frame: int, node: int) -> int:
        return node if hops is None else int((arrivals[frame] - fares[:, node]).argmax())

    strides: list[Stride] = []
    frame, node = len(gains), before(len(gains), goal)
    score = float(arrivals[frame, node] - (0 if hops is None else fares[node, goal]))
    while frame and np.isfinite(score):
        arc, origin, end_state = ways[frame, node].tolist()
        start, first_state = divmod(origin, 1 << _STATE_BITS)
        strides.append(Stride(arc, slice(start, frame), first_state, end_state))
        frame, node = start, before(start, arcs[arc, 0])
    return score, strides[::-1]


def along(gains: np.ndarray, arcs: np.ndarray, strides: list[Stride]) -> np.ndarray:
    """The gain of each frame of a walk through whole chains."""
    blocks = (gains[stride.span, slice(*arcs[stride.arc, 2:])] for stride in strides)
    return np.concatenate([block[np.arange(len(block)), align(block)] for block in blocks])
