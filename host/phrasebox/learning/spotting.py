"""Where a freely worded source says each filler that its target has."""

from collections import Counter

import numpy as np

from phrasebox.learning.free import CLOSING, Aside, FreeFamily, Said, Word, takes_in, ways_of_saying, with_asides
from phrasebox.learning.recurrence import STEP, Profiles
from phrasebox.learning.routing import Route, precedences
from phrasebox.learning.walking import walk

_RECURS = 0.4  # of the most by which a filler's pairs stand out
_LEAST_FILLER = 6  # frames
_UNEXPLAINED = 0.6  # what a frame of no known word scores, where a usual frame scores 1
_ASIDE_TOLL = 1.0
_RARE = 0.02  # of the pairs
_SETTLED = 20  # how much more often one order is said than the other, for the other not to be tried

Chains = dict[Word | Aside | None, list[tuple[int, int]]]  # first and end states; None is whatever is not known


def _aligned(
    gains: np.ndarray, chains: Chains, family: FreeFamily, fillers: list[Word], before: Counter[tuple[int, int]]
) -> tuple[float, list[Said]]:
    """The fillers, each once and in any order. A node is the set of those still to be said."""
    if not fillers:
        return -np.inf, []
    nodes = {frozenset(fillers): 0, frozenset[Word](): 1}
    queue = list(nodes)
    ways: list[tuple[Word | Aside | None, int, int, float]] = []
    for node, left in enumerate(queue):  # which grows
        asides = {} if left else {CLOSING: None}
        for word in sorted(left):
            odds = [(before[other.column, word.column] + 1) / (before[word.column, other.column] + 1) for other in left]
            if max(odds) < _SETTLED:
                if nodes.setdefault(left - {word}, len(queue)) == len(queue):
                    queue.append(left - {word})
                ways.append((word, node, nodes[left - {word}], sum(np.log(each) for each in odds if each > 1)))
                asides[family.aside(word.column, opens=not node)] = None
        ways += [(None, node, node, 0), *((aside, node, node, _ASIDE_TOLL) for aside in asides)]
    arcs = [(way, states) for way in ways for states in chains.get(way[0], ())]
    table = np.array([(start, end, *states) for (_, start, end, _), states in arcs])
    score, strides = walk(gains, table, np.array([way[3] for way, _ in arcs]), 1)
    spots = [Said(said, stride.span) for stride in strides if isinstance(said := arcs[stride.arc][0][0], Word)]
    return score, spots and with_asides(family, spots, len(gains))


def first_spots(family: FreeFamily, profiles: Profiles, shortlist: list[int], sources: list[np.ndarray]) -> None:
    """A filler lies where the source recurs in just those pairs whose targets have it."""
    rows = {pair: row for row, pair in enumerate(shortlist)}
    pairs = [pair for pair in family.targets if pair in rows]
    words = sorted({word for pair in pairs for word in family.fillers(pair)})
    has = np.array([[word in each for word in words] for each in map(family.fillers, pairs)], np.float32)
    spread = has - has.mean(0)
    unmixing = np.linalg.solve(spread.T @ spread + 2 * np.eye(len(words)), spread.T).T
    contrasts = []
    for at, pair in enumerate(pairs):
        scores = profiles.of(rows[pair])[:, [rows[each] for each in pairs]]
        scores[:, at] = np.median(scores, 1)
        contrasts.append((scores @ unmixing).repeat(STEP, 0)[: len(sources[pair])])
    peaks = np.nanmedian(np.where(has, [each.max(0) for each in contrasts], np.nan), 0).clip(1e-3)
    chains: Chains = {word: [(n * _LEAST_FILLER, (n + 1) * _LEAST_FILLER)] for n, word in enumerate(words)}
    chains[None] = [(len(words) * _LEAST_FILLER, len(words) * _LEAST_FILLER + 1)]
    for _ in range(2):  # the second time, the usual order helps to place the short words
        before = precedences(family)
        for pair, each in zip(pairs, contrasts, strict=True):
            gains = np.pad((each / peaks - _RECURS).repeat(_LEAST_FILLER, 1), ((0, 0), (0, 1)))
            if spots := _aligned(gains, chains, family, family.fillers(pair), before)[1]:
                family.sources[pair] = spots


class Spotter:
    """The source's words as the family's present spans have them."""

    def __init__(self, family: FreeFamily, recordings: list[np.ndarray]) -> None:
        self._family, self._recordings = family, recordings
        self._before = precedences(family)
        self._chains: Chains = {}
        states: list[np.ndarray] = []
        fits = []
        for word, takes in takes_in(family.sources).items():
            stretches = [recordings[pair][span] for pair, span in takes]
            if isinstance(word, Aside) and len(takes) < _RARE * len(family.sources):
                continue
            for chain in ways_of_saying(word, stretches):
                self._chains.setdefault(word, []).append((len(states), len(states) + len(chain.states)))
                states.extend(chain.states)
                fits += [(stretches[n] * chain.states[path]).sum(1).mean() for n, path in chain.paths.items()]
        self._chains[None] = [(len(states), len(states) + 1)]
        self._states = np.array(states) / np.median(fits)

    def _gains(self, pair: int) -> np.ndarray:
        return np.pad(self._recordings[pair] @ self._states.T - _UNEXPLAINED, ((0, 0), (0, 1)))

    def spot(self, pair: int, fillers: list[Word]) -> tuple[float, list[Said]]:
        """How well the source says these fillers, and where; nowhere if it cannot."""
        if not all(word in self._chains for word in fillers):
            return -np.inf, []
        return _aligned(self._gains(pair), self._chains, self._family, fillers, self._before)

    def hear(self, pair: int, routes: list[Route]) -> list[Word]:
        """The fillers that the source seems to say, if its target is not known."""
        nodes = {node: number for number, node in enumerate(dict.fromkeys([(), None, *(way.start for way in routes)]))}
        ways = [
            (word, (nodes[way.start], nodes[way.end], *states))
            for word, chains in self._chains.items()
            for way in routes
            if way.says == (word.column if isinstance(word, Word) else word)
            for states in chains
        ]
        if not ways:
            return []
        _, strides = walk(self._gains(pair), np.array([arc for _, arc in ways]), np.zeros(len(ways)), nodes[None])
        return sorted(word for stride in strides if isinstance(word := ways[stride.arc][0], Word))
