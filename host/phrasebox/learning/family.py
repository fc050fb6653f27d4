"""A pattern while it is being learnt: the pairs that follow it, and where each is cut in each language."""

from dataclasses import dataclass, field

import numpy as np

SOURCE, TARGET = SIDES = 0, 1
UNKNOWN = -1  # a filler that has been heard in no other pair

Speech = list[list[np.ndarray]]  # for each side and pair, its frames as unit vectors


@dataclass
class Parse:
    """Fixed words and slots alternate, so a side has 2 x slots + 1 steps. Fixed words may be empty."""

    fillers: list[int]  # one for each slot
    cuts: list[np.ndarray]  # for each side, the frames at which the steps begin, and the end


@dataclass(eq=False)
class Family:
    orders: tuple[list[int], list[int]]  # the slots as each side says them
    parses: dict[int, Parse] = field(default_factory=dict)  # by pair

    @property
    def slots(self) -> range:
        return range(len(self.orders[SOURCE]))

    def step(self, side: int, slot: int) -> int:
        return 2 * self.orders[side].index(slot) + 1

    def span(self, side: int, pair: int, step: int) -> slice:
        cuts = self.parses[pair].cuts[side]
        return slice(int(cuts[step]), int(cuts[step + 1]))

    def lengths(self, side: int) -> np.ndarray:
        """The usual frames in each step."""
        return np.median(np.diff([parse.cuts[side] for parse in self.parses.values()]), 0)

    def has_words(self, side: int, step: int) -> bool:
        """Whether most pairs say something in this step."""
        return bool(self.lengths(side)[step] >= 3)

    def heard(self, slot: int) -> set[int]:
        return {parse.fillers[slot] for parse in self.parses.values()} - {UNKNOWN}


Slot = tuple[Family, int]


def classes(families: list[Family]) -> list[list[Slot]]:
    """Slots that share a filler share a class."""
    found: list[tuple[set[int], list[Slot]]] = []
    for family in families:
        for slot in family.slots:
            fillers = family.heard(slot)
            linked = [each for each in found if each[0] & fillers]
            found = [each for each in found if not each[0] & fillers]
            slots = [other for each in linked for other in each[1]]
            found.append((fillers.union(*(each[0] for each in linked)), [*slots, (family, slot)]))
    return [slots for _, slots in found]
