"""Which fillers each slot takes: its own, and those of its class unless the translation depends on the pattern."""

import itertools
import math
from collections import defaultdict

from phrasebox.learning.family import LEAST_PAIRS, SOURCE, TARGET, Family, Slot, classes
from phrasebox.learning.grouping import Group, differences, groups_in
from phrasebox.learning.parsing import Parser
from phrasebox.learning.rules import SENTENCE_LIMIT

_SAME_WORD = 0.2


def _homonyms(groups: list[Group], parser: Parser) -> list[tuple[Group, Group]]:
    """Different fillers that sound the same in the source."""
    return [two for two in itertools.combinations(groups, 2) if differences(*two, parser)[SOURCE] < _SAME_WORD]


def _homes(group: Group) -> set[Slot]:
    return {(family, slot) for family, slot, _ in group.takes}


def drop_contradictions(families: list[Family], parser: Parser) -> None:
    """One pair that translates a filler otherwise than several do must not spread to others.

    In another slot than theirs it may show the form that this slot needs, unless that is another filler's translation.
    """
    for slots in classes(families):
        groups = groups_in(slots, parser)
        for two in _homonyms(groups, parser):
            odd, usual = sorted(two, key=lambda group: len(group.takes))
            crossed = (differences(odd, x, parser)[TARGET] < _SAME_WORD for x in groups if x not in two)
            if len(odd.takes) == 1 < len(usual.takes) and (_homes(odd) <= _homes(usual) or any(crossed)):
                family, _, pair = odd.takes[0]
                family.parses.pop(pair, None)
    families[:] = [family for family in families if len(family.parses) >= LEAST_PAIRS]


def slot_fillers(families: list[Family], parser: Parser) -> dict[Slot, tuple[int, ...]]:
    fillers = {}
    for slots in classes(families):
        agree: dict[Slot, set[Slot]] = defaultdict(set)
        differ: dict[Slot, set[Slot]] = defaultdict(set)
        for one, other in _homonyms(groups_in(slots, parser), parser):
            if _homes(one).isdisjoint(_homes(other)):
                for ours, theirs in itertools.permutations((_homes(one), _homes(other))):
                    for slot in ours:
                        agree[slot] |= ours
                        differ[slot] |= theirs
        varies = bool(differ)
        for slot in slots:
            lenders = agree[slot] - differ[slot] | {slot} if varies else slots
            fillers[slot] = tuple(sorted(set().union(*(family.heard(number) for family, number in lenders))))
    return fillers


def useful(families: list[Family], parser: Parser) -> list[Family]:
    """The patterns that say a sentence that nobody recorded, or lend to one. Other pairs are safer whole."""
    fillers = slot_fillers(families, parser)
    sentences = {family: math.prod(len(fillers[family, slot]) for slot in family.slots) for family in families}
    families = [family for family in families if sentences[family] < SENTENCE_LIMIT]
    lent = {
        filler
        for family in families
        if sentences[family] > len({tuple(parse.fillers) for parse in family.parses.values()})
        for slot in family.slots
        for filler in fillers[family, slot]
    }
    return [family for family in families if any(family.heard(slot) & lent for slot in family.slots)]
