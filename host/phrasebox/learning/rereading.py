"""Targets as rows of a free family's columns."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from phrasebox.learning.alignment import worst_run
from phrasebox.learning.chains import average
from phrasebox.learning.columns import columns_of
from phrasebox.learning.free import Aside, FreeFamily, Said, Word, fillers_in, takes_in
from phrasebox.learning.routing import happens
from phrasebox.learning.tokens import LEAST_TAKES, Rows
from phrasebox.learning.walking import along, loop, steps_in, walk

_RARE, _USUAL = 0.07, 0.9  # of the rows
_SHARED = 0.5  # of the smaller of two columns
_HABIT = 0.4
_POOR, _MOST_MISFIT = 0.55, 2.0  # where a usual frame scores 1


def families_of(rows: Rows, pairs: list[int]) -> Iterator[FreeFamily]:
    """These pairs' targets in columns: first with none optional, if most rows are equally long."""
    length, count = Counter(map(len, rows)).most_common(1)[0]
    if count > len(rows) / 2:
        yield _family(rows, pairs, [list(range(length)) if len(row) == length else None for row in rows])
    columns = columns_of([[token.term for token in row] for row in rows])
    uses = Counter(itertools.chain(*filter(None, columns)))
    rare = {column for column in uses if uses[column] < _RARE * len(rows)}  # and more likely miscut
    yield _family(rows, pairs, [each if each and rare.isdisjoint(each) else None for each in columns])


def _family(rows: Rows, pairs: list[int], columns: list[list[int] | None]) -> FreeFamily:
    targets = {
        pair: [Said(Word(column, term), span) for column, (term, span) in zip(each, row, strict=True)]
        for pair, row, each in zip(pairs, rows, columns, strict=True)
        if each
    }
    held: dict[int, Counter[int]] = defaultdict(Counter)
    for word in itertools.chain(*map(fillers_in, targets.values())):
        held[word.column][word.term] += 1
    twins = {
        one
        for one, other in itertools.permutations(held, 2)
        if (held[one] & held[other]).total() > _SHARED * min(held[one].total(), held[other].total())
    }
    fixed = {column for column, terms in held.items() if max(terms.values()) >= _USUAL * len(targets)}
    return FreeFamily(targets, fixed, twins)


def _hops(family: FreeFamily) -> np.ndarray:
    paths = [[word.column + 1 for word in fillers_in(row)] for row in family.targets.values()]
    counts = steps_in(paths, max(map(max, paths)))
    uses = counts.sum(1, keepdims=True)
    seen = np.vectorize(happens)(counts, np.minimum(uses, uses.T))
    return np.where(seen, _HABIT * np.log((uses + 1) / (counts + 1)), np.inf)


def target_chains(family: FreeFamily, recordings: list[np.ndarray]) -> dict[Word | Aside, np.ndarray]:
    return {
        word: average([recordings[pair][span] for pair, span in takes]).states
        for word, takes in takes_in(family.targets).items()
        if len(takes) >= LEAST_TAKES
    }


def reread(family: FreeFamily, recordings: list[np.ndarray]) -> None:
    """Gives the family each target that its columns explain from end to end, and no other."""
    chains = list(target_chains(family, recordings).items())
    arcs, hops = loop([len(states) for _, states in chains]), _hops(family)
    arcs[:, :2] = [[word.column + 1] for word, _ in chains]
    every = np.concatenate([states for _, states in chains])
    rows, fits = {}, {}
    for pair, frames in enumerate(recordings):
        gains = frames @ every.T
        if strides := walk(gains, arcs, np.zeros(len(arcs)), 0, hops=hops)[1]:
            rows[pair] = [Said(chains[stride.arc][0], stride.span) for stride in strides]
            fits[pair] = along(gains, arcs, strides)
    usual = np.median([fits[pair].mean() for pair in family.targets if pair in fits] or [1])
    family.targets = {pair: row for pair, row in rows.items() if worst_run(_POOR - fits[pair] / usual) < _MOST_MISFIT}
