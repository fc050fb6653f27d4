"""Where a filler begins and ends: it takes in all that varies in any pattern, and nothing that one pattern lacks."""

from collections import defaultdict

import numpy as np

from phrasebox.learning.alignment import common_stretch
from phrasebox.learning.family import SIDES, UNKNOWN, Family, Slot, Speech, classes

_REACH = 14  # frames beyond its present cuts
_ALIKE = 0.36
_COMPARISONS = 12  # between two slots


def _takes(slot: Slot, side: int) -> dict[int, list[tuple[int, slice]]]:
    family, number = slot
    takes = defaultdict(list)
    for pair, parse in family.parses.items():
        if parse.fillers[number] != UNKNOWN:
            takes[parse.fillers[number]].append((pair, family.span(side, pair, family.step(side, number))))
    return takes


def _growth(slot: Slot, other: Slot, side: int, recordings: list[np.ndarray]) -> list:
    """How far past each cut here reach the other slot's fillers as they are cut, and all that the two have in common."""
    ours, theirs = _takes(slot, side), _takes(other, side)
    shared = sorted(ours.keys() & theirs.keys())
    found = []
    for turn in range(min(_COMPARISONS, sum(max(len(ours[n]), len(theirs[n])) for n in shared))):
        filler, lap = shared[turn % len(shared)], turn // len(shared)
        (pair, span), (partner, its_span) = (takes[filler][lap % len(takes[filler])] for takes in (ours, theirs))
        start = max(span.start - _REACH, 0)
        here = recordings[pair][start : span.stop + _REACH]
        theres = [recordings[partner][max(its_span.start - reach, 0) : its_span.stop + reach] for reach in (0, _REACH)]
        stretches = [common_stretch(here @ there.T - np.float32(_ALIKE)) for there in theres]
        found.append([(span.start - start - first, start + end - span.stop) for first, end in stretches])
    return found


def _move(family: Family, side: int, growths: dict[int, np.ndarray]) -> None:
    lengths = family.lengths(side)
    shifts = np.zeros(len(lengths) + 1)
    for step, (before, after) in growths.items():
        shifts[step], shifts[step + 1] = -before, after
    for step in range(0, len(lengths), 2):
        # Fixed words of under three frames are only the blur between two fillers, which then meet halfway.
        vanishes = lengths[step] + shifts[step + 1] - shifts[step] < 3
        for parse in family.parses.values():
            cuts = parse.cuts[side]
            ends = np.clip(cuts[step : step + 2] + shifts[step : step + 2], 0, cuts[-1])
            if vanishes:
                ends[:] = 0 if step == 0 else cuts[-1] if step == len(lengths) - 1 else ends.mean()
            cuts[step : step + 2] = np.rint(ends)
    for parse in family.parses.values():
        parse.cuts[side] = np.maximum.accumulate(parse.cuts[side])


def reconcile(families: list[Family], speech: Speech) -> None:
    """Move the cuts so that "the" or "o'clock" is part of a class's fillers in all its slots, or in none."""
    for side in SIDES:
        growths: dict[Family, dict[int, np.ndarray]] = defaultdict(dict)
        for slots in classes(families):
            for family, number in slots:
                found = [
                    _growth((family, number), other, side, speech[side]) for other in slots if other[0] is not family
                ]
                if medians := [np.median(each, 0) for each in found if each]:
                    widest, common = np.max(medians, 0)[0], np.min(medians, 0)[1]
                    growths[family][family.step(side, number)] = np.minimum(np.maximum(widest, 0), common + 1)
        for family, growth in growths.items():
            _move(family, side, growth)
