"""Small families among pairs that share much of their wording: of all likely sets, those that are cheapest to describe.

A family pays once for its fixed words, and each take pays its share of its filler. A set that mixes two patterns has
long fillers that seldom recur, and a set that is only a corner of one pattern has too few pairs to share its words.
"""

import heapq
import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from phrasebox.learning.alignment import segment
from phrasebox.learning.carriers import carriers
from phrasebox.learning.family import LEAST_PAIRS, SIDES, SOURCE, TARGET, UNKNOWN, Family, Parse, Speech
from phrasebox.learning.recurrence import STEP, Profiles

_MOST_SETS = 200
_MOST_SLOTS = 3
_FIXED = 0.35  # this and the next are on the scale of `Profiles.sameness`
_GAP_TOLL = 0.5  # in evidence, for each pair
_SLOT_TOLL = 5.0  # in moments of both languages, for each pair
_DIVISION_TOLL = 0.02
_SMALLNESS = 0.5
_TWOFOLD_TOLL = 0.15
_ODDNESS_TOLL = 2.0
_LEAST_FILLER = 3  # moments
_TELLING = 4  # moments; two long fillers may differ in no more
_WIDER, _WIDER_PRICE = 1.4, 0.08
_ODD = 3.5  # moments
_SAME, _LEAST_SAME = 0.62, 0.5  # for both languages together, and for each
_DEAREST = 1.0  # of what the pairs would cost as whole phrases


@dataclass
class _Outline:
    price: float
    members: np.ndarray
    oddness: np.ndarray  # the moments by which each member's fixed words differ from the others'
    orders: tuple[list[int], list[int]]
    cuts: list[np.ndarray]  # for each side, members x the moments at which the steps begin, and the end
    holders: np.ndarray  # members x slots x members: whether that pair has this filler in both languages


def _gaps(side: Profiles, members: np.ndarray) -> list[np.ndarray]:
    """The cuts between what all members have and what they do not, for each number of gaps, the likeliest first."""
    fixed = []
    for pair in members:
        others = np.sort(side.of(pair)[:, members[members != pair]], 1)
        fixed.append(np.clip(others[:, : len(members) // 3].mean(1) - _FIXED, -0.4, 0.4))
    options = []
    for gaps in range(1, _MOST_SLOTS + 1):
        signs = (-1.0) ** np.arange(2 * gaps + 1)
        cuts = np.array([segment(np.outer(signs, each)) for each in fixed])
        scores = [np.repeat(signs, np.diff(within)) @ each for within, each in zip(cuts, fixed, strict=True)]
        options.append((np.median(scores) / 2 - _GAP_TOLL * gaps, cuts))
    return [cuts for _, cuts in sorted(options, key=lambda option: -option[0])]


def _change(rows: np.ndarray) -> tuple[float, int]:
    """How plainly, and where, a stretch stops recurring in some pairs and begins to in others."""
    if len(rows) < 6:
        return 0, len(rows) // 2
    sums = np.cumsum(rows - rows.mean(0), 0)[2:-3]
    sizes = np.arange(3, len(rows) - 2)
    gains = np.sqrt(np.square(sums.clip(0)).sum(1) * np.square(sums.clip(max=0)).sum(1)) / (sizes * sizes[::-1])
    return float(gains.max() * len(rows)), int(sizes[gains.argmax()])


def _divided(side: Profiles, members: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The cuts with one slot more, beside the one that is most plainly two."""
    options = []
    for step in range(1, cuts.shape[1] - 1, 2):
        stretches = (side.of(pair)[each[step] : each[step + 1]] for pair, each in zip(members, cuts, strict=True))
        gains, places = zip(*(_change(np.clip(rows, 0.3, 0.9)) for rows in stretches), strict=True)
        options.append((sum(gains), np.insert(cuts, [step + 1] * 2, (cuts[:, step] + places)[:, None], 1)))
    return max(options, key=lambda option: option[0])[1]


def _holding(side: Profiles, members: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Members x slots x members: how well the whole of a filler recurs."""

    def whole(rows: np.ndarray) -> np.ndarray:
        inner = rows[1:-1] if len(rows) > 3 else rows
        return (
            np.sort(inner, 0)[: min(len(inner) // 3 + 1, _TELLING)].mean(0) if len(inner) else np.zeros(rows.shape[1])
        )

    pieces = (np.split(side.of(pair), each[1:-1])[1::2] for pair, each in zip(members, cuts, strict=True))
    return np.array([[whole(rows[:, members]) for rows in slots] for slots in pieces])


def _oddness(side: Profiles, members: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """For each member, the moments by which its fixed words and the others' differ, in sound or in length."""
    fixed = (np.concatenate(np.split(side.of(pair), each[1:-1])[::2]) for pair, each in zip(members, cuts, strict=True))
    missing = np.array([np.clip((_LEAST_SAME - rows[:, members]) / 0.3, 0, 1).sum(0) for rows in fixed])
    lengths = np.diff(cuts)[:, ::2]
    usual = np.median(lengths, 0)
    return (missing + missing.T).mean(0) + np.maximum(np.abs(lengths - usual) - usual / 5 - 1, 0).sum(1)


def _priced(sides: list[Profiles], members: np.ndarray, cuts: list[np.ndarray]) -> _Outline:
    """Each of the source's slots is paired with the target's in which the same members agree."""
    source, target = (_holding(side, members, each) for side, each in zip(sides, cuts, strict=True))
    source, target = source[:, :, None], target[:, None]
    holders = (source + target > 2 * _SAME) & (np.minimum(source, target) > _LEAST_SAME)
    lengths = [np.diff(each) for each in cuts]
    shares = 1 / np.maximum(holders.sum(-1), 1)
    prices = (lengths[SOURCE][:, 1::2, None] + lengths[TARGET][:, None, 1::2]) * shares
    slots, places = linear_sum_assignment(prices.sum(0))
    oddness = np.sum([_oddness(side, members, each) for side, each in zip(sides, cuts, strict=True)], 0)
    spent = prices[:, slots, places].sum(1) + _ODDNESS_TOLL * oddness + _SLOT_TOLL * len(slots)
    fixed = sum(each[:, ::2].sum(1).mean() for each in lengths)
    # A slot with two fillers is more safely two patterns.
    twofold = np.count_nonzero(shares[:, slots, places].sum(0) < 2.3)
    price = (fixed + spent.sum()) / np.sum(lengths) + _SMALLNESS / len(members) + _TWOFOLD_TOLL * twofold
    orders = slots.tolist(), np.argsort(places).tolist()
    return _Outline(price, members, oddness, orders, cuts, holders[:, slots, places])


def _filled(cuts: np.ndarray) -> bool:
    """Nearly every member has a word in every slot. If not, one wording is another with a slot more."""
    return bool(np.quantile(np.diff(cuts)[:, 1::2], 0.2, 0).min() >= _LEAST_FILLER)


def _outlines(sides: list[Profiles], members: np.ndarray) -> list[_Outline]:
    """With a slot for each gap, and with more side by side for as long as each shows the same filler twice."""
    layouts = [_gaps(side, members) for side in sides]
    cuts = [each[0] for each in layouts]
    least = max(each.shape[1] for each in cuts)
    options: list[_Outline] = []
    if cuts[SOURCE].shape != cuts[TARGET].shape:
        options.append(_priced(sides, members, [next(x for x in each if x.shape[1] == least) for each in layouts]))
    for divisions, steps in enumerate(range(least, 2 * _MOST_SLOTS + 3, 2)):
        for number, side in enumerate(sides):
            while cuts[number].shape[1] < steps:
                cuts[number] = _divided(side, members, cuts[number])
        outline = _priced(sides, members, list(cuts))
        outline.price += _DIVISION_TOLL * divisions
        if not divisions or (outline.holders.sum(-1) > 1).any(0).all():
            options.append(outline)
    return [each for each in options if all(map(_filled, each.cuts))]


def _family(outline: _Outline, speech: Speech) -> Family:
    """Takes that hold each other are one filler."""
    family = Family(outline.orders)
    fillers = np.array([connected_components(each, connection="strong")[1] for each in outline.holders.swapaxes(0, 1)])
    for at, pair in enumerate(outline.members.tolist()):
        cuts = [np.minimum(outline.cuts[side][at] * STEP, len(speech[side][pair])) for side in SIDES]
        family.parses[pair] = Parse(fillers[:, at].tolist(), cuts)
    return family


class Outliner:
    """Offers each outline once, so that the pairs of a family that failed can try another."""

    def __init__(self, sides: list[Profiles], speech: Speech) -> None:
        self._sides, self._speech = sides, speech
        self._carriers = carriers(self._sides)
        self._unoffered: dict[frozenset[int], list[_Outline]] = {}  # the cheapest first

    def _price(self, members: frozenset[int]) -> float:
        if len(members) < LEAST_PAIRS:
            return math.inf
        if members not in self._unoffered:
            outlines = _outlines(self._sides, np.array(sorted(members)))
            sound = (each for each in outlines if _family(each, self._speech).is_sound())
            self._unoffered[members] = sorted(sound, key=lambda outline: outline.price)
        return min((outline.price for outline in self._unoffered[members]), default=math.inf)

    def _trimmed(self, members: frozenset[int]) -> frozenset[int]:
        """Without the pairs that only happen to have its words."""
        while self._price(members) < math.inf:
            outline = self._unoffered[members][0]
            fewer = members - {int(outline.members[outline.oddness.argmax()])}
            if outline.oddness.max() < _ODD or self._price(fewer) > self._price(members):
                break
            members = fewer
        return members

    def _widened(self, members: frozenset[int], sets: set[frozenset[int]]) -> frozenset[int]:
        """A few more pairs show better where the fixed words end, as "some ice" does beside "a map" and "a towel"."""
        wider = (each for each in sets if each > members and len(each) <= _WIDER * len(members))
        cheap = (each for each in wider if self._price(each) < self._price(members) + _WIDER_PRICE)
        return max((each for each in cheap if self._unoffered[each][0].oddness.max() < _ODD), key=len, default=members)

    def families(self, free: set[int]) -> list[Family]:
        """Families of these pairs, which take each pair once at most."""
        merits = {members & free: common * (len(members & free) - 2) for members, common in self._carriers.items()}
        sets = set(map(self._trimmed, heapq.nlargest(_MOST_SETS, merits, merits.__getitem__)))
        chosen = []
        while sets and self._price(best := min(sets, key=self._price)) < _DEAREST:
            best = self._widened(best, sets)
            chosen.append(self._unoffered[best].pop(0))
            sets = {self._trimmed(members - best) if members & best else members for members in sets}
        families = [_family(outline, self._speech) for outline in chosen]
        for family in families:
            for parse in family.parses.values():
                parse.fillers = [UNKNOWN] * len(family.slots)
        return families
