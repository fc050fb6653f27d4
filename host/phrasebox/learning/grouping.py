"""Which takes in a class's slots are one filler: those that sound the same in both languages, all the way through."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from phrasebox.learning.alignment import warp, worst_run
from phrasebox.learning.chains import Chain, average
from phrasebox.learning.family import SIDES, UNKNOWN, Family, Slot, classes, joined
from phrasebox.learning.kinship import halvings, kinship
from phrasebox.learning.parsing import Parser

_ALIKE = 0.85
_MOST_DIFFERENCE = 2.0  # between two groups of many takes of one filler
_CHANCE_DIFFERENCE = 0.5  # more, for a group of one
_SHORT = 6  # states; fewer have less room to differ
_SAME = 0.9  # a little below what splits a group, so that none goes back and forth
_LEAST_TO_TEST = 10  # takes
_MANY = 20
_SIGNIFICANT = 3.5
_DISTINCT = 3
_BY_NEIGHBOURS = 0.3  # of a split that the neighbouring words predict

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
    if min(len(one.takes), len(other.takes)) >= _MANY:
        most *= 2  # the test of significance tells them apart more finely
    found = []
    for models, *chains in zip(parser.models, one.chains, other.chains, strict=True):
        ours, theirs = (models.scaled(chain.states, len(chain.shares)) for chain in chains)
        shortfall = _ALIKE - warp(ours @ theirs.T) * models.agreement
        shortfall[[0, -1]] *= 0.3  # the ends take on the colour of their neighbours
        found.append(worst_run(shortfall) / most / min(len(shortfall) / _SHORT, 1))
    return found


def _kinship(group: Group, side: int) -> np.ndarray:
    return kinship(group.chains[side], len(group.takes))


def _same_neighbours(group: Group, side: int) -> list[np.ndarray]:
    """For each two takes, whether the same thing comes before them, and after them."""
    ones, others = np.triu_indices(len(group.takes), 1)
    neighbours = [family.neighbours(side, pair, slot) for family, slot, pair in group.takes]
    numbered = (np.array([ends.index(each) for each in ends]) for ends in zip(*neighbours, strict=True))
    return [numbers[ones] == numbers[others] for numbers in numbered]


def _significance(group: Group, side: int, first_half: np.ndarray) -> float:
    """How many standard errors more alike takes are within each half than across, unless neighbours explain it."""
    ones, others = np.triu_indices(len(group.takes), 1)
    signs = (first_half - first_half.mean()) / first_half.std()
    together = signs[ones] * signs[others]
    neighbours = [_same_neighbours(group, each) for each in SIDES]
    if any(together[same].sum() > _BY_NEIGHBOURS * (same.sum() + 10) for ends in neighbours for same in ends):
        return 0
    strata = 2 * neighbours[side][0] + neighbours[side][1]

    def within_strata(values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(strata, values) / np.maximum(np.bincount(strata), 1))[strata]

    terms = within_strata(_kinship(group, side)[ones, others]) * within_strata(together)
    return float(terms.sum() / (np.linalg.norm(terms) + 1e-9))


def _split(group: Group, parser: Parser) -> list[Group]:
    """A group is two if its halves differ plainly, or if one language's halves also differ in the other."""

    def halves(first: np.ndarray) -> tuple[Group, Group]:
        one, other = (group_of(list(itertools.compress(group.takes, half)), parser) for half in (first, ~first))
        return one, other

    kinships = [_kinship(group, side) for side in SIDES]
    tried = [
        (_significance(group, 1 - side, first) / _SIGNIFICANT, first)
        for side in (SIDES if len(group.takes) >= _LEAST_TO_TEST else ())
        for first in halvings(kinships[side])
    ]
    if max((evidence for evidence, _ in tried), default=0) <= 1:
        plain = halvings(np.sum(kinships, 0))
        tried = [(sum(differences(*halves(first), parser)), first) for first in plain]
    evidence, first = max(tried, key=lambda each: each[0], default=(0, np.zeros(0)))
    return [part for half in halves(first) for part in _split(half, parser)] if evidence > 1 else [group]


def _merged(groups: list[Group], parser: Parser) -> list[Group]:
    apart = {(a, b): sum(differences(a, b, parser)) for a, b in itertools.combinations(groups, 2)}
    while apart and apart[closest := min(apart, key=apart.__getitem__)] < _SAME:
        del apart[closest]
        both = group_of(closest[0].takes + closest[1].takes, parser)
        first = np.arange(len(both.takes)) < len(closest[0].takes)
        if len(first) >= _LEAST_TO_TEST and min(_significance(both, side, first) for side in SIDES) > _DISTINCT:
            continue
        groups = [group for group in groups if group not in closest]
        apart = {two: value for two, value in apart.items() if two[0] not in closest and two[1] not in closest}
        apart |= {(both, group): sum(differences(both, group, parser)) for group in groups}
        groups.append(both)
    return groups


def groups_in(slots: list[Slot], parser: Parser) -> list[Group]:
    takes = defaultdict(list)
    for family, slot in slots:
        for pair, parse in family.parses.items():
            filler = parse.fillers[slot]
            takes[(family, slot, pair) if filler == UNKNOWN else filler].append((family, slot, pair))
    return [group_of(each, parser) for each in takes.values()]


def regroup(slots: list[Slot], parser: Parser, numbers: Iterator[int], *, splitting: bool = True) -> None:
    """Split the fillers that are two, join those that are one, and number them afresh."""
    parts = [part for whole in groups_in(slots, parser) for part in (_split(whole, parser) if splitting else [whole])]
    for group in _merged(parts, parser):
        filler = next(numbers)
        for family, slot, pair in group.takes:
            family.parses[pair].fillers[slot] = filler


def joined_classes(families: list[Family], parser: Parser) -> list[list[Slot]]:
    """The classes, with those joined that prove to have two fillers in common."""
    apart = classes(families)
    groups = [groups_in(slots, parser) for slots in apart]
    linked = np.eye(len(apart), dtype=bool)
    for one, other in itertools.combinations(range(len(apart)), 2):
        twins = (any(sum(differences(a, b, parser)) < _SAME for b in groups[other]) for a in groups[one])
        linked[one, other] = sum(twins) >= 2
    return joined(apart, linked)
