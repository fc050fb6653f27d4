"""Where a filler begins and ends. Any cut will do, as long as all takes of a part are cut at the same sound.

One cut cannot move alone: "the" must join a class's fillers in all its slots, or in none. So all are solved together.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from phrasebox.learning.family import LEAST_WORD_FRAMES, SIDES, SOURCE, UNKNOWN, Family, Speech
from phrasebox.learning.models import Key, steps_of

_REACH = 14  # frames beyond the present cuts
_PARTNERS = 5  # takes with which each is compared
_NEAR = 4  # frames
_MOST_LONGER = 1.8  # times; more, and two takes are not of one part
_HABIT, _TOUCH, _FIRM = 0.02, 1.0, 100.0  # the weights of wishes, where a take's comparisons have 1 in all
_BOUNDS = 0.2, 0.4  # for fixed words and for fillers; low, since the same sound often fails to match
_SOLVINGS = 12
_LEAST_TO_SHED = 4  # fillers
_BALANCE_REACH = 6
_LEAST_TO_BALANCE = 20  # pairs


class _Take(NamedTuple):
    pair: int
    cut: int  # the number of the cut at which it begins; it ends at the next
    bound: float  # how much it matters that it hold nothing that other takes lack


class _Wish(NamedTuple):
    """That one cut lie `frames` after another, or at least so many. Cut 0 is at frame 0 of every recording."""

    later: int
    earlier: int
    frames: float
    weight: float
    at_least: bool = False


@numba.njit(cache=True, nogil=True)
def _common_path(gains: np.ndarray) -> np.ndarray:
    """The corners, as row and column, of the cells along the best local alignment."""
    rows, columns = gains.shape
    scores, moves = np.zeros((rows + 1, columns + 1), np.float32), np.zeros((rows + 1, columns + 1), np.int8)
    for row in range(rows):
        for column in range(columns):
            gain = gains[row, column]
            score, move = scores[row, column] + gain, 0
            down, across = scores[row, column + 1], scores[row + 1, column]
            sideways = max(down, across) + min(gain, gain / 2) - 0.05
            if max(down, across) > 0 and sideways > score:
                score, move = sideways, 1 if down > across else 2
            scores[row + 1, column + 1], moves[row + 1, column + 1] = max(score, 0), move
    row, column = divmod(scores.argmax(), columns + 1)
    path = [(row, column)]
    while scores[row, column] > 0:
        move = moves[row, column]
        row, column = row - (move != 2), column - (move != 1)
        path.append((row, column))
    return np.array(path[::-1])


def _agreements(
    one: _Take, other: _Take, cuts: list[int], recordings: list[np.ndarray], alike: float, weight: float
) -> Iterator[_Wish]:
    """Two takes of a part are cut at the same sound, and within what they have in common.

    This runs for thousands of takes, so it keeps to plain integers where it can.
    """
    (start, end), (its_start, its_end) = cuts[one.cut : one.cut + 2], cuts[other.cut : other.cut + 2]
    shorter, longer = sorted((end - start, its_end - its_start))
    if longer > _MOST_LONGER * shorter + _NEAR:
        return
    first, its_first = max(start - _REACH, 0), max(its_start - _REACH, 0)
    likeness = recordings[one.pair][first : end + _REACH] @ recordings[other.pair][its_first : its_end + _REACH].T
    path = _common_path(likeness - np.float32(alike)) + np.array((first, its_first))
    opening, closing = path[0].tolist(), path[-1].tolist()
    shared = min(closing[0], end) - max(opening[0], start), min(closing[1], its_end) - max(opening[1], its_start)
    if min(shared) < shorter / 2:
        return
    corners = (start, its_start), (end, its_end)
    nearest = path[np.square(path - np.array(corners)[:, None]).sum(2).argmin(1)].tolist()
    if any(abs(there - here - b + a) > _REACH for (here, there), (a, b) in zip(nearest, corners, strict=True)):
        return
    for at, limit, inwards in (0, opening, 1), (1, closing, -1):
        # Otherwise they are different words at this end.
        if min(inwards * (limit[0] - corners[at][0]), inwards * (limit[1] - corners[at][1])) <= _NEAR:
            yield _Wish(one.cut + at, other.cut + at, nearest[at][0] - nearest[at][1], weight)
            later, earlier = (one.cut + at, 0)[::inwards]
            yield _Wish(later, earlier, inwards * limit[0], one.bound * weight, at_least=True)


def _granted(wishes: list[_Wish], cuts: np.ndarray) -> np.ndarray:
    """The cuts that miss the wishes by the fewest frames in all, so that a stray wish is outvoted."""
    later, earlier, frames, weights, at_least = map(np.array, zip(*wishes, strict=True))
    each = sparse.eye_array(len(cuts), format="csr")
    gaps = (each[later] - each[earlier])[:, 1:]
    solved = cuts[1:].astype(float)
    for solving in range(_SOLVINGS):
        misses = gaps @ solved - frames
        tolerance = max(_REACH / 2**solving, 1)
        pulls = weights / np.maximum(np.abs(misses), tolerance) * ~(at_least & (misses > 0))
        solved = spsolve((gaps.T @ (gaps * pulls[:, None])).tocsc(), gaps.T @ (pulls * frames))
    return np.rint(np.r_[0, solved]).astype(int)


def _widen_slots(family: Family, side: int) -> None:
    """By a frame. Each parse lets fixed words creep over a faint article, which must stay with its noun."""
    long = family.lengths(side)[:-1:2] > 3 * LEAST_WORD_FRAMES
    for parse in family.parses.values():
        parse.cuts[side][1:-1:2] -= long


def _shed_common_starts(family: Family, recordings: list[np.ndarray], alike: float) -> None:
    """What all of a slot's fillers begin with in the source is a particle, which another pattern may not say."""
    for slot in family.slots:
        step = family.step(SOURCE, slot)
        takes = {x.fillers[slot]: recordings[n][family.span(SOURCE, n, step)] for n, x in family.parses.items()}
        spare = min(map(len, takes.values()), default=0) - 2 * LEAST_WORD_FRAMES
        if len(takes) < _LEAST_TO_SHED or spare < LEAST_WORD_FRAMES:
            continue
        coherence = _coherence(np.array([take[:spare] for take in takes.values()]), np.zeros(len(takes), int))
        shared = int(np.cumsum(np.r_[0, coherence - alike]).argmax())
        for parse in family.parses.values() if shared >= LEAST_WORD_FRAMES else ():
            cuts = parse.cuts[SOURCE]
            cuts[step] = min(cuts[step] + shared, cuts[step + 1])


def _close_gaps(family: Family, side: int) -> None:
    """Where too little is left of fixed words, the two fillers meet halfway."""
    last = 2 * len(family.slots)
    for step in [step for step in range(0, last + 1, 2) if not family.has_words(side, step)]:
        for cuts in (parse.cuts[side] for parse in family.parses.values()):
            cuts[step : step + 2] = 0 if step == 0 else cuts[-1] if step == last else cuts[step : step + 2].mean()
    for parse in family.parses.values():
        parse.cuts[side] = np.maximum.accumulate(parse.cuts[side].clip(0, parse.cuts[side][-1]))


def _reconcile(families: list[Family], side: int, recordings: list[np.ndarray], alike: float) -> None:
    cuts, wishes = [0], []
    takes: dict[Key, list[_Take]] = defaultdict(list)
    for family in families:
        for pair, keys in steps_of(family, side).items():
            first = len(cuts)
            cuts += family.parses[pair].cuts[side].tolist()
            last = len(cuts) - 1
            wishes += [_Wish(n, 0, cuts[n], _FIRM if n in (first, last) else _HABIT) for n in range(first, last + 1)]
            for step, cut in enumerate(range(first, last)):
                wishes.append(_Wish(cut + 1, cut, step % 2 * LEAST_WORD_FRAMES, _FIRM, at_least=True))
                if step not in keys:
                    wishes.append(_Wish(cut + 1, cut, 0, _TOUCH))
                elif keys[step] != UNKNOWN:
                    takes[keys[step]].append(_Take(pair, cut, _BOUNDS[step % 2]))
    random = np.random.default_rng(0)
    for same in takes.values():
        order, partners = random.permutation(len(same)), min(_PARTNERS, len(same) - 1)
        for turn in range(1, partners + 1):
            for one, other in zip(order, np.roll(order, turn), strict=True):
                wishes += _agreements(same[one], same[other], cuts, recordings, alike, 1 / partners)
    after = iter(_granted(wishes, np.array(cuts))[1:])
    for family in families:
        for parse in family.parses.values():
            parse.cuts[side][1:-1] = [next(after) for _ in parse.cuts[side]][1:-1]
        _widen_slots(family, side)
        if side == SOURCE:
            _shed_common_starts(family, recordings, alike)
        _close_gaps(family, side)


def reconcile(families: list[Family], speech: Speech, alike: float) -> None:
    """Moves the cuts. Frames more `alike` than this are the same sound."""
    for side in SIDES if families else ():
        _reconcile(families, side, speech[side], alike)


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
