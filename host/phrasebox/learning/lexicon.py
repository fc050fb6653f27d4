"""Each recording of one language as a row of terms, which are stretches that recur whole.

It needs one voice and many takes of each word. Words that are nearly alike may share a term.
"""

import itertools
from collections import defaultdict

import numpy as np

from phrasebox.learning.alignment import worst_run
from phrasebox.learning.chains import STATE_FRAMES, average, even_path, kinds_of
from phrasebox.learning.hearing import Heard
from phrasebox.learning.models import sharpened
from phrasebox.learning.tokens import LEAST_TAKES, Place, Rows, Token, bind, places_in, stretches_at, trimmed
from phrasebox.learning.walking import Stride, along, loop, steps_in, walk

_CUTTING_ROUNDS, _ROUNDS = 3, 4
_SEEDS = 60  # recordings from which the first terms are cut
_AGREEMENT = 0.8  # of two takes of a word
_NEW = 0.5  # frames less alike than this are other words, where another take scores about 1
_STRICTNESS = 1.5  # a short difference must outweigh the long agreement around it
_TERM_TOLL, _CUT_TOLL = 1.5, 2.5
_LEAST_STATES = 6
_MOST_AVERAGED = 90
_READING_TOLL = 0.7
_UNLIKE_ANY = -0.3  # what a frame gains that no term explains, when a term is tried for its worth
_SLACK, _OWN_SHARE = 0.2, 0.3  # a frame's gain from fitting the manner of a few takes, and from being one of them
_ASKED = 6  # takes
_LEAST_WORTH = 0.4
_KINDS = 3
_DISCOUNT, _HABIT = 0.9, 0.4
_MOST_TERMS = 120
_LEAST_COMMON = 0.85  # of the tokens


def _strides(frames: np.ndarray, chains: list[np.ndarray], *, cutting: bool = False) -> list[Stride]:
    """The frames as these chains, or pieces of them, in any order. One more arc stands for what is new."""
    lengths = [*map(len, chains), min(int(_LEAST_STATES * STATE_FRAMES), len(frames))]
    gains = np.zeros((len(frames), sum(lengths)), np.float32)
    if chains:
        excess = frames @ np.concatenate(chains).T - np.float32(_NEW)
        gains[:, : -lengths[-1]] = np.minimum(excess, _STRICTNESS * excess)
    prices = np.where(np.arange(sum(lengths)) < sum(lengths[:-1]), _CUT_TOLL, np.inf) if cutting else None
    return walk(gains, loop(lengths), np.full(len(lengths), _TERM_TOLL), 0, cutting=prices)[1]


def _distilled(chains: list[np.ndarray]) -> list[np.ndarray]:
    """Chains that have nothing in common, and from which all these can be put together."""
    kept: list[np.ndarray] = []
    for chain in sorted(chains, key=len):
        path = np.r_[even_path(int(len(chain) * STATE_FRAMES + 1), len(chain)), len(chain)]
        cuts: dict[int, set[int]] = defaultdict(set)
        new = []
        for stride in _strides(chain[path[:-1]], kept, cutting=True):
            if stride.arc < len(kept):
                cuts[stride.arc] |= {stride.first_state, stride.end_state}
            else:
                new.append(chain[path[stride.span.start] : path[stride.span.stop]])
        pieces = []
        for number, each in enumerate(kept):
            edges = [0]
            for cut in sorted(cuts[number]):
                if min(cut - edges[-1], len(each) - cut) >= _LEAST_STATES:
                    edges.append(cut)
            pieces += np.split(each, edges[1:]) if edges[1:] else [each]
        kept = pieces + [each for each in new if len(each) >= _LEAST_STATES]
    return kept


def _recur(rows: Rows) -> bool:
    """Whether a few terms make up most of the tokens."""
    common = [places for places in places_in(rows).values() if len(places) >= LEAST_TAKES]
    return 0 < len(common) <= _MOST_TERMS and sum(map(len, common)) >= _LEAST_COMMON * sum(map(len, rows))


def _first_rows(recordings: list[np.ndarray]) -> Rows:
    """Whole recordings cut each other into ever smaller common stretches."""
    rows = [[Token(number, slice(0, len(frames)))] for number, frames in enumerate(recordings[:_SEEDS])]
    for _ in range(_CUTTING_ROUNDS):
        groups = (stretches_at(places[:_MOST_AVERAGED], rows, recordings) for places in places_in(rows).values())
        chains = _distilled([average(each).states * (1 + (1 / _AGREEMENT - 1) / len(each)) ** 0.5 for each in groups])
        new = itertools.count(len(chains))
        walks = (_strides(frames / _AGREEMENT**0.5, chains) for frames in recordings)
        finer = [[Token(x.arc if x.arc < len(chains) else next(new), x.span) for x in each] for each in walks]
        bind(finer, mutual=True)
        if _recur(rows) and not _recur(finer):  # two words shared a term, and their average fits neither
            break
        rows = finer
    return rows


class _Reader:
    """A chain for each term of some rows, or for each of several kinds of it. One more stands for what is new."""

    def __init__(self, rows: Rows, recordings: list[np.ndarray], kinds: int) -> None:
        self._rows, self._recordings = rows, recordings
        self._places: list[list[Place]] = []
        chains = []
        for every in places_in(rows).values():
            places = every[:: len(every) // _MOST_AVERAGED + 1]
            stretches = stretches_at(places, rows, recordings)
            for chain in kinds_of(stretches, kinds, 2 * LEAST_TAKES):
                if len(chain.shares) >= LEAST_TAKES:
                    chains.append(np.sum(list(chain.shares.values()), 0) / (len(chain.shares) + _OWN_SHARE))
                    self._places.append([places[take] for take in chain.shares])
        chains.append(np.zeros((_LEAST_STATES - 1, recordings[0].shape[1]), np.float32))
        self._states, self._arcs = np.concatenate(chains), loop([len(chain) for chain in chains])
        self._offsets = np.square(self._states).sum(1) / 2
        self._used = list(range(len(chains)))

    def _gains(self, number: int) -> np.ndarray:
        return np.asarray(self._recordings[number] @ self._states.T - self._offsets)

    def _read(self, gains: np.ndarray, without: int | None = None) -> list[Stride]:
        tolls = np.full(len(self._arcs), np.inf)
        tolls[[term for term in self._used if term != without]] = _READING_TOLL
        return walk(gains, self._arcs, tolls, 0)[1]

    def _worth(self, term: int) -> float:
        """How much worse its takes are read without it."""
        places = self._places[term]
        losses = []
        for number, at in places[:: len(places) // _ASKED + 1]:
            gains, span = self._gains(number), self._rows[number][at].span
            gains[:, self._arcs[-1, 2] :] = _UNLIKE_ANY
            loss = along(gains, self._arcs, self._read(gains)) - along(gains, self._arcs, self._read(gains, term))
            losses.append(worst_run(loss[max(span.start - 2, 0) : span.stop + 2] - _SLACK - _OWN_SHARE / len(places)))
        return float(np.median(losses))

    def weeded(self) -> Rows:
        """The rows, read again without the terms that add little."""
        for term in sorted(range(len(self._places)), key=lambda term: len(self._places[term])):
            if self._worth(term) < _LEAST_WORTH:
                self._used.remove(term)
        # A second reading prefers the usual neighbours, so that one word does not stand in for part of another.
        nodes = np.arange(len(self._used)) + 1
        gains = list(map(self._gains, range(len(self._recordings))))
        counts = steps_in([[self._used.index(x.arc) + 1 for x in self._read(each)] for each in gains], nodes[-1])
        counts = np.maximum(counts - _DISCOUNT, 0) + (counts.sum(0) + 1) / counts.sum()
        hops = -_HABIT * np.log(counts / counts.sum(1, keepdims=True))
        arcs = np.c_[nodes, nodes, self._arcs[self._used, 2:]]
        walks = (walk(each, arcs, np.zeros(len(arcs)), 0, hops=hops)[1] for each in gains)
        return [[Token(self._used[stride.arc], stride.span) for stride in each] for each in walks]


def rows_of(recordings: list[np.ndarray], heard: list[Heard]) -> Rows:
    """No rows, if the recordings have too little in common."""
    rows = _first_rows(recordings)
    for round in range(_ROUNDS):
        if not _recur(rows):
            return []
        said = ((term, number, span) for number, row in enumerate(rows) for term, span in row)
        recordings = sharpened(said, recordings, heard)
        if round:
            rows = _Reader(rows, recordings, _KINDS).weeded()
        rows = _Reader(trimmed(rows, recordings), recordings, 1).weeded()
        bind(rows, mutual=round < _ROUNDS // 2)
    return rows
