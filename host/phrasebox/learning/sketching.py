"""From parts to rough patterns: a strong part gathers a family, and parts that take turns within it make a slot."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from phrasebox.learning.alignment import segment
from phrasebox.learning.family import LEAST_PAIRS, SIDES, SOURCE, UNKNOWN, Family, Parse, Speech
from phrasebox.learning.parts import Part
from phrasebox.learning.recurrence import STEP, Profiles

_LEAST_CONTRAST = 0.08  # by which a filler recurs more in its own pairs than in the rest of the family
_LEAST_CARRIER = 0.22  # by which fixed words recur more in their family than where they are not said
_SAME_WORDS = 0.58  # recurrence that chance does not reach in most pairs at once
_PLACE_SPREAD = 0.13  # of the fillers of one slot, as a share of the sentence
_NEW_SLOT = -3.0  # log odds
_MISTAKEN = 0.1  # how often a part is claimed for a pair that has another one in that slot
_LEAST_COVER = 0.25


@dataclass
class _Column:
    fillers: dict[int, int] = field(default_factory=dict)  # part by pair
    places: dict[int, np.ndarray] = field(default_factory=dict)  # by pair: the core on each side, from 0 to 1

    def place(self) -> np.ndarray:
        return np.median(list(self.places.values()), 0)


def _places(part: Part, family: np.ndarray, sides: list[Profiles]) -> dict[int, np.ndarray]:
    """Where the part lies in those pairs of the family in which it marks a difference from the rest."""
    rest = np.setdiff1d(family, part.members)
    places = {}
    for at in np.flatnonzero(np.isin(part.members, family)) if len(rest) > len(family) / 4 else ():
        pair, others = int(part.members[at]), np.delete(part.members, at)
        rows = [side.of(pair)[core] for side, core in zip(sides, part.cores[:, at], strict=True)]
        contrasts = [row[others].mean() - np.median(row[rest]) for row in rows]
        if min(contrasts) > 0 and np.mean(contrasts) > _LEAST_CONTRAST:
            places[pair] = (part.cores[:, at] + 0.5) / [len(side.of(pair)) for side in sides]
    return places


def _uses(places: dict[int, np.ndarray]) -> list[dict[int, np.ndarray]]:
    """One part may fill two slots, as in "from X to Y", and then lies in two places in both languages."""
    if len(places) < 2:
        return [places] if places else []
    spots = np.array(list(places.values()))
    ranked = np.sort(spots[:, SOURCE])
    early = spots[:, SOURCE] <= ranked[np.diff(ranked).argmax()]
    if (
        np.diff(ranked).max() < _PLACE_SPREAD
        or np.abs(spots[early].mean(0) - spots[~early].mean(0)).min() < 2 * _PLACE_SPREAD
    ):
        return [places]
    return [dict(itertools.compress(places.items(), half)) for half in (early, ~early)]


def _belonging(places: dict[int, np.ndarray], column: _Column, pairs: int) -> float:
    """Log odds that a part fills this slot: it lies in the same place, and not in the same pairs."""
    cover = np.clip(len(column.fillers) / pairs, 0.02, 0.9)
    clashes = len(places.keys() & column.fillers.keys())
    turns = clashes * np.log(_MISTAKEN) + (len(places) - clashes) * np.log((1 - _MISTAKEN * cover) / (1 - cover))
    distance = np.median(list(places.values()), 0) - column.place()
    return float(turns - np.square(distance / _PLACE_SPREAD).sum() / 2)


def _columns(family: np.ndarray, parts: list[Part], sides: list[Profiles]) -> list[_Column]:
    columns: list[_Column] = []
    uses = ((number, use) for number, part in enumerate(parts) for use in _uses(_places(part, family, sides)))
    for number, places in uses:
        place = np.median(list(places.values()), 0)
        odds = [_belonging(places, column, len(family)) for column in columns]
        if max(odds, default=-np.inf) > _NEW_SLOT:
            column = columns[int(np.argmax(odds))]
        elif any(np.abs(place - column.place()).min() < 0.05 for column in columns):
            continue  # a syllable that several fillers share
        else:
            columns.append(column := _Column())
        for pair in places.keys() - column.fillers.keys():
            column.fillers[pair], column.places[pair] = number, places[pair]
    return [column for column in columns if len(column.fillers) >= _LEAST_COVER * len(family)]


def _gap(family: np.ndarray, sides: list[Profiles]) -> _Column:
    """A slot where the family differs most, for when none of its fillers was found as a part."""
    places = {}
    for pair in family:
        common = [side.of(pair)[:, family[family != pair]].mean(1) for side in sides]
        places[int(pair)] = np.array([(each.argmin() + 0.5) / len(each) for each in common])
    return _Column({}, places)


def _cuts(family: np.ndarray, columns: list[_Column], parts: list[Part], side: int, scores: Profiles) -> list:
    """Fixed words are whatever recurs in nearly all the family, and the slots share the rest."""
    common = [np.quantile(scores.of(pair)[:, family[family != pair]], 0.15, 1) for pair in family]
    level = np.quantile(np.concatenate(common), [0.1, 0.95]).mean()
    usual = [column.place() for column in columns]
    cuts = []
    for pair, fixed in zip(family, common, strict=True):
        evidence = np.tile(fixed - level, (2 * len(columns) + 1, 1))
        for step, column, usual_place in zip(range(1, len(evidence), 2), columns, usual, strict=True):
            place = column.places.get(pair, usual_place)[side]
            evidence[step] = -0.1 * np.abs((np.arange(len(fixed)) + 0.5) / len(fixed) - place)
            if pair in column.fillers:
                others = np.setdiff1d(parts[column.fillers[pair]].members, pair)
                evidence[step] += 0.3 * np.maximum(scores.of(pair)[:, others].mean(1) - fixed, 0)
        cuts.append(segment(evidence) * STEP)
    return cuts


def _family(members: np.ndarray, parts: list[Part], sides: list[Profiles], speech: Speech) -> Family | None:
    columns = _columns(members, parts, sides) or [_gap(members, sides)]
    while columns:
        source_order, target_order = (np.argsort([column.place()[side] for column in columns]) for side in SIDES)
        family = Family((source_order.tolist(), target_order.tolist()))
        cuts = [_cuts(members, [columns[n] for n in family.orders[side]], parts, side, sides[side]) for side in SIDES]
        for at, pair in enumerate(members.tolist()):
            within = [np.minimum(cuts[side][at], len(speech[side][pair])) for side in SIDES]
            family.parses[pair] = Parse([column.fillers.get(pair, UNKNOWN) for column in columns], within)
        squeezed = [n for n in family.slots if not all(family.has_words(side, family.step(side, n)) for side in SIDES)]
        if not squeezed:
            return family if family.is_sound() else None
        del columns[squeezed[-1]]  # the weakest
    return None


def _carries(part: Part, sides: list[Profiles]) -> bool:
    """Whether its pairs have words in common in both languages, and not only a tune or a syllable."""
    for side, cores in zip(sides, part.cores, strict=True):
        rows = np.array([side.of(pair)[core, part.members] for pair, core in zip(part.members, cores, strict=True)])
        if np.quantile(rows[~np.eye(len(rows), dtype=bool)], 0.3) < side.background() + _LEAST_CARRIER:
            return False
    return True


def _commonplace(sides: list[Profiles]) -> Part:
    """The words that most pairs have, if any. `find_parts` cannot see them, since they set no pair apart."""
    pairs = range(len(sides[0].starts) - 1)
    usual = [[np.median(side.of(pair), 1) for pair in pairs] for side in sides]
    members = np.flatnonzero(np.min([[each.max() for each in side] for side in usual], 0) > _SAME_WORDS)
    cores = np.array([[side[pair].argmax() for pair in members] for side in usual], int)
    return Part(members, cores, np.inf)


def sketch(parts: list[Part], sides: list[Profiles], speech: Speech) -> list[Family]:
    """A filler's number is its part's."""
    families, free = [], set(range(len(sides[0].starts) - 1))
    for carrier in [_commonplace(sides), *sorted(parts, key=lambda part: -part.strength / np.sqrt(len(part.members)))]:
        members = np.array([pair for pair in carrier.members if pair in free], int)
        enough = len(members) >= max(LEAST_PAIRS, 0.7 * len(carrier.members))
        if enough and _carries(carrier, sides) and (family := _family(members, parts, sides, speech)):
            families.append(family)
            free -= family.parses.keys()
    return families
