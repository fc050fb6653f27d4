"""Sentences that the board listens for and refuses, because a person marked them wrong."""

import math
from collections.abc import Iterable, Sequence, Sized
from typing import NamedTuple, Self

from phrasebox.learning.rules import Pattern
from phrasebox.packing.container import words
from phrasebox.packing.listening import place_values


class Bar(NamedTuple):
    """Each sentence of a pattern that has all of these fillers."""

    pattern: int
    fillers: tuple[tuple[int, int], ...]  # a slot, and its filler

    @classmethod
    def of(cls, pattern: int, fillers: dict[int, int], slots: Sequence[Sized]) -> Self:
        """A slot with one filler needs no test."""
        return cls(pattern, tuple(sorted(each for each in fillers.items() if len(slots[each[0]]) > 1)))


def count_unbarred(choices: list[list[int]], bars: list[dict[int, int]], slot: int = 0) -> int:
    """Of the sentences with one of `choices` in each slot from this one on. There may be too many to list."""
    if not bars:
        return math.prod(map(len, choices[slot:]))
    if any(max(bar, default=-1) < slot for bar in bars):
        return 0

    def with_filler(filler: int | None) -> int:
        return count_unbarred(choices, [bar for bar in bars if bar.get(slot, filler) == filler], slot + 1)

    named = {bar.get(slot) for bar in bars}.intersection(choices[slot])
    return sum(map(with_filler, named)) + (len(choices[slot]) - len(named)) * with_filler(None)


def bar_section(bars: Iterable[Bar], patterns: list[Pattern]) -> bytes:
    records = []
    for number, fillers in sorted(bars):
        pattern = patterns[number]
        values = place_values(pattern)
        tests = [(values[slot], len(pattern.slots[slot].fillers), filler) for slot, filler in fillers] or [(1, 1, 0)]
        records += [(number, *test, left) for left, test in reversed(list(enumerate(tests)))]
    return words(records)
