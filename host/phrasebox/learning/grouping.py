"""Which takes in a class's slots are one filler: those that sound the same in both languages, all the way through."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from phrasebox.learning.alignment import warp, worst_run
from phrasebox.learning.chains import Chain, average
from phrasebox.learning.family import SIDES, UNKNOWN, Family, Slot
from phrasebox.learning.parsing import Parser

_ALIKE = 0.85
_MOST_DIFFERENCE = 2.0  # between two groups of many takes of one filler
_CHANCE_DIFFERENCE = 0.5  # more, for a group of one
_SHORT = 6  # states; fewer have less room to differ
_CANDIDATES = 3

Take = tuple[Family, int, int]  # and its slot and pair


@dataclass(eq=False)
class Group:
    takes: list[Take]
    chains: list[Chain]  # for each side


def group_of(takes: list[Take], parser: Parser) -> Group:
    def said(side: int) -> list[np.ndarray]:
        return [parser.speech[side][pair][f.span(side, pair, f.step(side, slot))] for f, slot, pair in takes]

    return Group(takes, [average(said(side)) for side in SIDES])


def differences(one: Group, other: Group, parser: Parser) -> list[float]:
    """For each side, the worst stretch of difference, where 1 in all is the most that one filler has."""
    most = _MOST_DIFFERENCE + _CHANCE_DIFFERENCE * (1 / len(one.takes) + 1 / len(other.takes))
    found = []
    for models, *chains in zip(parser.models, one.chains, other.chains, strict=True):
        ours, theirs = (models.scaled(chain.states, len(chain.shares)) for chain in chains)
        shortfall = _ALIKE - warp(ours @ theirs.T) * models.agreement
        shortfall[[0, -1]] *= 0.3  # the ends take on the colour of their neighbours
        found.append(worst_run(shortfall) / most / min(len(shortfall) / _SHORT, 1))
    return found


def _split(group: Group, parser: Parser) -> list[Group]:
    if len(group.takes) < 2:
        return [group]
    # A take too short for a chain has no share in it, and so stands out.
    rows = np.array(
        [
            np.concatenate([chain.shares.get(number, 0 * chain.states).ravel() for chain in group.chains])
            for number in range(len(group.takes))
        ]
    )
    rows -= rows.mean(0)
    tried = []
    for direction in np.linalg.eigh(rows @ rows.T)[1].T[::-1][: min(_CANDIDATES, len(rows) - 1)]:
        order = np.argsort(direction, kind="stable")
        sizes = np.arange(1, len(order))
        cut = 1 + int(np.argmax(np.cumsum(direction[order])[:-1] ** 2 / (sizes * (len(order) - sizes))))
        halves = [group_of([group.takes[number] for number in half], parser) for half in (order[:cut], order[cut:])]
        tried.append((sum(differences(*halves, parser)), halves))
    difference, halves = max(tried, key=lambda each: each[0])
    return [part for half in halves for part in _split(half, parser)] if difference > 1 else [group]


def _merged(groups: list[Group], parser: Parser) -> list[Group]:
    apart = {(a, b): sum(differences(a, b, parser)) for a, b in itertools.combinations(groups, 2)}
    while apart and apart[closest := min(apart, key=apart.__getitem__)] < 0.9:
        joined = group_of(closest[0].takes + closest[1].takes, parser)
        groups = [group for group in groups if group not in closest]
        apart = {two: value for two, value in apart.items() if two[0] not in closest and two[1] not in closest}
        apart |= {(joined, group): sum(differences(joined, group, parser)) for group in groups}
        groups.append(joined)
    return groups


def groups_in(slots: list[Slot], parser: Parser) -> list[Group]:
    takes = defaultdict(list)
    for family, slot in slots:
        for pair, parse in family.parses.items():
            filler = parse.fillers[slot]
            takes[(family, slot, pair) if filler == UNKNOWN else filler].append((family, slot, pair))
    return [group_of(each, parser) for each in takes.values()]


def regroup(slots: list[Slot], parser: Parser, numbers: Iterator[int]) -> None:
    """Split the fillers that are two, join those that are one, and number them afresh."""
    for group in _merged([part for group in groups_in(slots, parser) for part in _split(group, parser)], parser):
        filler = next(numbers)
        for family, slot, pair in group.takes:
            family.parses[pair].fillers[slot] = filler
