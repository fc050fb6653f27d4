"""A pattern while it is being learnt: the pairs that follow it, and where each is cut in each language."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse.csgraph import connected_components

SOURCE, TARGET = SIDES = 0, 1
UNKNOWN = -1  # a filler that has been heard in no other pair

LEAST_PAIRS = 3  # in a family
LEAST_WORD_FRAMES = 3  # fewer are only the blur between two neighbours
_LEAST_FIXED = 6  # frames
_LEAST_SHARED = 0.2  # of one slot's takes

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

    def neighbours(self, side: int, pair: int, slot: int) -> tuple[object, object]:
        """What comes before and after a slot: a filler, or this family's fixed words or ends."""
        cuts, step = self.parses[pair].cuts[side], self.step(side, slot)

        def beyond(words: int, other_slot: int) -> object:
            touches = cuts[words] == cuts[words + 1] and 0 <= other_slot < len(self.slots)
            return self.parses[pair].fillers[self.orders[side][other_slot]] if touches else (self, words)

        return beyond(step - 1, step // 2 - 1), beyond(step + 1, step // 2 + 1)

    def lengths(self, side: int) -> np.ndarray:
        """The usual frames in each step."""
        return np.median(np.diff([parse.cuts[side] for parse in self.parses.values()]), 0)

    def has_words(self, side: int, step: int) -> bool:
        """Whether most pairs say something in this step."""
        return bool(self.lengths(side)[step] >= LEAST_WORD_FRAMES)

    def is_sound(self) -> bool:
        """It has fixed words on both sides, and its slots vary freely. If not, it is several patterns in one."""
        if min(self.lengths(side)[::2].sum() for side in SIDES) < _LEAST_FIXED:
            return False
        fillers = np.array([parse.fillers for parse in self.parses.values()])
        same = (fillers[:, None] == fillers) & (fillers != UNKNOWN)
        for two in itertools.combinations(self.slots, 2):
            _, islands = connected_components(same[..., two].any(-1), directed=False)
            # A slot with two fillers has had every chance to show each beside the same word.
            twofold = min(len(set(fillers[:, slot]) - {UNKNOWN}) for slot in two) == 2
            if np.count_nonzero(np.bincount(islands) >= max(2 if twofold else 3, len(fillers) / 10)) > 1:
                return False
        return True

    def heard(self, slot: int) -> set[int]:
        return {parse.fillers[slot] for parse in self.parses.values()} - {UNKNOWN}


Slot = tuple[Family, int]


def joined(apart: list[list[Slot]], linked: np.ndarray) -> list[list[Slot]]:
    """The lists of slots, with all that are linked, directly or through others, made one."""
    count, labels = connected_components(linked, directed=False)
    return [[slot for slots in itertools.compress(apart, labels == each) for slot in slots] for each in range(count)]


def classes(families: list[Family]) -> list[list[Slot]]:
    """Slots share a class when they share fillers, and more than a stray few."""
    slots = [(family, slot) for family in families for slot in family.slots]
    takes = [Counter(parse.fillers[slot] for parse in family.parses.values()) for family, slot in slots]
    fillers = sorted(set().union(*takes) - {UNKNOWN})
    counts = np.array([[each[filler] for filler in fillers] for each in takes], float).reshape(len(slots), len(fillers))
    shares = counts @ (counts > 0).T / np.array([each.total() for each in takes])[:, None]
    return joined([[slot] for slot in slots], shares >= _LEAST_SHARED)
