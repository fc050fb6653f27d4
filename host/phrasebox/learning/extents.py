"""Where a filler begins and ends: it takes in all that varies in any pattern, and nothing that one pattern lacks."""

import itertools
from collections import defaultdict

import numpy as np

from phrasebox.learning.alignment import common_stretch
from phrasebox.learning.family import LEAST_WORD_FRAMES, SIDES, UNKNOWN, Family, Slot, Speech, classes

_REACH = 14  # frames beyond its present cuts
_BALANCE_REACH = 6
_LEAST_TO_BALANCE = 20  # pairs
_COMPARISONS = 12  # between two slots


def _takes(slot: Slot, side: int) -> dict[int, list[tuple[int, slice]]]:
    family, number = slot
    takes = defaultdict(list)
    for pair, parse in family.parses.items():
        if parse.fillers[number] != UNKNOWN:
            takes[parse.fillers[number]].append((pair, family.span(side, pair, family.step(side, number))))
    return takes


def _growth(slot: Slot, other: Slot, side: int, recordings: list[np.ndarray], alike: float) -> list:
    """How far past the cuts here reach the other slot's fillers as cut, and all that the two have in common."""
    ours, theirs = _takes(slot, side), _takes(other, side)
    shared = sorted(ours.keys() & theirs.keys())
    found = []
    for turn in range(min(_COMPARISONS, sum(max(len(ours[n]), len(theirs[n])) for n in shared))):
        filler, lap = shared[turn % len(shared)], turn // len(shared)
        (pair, span), (partner, its_span) = (takes[filler][lap % len(takes[filler])] for takes in (ours, theirs))
        start = max(span.start - _REACH, 0)
        here = recordings[pair][start : span.stop + _REACH]
        theres = [recordings[partner][max(its_span.start - reach, 0) : its_span.stop + reach] for reach in (0, _REACH)]
        stretches = [common_stretch(here @ there.T - np.float32(alike)) for there in theres]
        found.append([(span.start - start - first, start + end - span.stop) for first, end in stretches])
    return found


def _move(family: Family, side: int, growths: dict[int, np.ndarray]) -> None:
    lengths = family.lengths(side)
    shifts = np.zeros(len(lengths) + 1)
    for step, (before, after) in growths.items():
        shifts[step], shifts[step + 1] = -before, after
    for step in range(0, len(lengths), 2):
        # Where fixed words vanish, the two fillers meet halfway.
        vanishes = lengths[step] + shifts[step + 1] - shifts[step] < LEAST_WORD_FRAMES
        for parse in family.parses.values():
            cuts = parse.cuts[side]
            ends = np.clip(cuts[step : step + 2] + shifts[step : step + 2], 0, cuts[-1])
            if vanishes:
                ends[:] = 0 if step == 0 else cuts[-1] if step == len(lengths) - 1 else ends.mean()
            cuts[step : step + 2] = np.rint(ends)
    for parse in family.parses.values():
        parse.cuts[side] = np.maximum.accumulate(parse.cuts[side])


def reconcile(families: list[Family], speech: Speech, alike: float) -> None:
    """Move the cuts so that "the" or "o'clock" is part of a class's fillers in all its slots, or in none.

    Frames more `alike` than this are the same sound.
    """
    for side in SIDES:
        growths: dict[Family, dict[int, np.ndarray]] = defaultdict(dict)
        for slots in classes(families):
            for family, number in slots:
                found = [
                    _growth((family, number), other, side, speech[side], alike)
                    for other in slots
                    if other != (family, number)
                ]
                if medians := [np.median(each, 0) for each in found if each]:
                    widest, common = np.max(medians, 0)[0], np.min(medians, 0)[1]
                    step = family.step(side, number)
                    if -common.clip(max=0).sum() < family.lengths(side)[step] / 2:  # or they are too unlike to tell
                        growths[family][step] = np.minimum(np.maximum(widest, 0), common + 1)
        for family, growth in growths.items():
            _move(family, side, growth)


def _coherence(frames: np.ndarray, fillers: np.ndarray) -> np.ndarray:
    """For each offset, the mean product of two takes with the same filler. `frames` is takes x offsets x width."""
    groups = [frames[fillers == filler] for filler in np.unique(fillers[fillers != UNKNOWN])]
    twos = sum(len(group) * (len(group) - 1) for group in groups)
    products = [np.square(group.sum(0)).sum(-1) - np.square(group).sum((0, 2)) for group in groups]
    return sum(products, np.zeros(frames.shape[1])) / max(twos, 1)


def balance(families: list[Family], speech: Speech) -> None:
    """Where two slots touch, move the cut to where the speech stops following one filler and follows the other."""
    offsets = np.arange(-_BALANCE_REACH, _BALANCE_REACH)
    for family, side in itertools.product(families, SIDES):
        for place, slots in enumerate(itertools.pairwise(family.orders[side])):
            words = 2 * place + 2
            if family.has_words(side, words) or len(family.parses) < _LEAST_TO_BALANCE:
                continue
            parses = family.parses.items()
            frames = np.array([speech[side][n].take(x.cuts[side][words] + offsets, 0, mode="clip") for n, x in parses])
            left, right = (_coherence(frames, np.array([x.fillers[slot] for _, x in parses])) for slot in slots)
            shift = int(np.cumsum(np.r_[0, left - right]).argmax()) - _BALANCE_REACH
            for _, parse in parses:
                cuts = parse.cuts[side]
                if cuts[words + 2] - cuts[words - 1] >= 4:
                    cuts[words : words + 2] = np.clip(cuts[words] + shift, cuts[words - 1] + 2, cuts[words + 2] - 2)
