"""The rules that are heard in an utterance, and the paper's three ways of combining them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from phrasebox.learning.family import SOURCE
from phrasebox.pairwise.parts import NOWHERE, Partners
from phrasebox.pairwise.rule import FIXED, Rule
from phrasebox.pairwise.rulebook import Rulebook

LEAST_AGREEMENT = 0.95
_MOST_OVERLAP = 0.5  # of a rule with those chosen before it, as in the last row of the paper's Table 4


class Priority(Enum):
    LONGEST = "longest match"
    FREQUENT = "frequency"
    BOTH = "both"


@dataclass(frozen=True)
class Match:
    rule: Rule
    steps: frozenset[int]  # of the utterance, that the rule's fixed parts explain
    frequency: int


def agreement(layout: str, partners: Partners) -> float:
    """The share of a rule's fixed steps that are in a common part with an utterance."""
    heard = [partner != NOWHERE for mark, partner in zip(layout, partners, strict=True) if mark == FIXED]
    return sum(heard) / len(heard)


def matches(rulebook: Rulebook, pair: int) -> list[Match]:
    """The candidates for translating the source of a pair, which need not have been learnt."""
    found = []
    for rule in rulebook:
        layout = rule.layouts[SOURCE]
        if agreement(layout, rulebook.comparisons.partners(SOURCE, rule.pair, pair)) >= LEAST_AGREEMENT:
            partners = rulebook.comparisons.partners(SOURCE, pair, rule.pair)
            steps = frozenset(step for step, at in enumerate(partners) if at != NOWHERE and layout[at] == FIXED)
            found.append(Match(rule, steps, rulebook.frequency(rule)))
    return found


def combine(candidates: list[Match], priority: Priority) -> list[Match]:
    """Takes the best candidate that overlaps little with those taken, until none is left. BOTH takes turns."""
    longest = sorted(candidates, key=lambda match: -len(match.steps))
    frequent = sorted(candidates, key=lambda match: -match.frequency)
    orders = {Priority.LONGEST: [longest], Priority.FREQUENT: [frequent], Priority.BOTH: [longest, frequent]}
    turns: Iterator[list[Match]] = itertools.cycle(orders[priority])
    chosen: list[Match] = []
    covered: set[int] = set()

    def fits(match: Match) -> bool:
        return bool(match.steps) and len(match.steps & covered) <= _MOST_OVERLAP * len(match.steps)

    while match := next(filter(fits, next(turns)), None):
        chosen.append(match)
        covered |= match.steps
    return chosen


def coverage(chosen: list[Match], steps: int) -> float:
    """The share of an utterance of so many steps that these rules explain."""
    return len({step for match in chosen for step in match.steps}) / steps
