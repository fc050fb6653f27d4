"""Pairs whose source says one thing, and whose target another.

A side that follows no pattern proves nothing alone: it may be an idiom, or another wording.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phrasebox.learning.family import SIDES, SOURCE, TARGET, UNKNOWN, Family, Slot
from phrasebox.learning.parsing import MOST_MISFIT, Parser
from phrasebox.parallel import spread


class _Following(NamedTuple):
    """The sentences of the patterns that each side of a pair says: a family's number, and fillers."""

    sentences: list[set[tuple[int, ...]]]

    def agrees(self) -> bool:
        return bool(self.sentences[SOURCE] & self.sentences[TARGET])


def _following(pair: int, families: list[Family], fillers: dict[Slot, tuple[int, ...]], parser: Parser) -> _Following:
    def candidates() -> Iterator[tuple[Family, list[int]]]:
        for side in SIDES:
            for family in parser.likeliest(families, pair, [side]):
                yield family, parser.choose(family, pair, [list(fillers[family, n]) for n in family.slots], [side])

    following = _Following([set(), set()])
    for family, chosen in candidates():
        for side in SIDES if UNKNOWN not in chosen else ():
            reading = parser.read(family, pair, chosen, [side])
            if reading and reading.misfits.max() <= MOST_MISFIT:
                following.sentences[side].add((families.index(family), *chosen))
    return following


def mismatched(
    left: list[int], families: list[Family], fillers: dict[Slot, tuple[int, ...]], parser: Parser
) -> set[int]:
    """Of the pairs that no family has."""
    found = dict(zip(left, spread(lambda pair: _following(pair, families, fillers, parser), left), strict=True))
    odd = {pair: each.sentences for pair, each in found.items() if any(each.sentences) and not each.agrees()}
    phrases = [pair for pair, each in found.items() if not any(each.sentences)]
    said = [set().union(*(sentences[side] for sentences in odd.values())) for side in SIDES]

    def is_a_phrase(target: np.ndarray) -> bool:
        return any(parser.misfit(TARGET, target, parser.speech[TARGET][pair]) <= MOST_MISFIT for pair in phrases)

    def is_mismatched(pair: int) -> bool:
        source, target = odd[pair]
        # Its sentence's other half turns up in another odd pair, as when two rows change places.
        strayed = source & said[TARGET] or target & said[SOURCE]
        return bool((source and target) or strayed or (source and is_a_phrase(parser.speech[TARGET][pair])))

    return set(filter(is_mismatched, odd))
