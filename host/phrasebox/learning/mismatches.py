"""Pairs whose source says one thing, and whose target another.

A side that follows no pattern proves nothing alone: it may be an idiom, or another wording.
"""

import itertools

from phrasebox.learning.family import SIDES, TARGET, UNKNOWN, Family, Slot
from phrasebox.learning.parsing import MOST_MISFIT, Parser
from phrasebox.parallel import spread

_Sentences = set[tuple[int, ...]]  # each is a family's number, and then its fillers
_Fillers = dict[Slot, tuple[int, ...]]


def _sentences(pair: int, families: list[Family], fillers: _Fillers, parser: Parser) -> list[_Sentences]:
    """For each side, the sentences of the patterns that it could be."""
    found: list[_Sentences] = [set() for _ in SIDES]
    for family in {family for side in SIDES for family in parser.likeliest(families, pair, [side])}:
        known = [list(fillers[family, slot]) for slot in family.slots]
        for chosen, side in itertools.product([parser.choose(family, pair, known, [each]) for each in SIDES], SIDES):
            reading = None if UNKNOWN in chosen else parser.read(family, pair, chosen, [side])
            if reading and reading.misfits.max() <= MOST_MISFIT:
                found[side].add((families.index(family), *chosen))
    return found


def mismatched(left: list[int], families: list[Family], fillers: _Fillers, parser: Parser) -> set[int]:
    """Of the pairs that no family has."""
    found = dict(zip(left, spread(lambda pair: _sentences(pair, families, fillers, parser), left), strict=True))
    odd = {pair: (source, target) for pair, (source, target) in found.items() if source.isdisjoint(target)}
    sources, targets = (set().union(*(sides[side] for sides in odd.values())) for side in SIDES)
    phrases = [parser.speech[TARGET][pair] for pair, sides in found.items() if not any(sides)]

    def is_mismatched(pair: int) -> bool:
        source, target = odd[pair]
        # Its sentence's other half is in another odd pair when two rows have changed places.
        if (source and target) or source & targets or target & sources:
            return True
        said = parser.speech[TARGET][pair]
        return bool(source) and any(parser.misfit(TARGET, said, phrase) <= MOST_MISFIT for phrase in phrases)

    return set(filter(is_mismatched, odd))
