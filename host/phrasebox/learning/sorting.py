"""Which takes in a column of a free family are one filler: the target proposes, and the source decides."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phrasebox.learning.alignment import align, warp
from phrasebox.learning.chains import average
from phrasebox.learning.family import SIDES, SOURCE, TARGET, Speech
from phrasebox.learning.free import Aside, FreeFamily, Said, Word
from phrasebox.learning.halves import LEAST_HALF, apart, halves, settled, shares_of, widest_gap
from phrasebox.learning.tokens import EDGE, foretold

_MARGIN = 2  # frames, since a neighbour may have been given a word's first or last sound
_OUTSIDE = 0.6  # what a frame beside a word scores, where one of its own scores 1
_APART, _PLAINLY_APART, _TARGET_APART, _BOTH_APART = 1.2, 2.8, 3.5, 5.8  # standard deviations
_DESPITE_NEIGHBOURS = 7.5  # of both sides together
_LEAST_GAP = 0.25  # as much as a sound; a steady voice shows far smaller habits
_FORETOLD = 0.4
_ALIKE, _CONFUSABLE = 0.68, 0.8


class _Take(NamedTuple):
    pair: int
    frames: list[np.ndarray]  # for each side, with a margin
    core: slice  # of the source, without it
    neighbours: list[list[int]]  # before and after it, on each side


def _recut(takes: list[_Take]) -> list[np.ndarray]:
    """The sources, cut alike. Two groups that were spotted apart would otherwise differ by their cuts alone."""
    stretches = [take.frames[SOURCE][take.core] for take in takes]
    chain = average(stretches)
    outside = _OUTSIDE * np.mean([(stretches[n] * chain.states[path]).sum(1).mean() for n, path in chain.paths.items()])
    for number, take in enumerate(takes):
        likeness = take.frames[SOURCE] @ chain.states.T
        if len(likeness) >= len(chain.states):
            path = align(np.pad(likeness - outside, 1))[1:-1]
            inside = (path > 0) & (path <= len(chain.states))
            stretches[number] = take.frames[SOURCE][inside] if inside.any() else stretches[number]
    return stretches


def _shares(takes: list[_Take], side: int) -> np.ndarray:
    """Takes x states x directions: how each departs from their average, other than as its neighbours make it."""
    shares = shares_of(_recut(takes) if side == SOURCE else [take.frames[side] for take in takes])
    nearness = np.clip(2 - 3 * np.linspace(0, 1, shares.shape[1]), 0, 1)[:, None]
    sides = np.array([take.neighbours[side] for take in takes]).T
    for neighbours, weights in zip(sides, (nearness, nearness[::-1]), strict=True):
        same = (neighbours[:, None] == neighbours) & ~np.eye(len(takes), dtype=bool)
        shares -= weights * np.tensordot(same / (same.sum(1, keepdims=True) + 2), shares, 1)
    return shares


def _foretold(takes: list[_Take], first: np.ndarray) -> bool:
    """By a neighbour in the target. One in the source alone cannot make the targets differ."""
    sides = np.transpose([take.neighbours[TARGET] for take in takes])
    return max(foretold(first, each.tolist()) for each in sides) > _FORETOLD


def _despite_neighbours(target: float, source: float) -> bool:
    """Neighbours colour both languages, so what they foretell must be much plainer."""
    return source > max(_PLAINLY_APART, _DESPITE_NEIGHBOURS - target)


def _distinct(ones: list[_Take], others: list[_Take], *, trusting: bool) -> bool:
    """Whether the target tells them apart, if it is trusted, and the source too."""
    takes = ones + others
    first = np.arange(len(takes)) < len(ones)
    shares = _shares(takes, TARGET)
    target = apart(shares, first)
    if target < _TARGET_APART / 2 or widest_gap(shares, first) <= _LEAST_GAP:
        return False
    source = apart(_shares(takes, SOURCE), first)
    if _foretold(takes, first):
        return _despite_neighbours(target, source)
    if target < _TARGET_APART:
        return source > _PLAINLY_APART
    return trusting or source > max(_APART, _BOTH_APART - target)


def _split(takes: list[_Take]) -> list[list[_Take]]:
    """Wherever the target falls plainly into two kinds that its neighbours do not foretell."""
    if len(takes) < 2 * LEAST_HALF:
        return [takes]
    source, target = (_shares(takes, side) for side in SIDES)
    heard = (
        (apart(target, x), apart(source, x), x) for x in halves(target, source) if widest_gap(target, x) > _LEAST_GAP
    )
    plain = [(a + b, x) for a, b, x in heard if _despite_neighbours(a, b) or not _foretold(takes, x)]
    both, first = max(plain, key=lambda offer: offer[0], default=(0, np.zeros(0, bool)))
    if both < _TARGET_APART + _APART / 3:
        return [takes]
    return [kind for half in (first, ~first) for kind in _split(list(itertools.compress(takes, half)))]


def _alike(groups: list[list[_Take]], least: float) -> list[tuple[int, int]]:
    """Each two whose targets are at least so alike, the most alike first."""
    chains = {n: average([take.frames[TARGET] for take in takes]).states for n, takes in enumerate(groups)}
    likeness = {(a, b): np.median(warp(chains[a] @ chains[b].T)) for a, b in itertools.combinations(chains, 2)}
    return sorted((two for two in likeness if likeness[two] > least), key=likeness.__getitem__, reverse=True)


def _traded(groups: list[list[_Take]]) -> list[list[_Take]]:
    """Between two that are nearly alike, each take goes where both languages together place it."""
    for one, other in _alike(groups, _CONFUSABLE):
        takes = groups[one] + groups[other]
        first = np.arange(len(takes)) < len(groups[one])
        if (halved := settled(first, [_shares(takes, side) for side in SIDES])) is not None:
            groups[one], groups[other] = (list(itertools.compress(takes, half)) for half in (halved, ~halved))
    return groups


def _merged(groups: list[list[_Take]], *, trusting: bool) -> list[list[_Take]]:
    homes = list(range(len(groups)))
    kept = dict(enumerate(groups))
    for two in _alike(groups, _ALIKE):
        one, other = (homes[each] for each in two)
        if one != other and not _distinct(kept[one], kept[other], trusting=trusting):
            kept[one] += kept.pop(other)
            homes = [one if home == other else home for home in homes]
    return list(kept.values())


def _takes(family: FreeFamily, speech: Speech) -> dict[int, dict[int, list[_Take]]]:
    """By column and term."""
    takes: dict[int, dict[int, list[_Take]]] = defaultdict(lambda: defaultdict(list))
    numbers: dict[Word | Aside, int] = defaultdict(itertools.count().__next__)
    for pair in family.sources:
        for word in family.fillers(pair):
            frames, cores, neighbours = [], [], []
            for side, row in zip(SIDES, (family.sources[pair], family.targets[pair]), strict=True):
                # An aside is no neighbour: it may be the rest of a longer filler that shares this term.
                spots = [said for said in row if isinstance(said.word, Word)]
                words = [EDGE, *(numbers[said.word] for said in spots), EDGE]
                at = words.index(numbers[word])
                span = spots[at - 1].span
                first = max(span.start - _MARGIN, 0)
                frames.append(speech[side][pair][first : span.stop + _MARGIN])
                cores.append(slice(span.start - first, span.stop - first))
                neighbours.append(words[at - 1 : at + 2 : 2])
            takes[word.column][word.term].append(_Take(pair, frames, cores[SOURCE], neighbours))
    return takes


def sort_fillers(family: FreeFamily, speech: Speech, numbers: Iterator[int]) -> None:
    """Splits the terms that are two fillers and joins those that are one. Pairs without a source are dropped."""
    words: dict[tuple[int, int], Word] = {}
    for column, terms in _takes(family, speech).items():
        # The source is asked only when the groups are as large as the target can make them.
        kinds = _merged([kind for each in terms.values() for kind in _split(each)], trusting=True)
        for takes, term in zip(_merged(_traded(kinds), trusting=False), numbers, strict=False):
            words |= {(take.pair, column): Word(column, term) for take in takes}
    family.targets = {pair: family.targets[pair] for pair in family.sources}
    for pair, row in itertools.chain(family.sources.items(), family.targets.items()):
        row[:] = [
            Said(words.get((pair, word.column), word) if isinstance(word, Word) else word, span) for word, span in row
        ]
