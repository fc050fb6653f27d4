"""Rough patterns to exact ones: model each part, parse every pair again, and keep the pairs whose sides agree."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from phrasebox.learning.extents import balance, reconcile
from phrasebox.learning.family import (
    LEAST_PAIRS,
    LEAST_WORD_FRAMES,
    SIDES,
    SOURCE,
    UNKNOWN,
    Family,
    Slot,
    Speech,
    classes,
)
from phrasebox.learning.grouping import joined_classes, regroup
from phrasebox.learning.hearing import Heard
from phrasebox.learning.models import sharpened, spans
from phrasebox.learning.parsing import MOST_MISFIT, Parser, Reading

ROUNDS = 6
_BLUNT, _SHARP = 0.42, 0.58  # how alike the same sound is; sounds agree better once they are sharpened
_RECONCILING = {0: _BLUNT, 1: _BLUNT, 3: _SHARP, 5: _SHARP}  # by round
_LEAST_LIKENESS = 0.7
_LEAST_FRAME = 0.72  # of the usual length of the fixed words
_LEAST_FRAME_LIKENESS = 0.8
_LEAST_FILLER = 10  # frames, in both languages together
_LEAST_TAKE = 5  # frames
_HOPELESS = 4.0
_ASKED = 6  # pairs
_LEAST_PREDICTED = 0.4


def _known(families: list[Family], parser: Parser) -> dict[Family, list[list[int]]]:
    """For each slot, the fillers of its class that have been heard more than once."""
    known: dict[Slot, list[int]] = {}
    for slots in classes(families):
        fillers = sorted(set().union(*(family.heard(slot) for family, slot in slots)))
        repeated = list(filter(parser.repeated, fillers))
        known |= dict.fromkeys(slots, repeated)
    return {family: [known[family, slot] for slot in family.slots] for family in families}


def _reparse(families: list[Family], parser: Parser, *, choosing: bool) -> dict[int, Reading]:
    known = _known(families, parser) if choosing else {}
    readings = {}
    for family in families:
        for pair, parse in list(family.parses.items()):
            fillers = parser.choose(family, pair, known[family]) if choosing else parse.fillers
            if reading := parser.read(family, pair, fillers):
                family.parses[pair], readings[pair] = reading.parse, reading
            else:
                del family.parses[pair]
    families[:] = [family for family in families if len(family.parses) >= LEAST_PAIRS]
    return readings


def _framed(family: Family, reading: Reading) -> bool:
    """Its fixed words are all there. An unknown filler fits anything, and could hide that they are not."""
    for side in SIDES:
        usual, lengths = family.lengths(side)[::2], np.diff(reading.parse.cuts[side])[::2]
        lacking = (lengths < _LEAST_FRAME * usual - 1) | (reading.likeness[side, ::2] < _LEAST_FRAME_LIKENESS)
        if (lacking & (usual >= 2 * LEAST_WORD_FRAMES)).any():
            return False
    return True


def _explains(family: Family, pair: int, reading: Reading, parser: Parser) -> bool:
    """Every stretch of both sides fits, and a filler that no other pair vouches for is of a likely length."""
    for slot, filler in enumerate(reading.parse.fillers):
        steps = [(side, family.step(side, slot)) for side in SIDES]
        frames = np.array([np.diff(reading.parse.cuts[side])[step] for side, step in steps])
        usual = np.array([family.lengths(side)[step] for side, step in steps])
        # A sliver of its neighbour would stand in for a slot that this pair lacks.
        if (frames < np.maximum(_LEAST_TAKE, usual / 4)).any():
            return False
        if parser.knows(filler, pair):
            if np.mean([reading.likeness[step] for step in steps]) < _LEAST_LIKENESS:
                return False
        elif ((frames <= 0.4 * usual) | (frames >= 2.2 * usual)).any():
            return False
    unvouched = parser.unvouched(reading.parse, pair)
    return reading.misfits.max() <= MOST_MISFIT and (not unvouched or (unvouched == 1 and _framed(family, reading)))


def _adopt(families: list[Family], parser: Parser, phrases: int) -> None:
    """Give each pair that no family has to the one that explains it best, if any does."""
    known = _known(families, parser)
    for pair in sorted(set(range(phrases)).difference(*(family.parses for family in families))):
        offers = []
        for family in parser.likeliest(families, pair):
            reading = parser.read(family, pair, parser.choose(family, pair, known[family]))
            if reading and _explains(family, pair, reading, parser):
                offers.append((reading.likeness.mean(), family, reading.parse))
        if offers:
            _, family, parse = max(offers, key=lambda offer: offer[0])
            family.parses[pair] = parse


def _absorb(families: list[Family], parser: Parser) -> None:
    """Drop each family that a larger one explains. The two would tie for every sentence, and both be refused."""
    known = _known(families, parser)

    def explains(family: Family, pair: int) -> bool:
        fillers = parser.choose(family, pair, known[family])
        reading = None if UNKNOWN in fillers else parser.read(family, pair, fillers)
        return reading is not None and _framed(family, reading) and _explains(family, pair, reading, parser)

    ranked = sorted(families, key=lambda family: len(family.parses))
    for rank, small in enumerate(ranked, 1):
        asked = list(small.parses)[:_ASKED]
        larger = parser.likeliest(ranked[rank:], asked[0])
        if any(sum(explains(large, pair) for pair in asked) >= len(asked) / 2 for large in larger):
            families.remove(small)


def _prefer_usual(families: list[Family], parser: Parser) -> None:
    """Try each pair without its rarest filler. Two cut into "a cough for a" and "week" vouch for each other."""
    known, takes = _known(families, parser), parser.models[SOURCE].takes
    for family in (family for family in families if len(family.slots) > 1):
        for pair, parse in family.parses.items():
            rarest = min(parse.fillers, key=takes)
            fillers = parser.choose(family, pair, [[n for n in each if n != rarest] for each in known[family]])
            # If only one filler changes, the other may merely sound like it.
            recut = np.count_nonzero(np.subtract(fillers, parse.fillers)) > 1
            if recut and math.prod(map(takes, fillers)) >= max(math.prod(map(takes, parse.fillers)), 1):
                reading = parser.read(family, pair, fillers)
                if reading and _explains(family, pair, reading, parser):
                    family.parses[pair] = reading.parse


def _promising(family: Family, readings: dict[int, Reading]) -> bool:
    """Most of its pairs come near to fitting. Sorting the fillers of one that is hopeless takes very long."""
    return bool(np.median([readings[pair].misfits.sum() for pair in family.parses]) < _HOPELESS)


def _predicts(family: Family, parser: Parser) -> bool:
    """A pattern that is more than chance would have said many of its pairs without having heard them."""
    predicted = sum(not parser.unvouched(parse, pair) for pair, parse in family.parses.items())
    enough = len(family.parses) >= LEAST_PAIRS and predicted >= max(2, _LEAST_PREDICTED * len(family.parses))
    lengths = (sum(family.lengths(side)[family.step(side, slot)] for side in SIDES) for slot in family.slots)
    return enough and min(lengths) >= _LEAST_FILLER and family.is_sound()


def _verify(families: list[Family], parser: Parser) -> dict[int, Reading]:
    readings = _reparse(families, parser, choosing=False)
    for family in families:
        family.parses = {n: parse for n, parse in family.parses.items() if _explains(family, n, readings[n], parser)}
    families[:] = [family for family in families if _predicts(family, parser)]
    return readings


def refine(
    families: list[Family],
    speech: Speech,
    heard: list[list[Heard]],
    phrases: int,
    numbers: Iterator[int],
    tick: Callable[[], None],
) -> tuple[Parser, dict[int, Reading]]:
    """Changes `families` in place. The first `phrases` pairs have different targets; the rest are further takes."""
    for round in range(ROUNDS):
        if round in _RECONCILING:
            reconcile(families, speech, _RECONCILING[round])
        if round < ROUNDS - 1:
            balance(families, speech)
        if round in (2, 4) and families:
            speech = [sharpened(spans(families, side), speech[side], heard[side]) for side in SIDES]
        parser = Parser(families, speech)
        readings = _reparse(families, parser, choosing=True)
        if round == 1:
            families[:] = [family for family in families if _promising(family, readings)]
        if round in (2, 4):
            _prefer_usual(families, parser)
        if round == 3:
            _absorb(families, parser)
            _adopt(families, parser, phrases)
        if round:
            for slots in joined_classes(families, parser) if round == 2 else classes(families):
                regroup(slots, parser, numbers)
        tick()
    while True:  # until no pair rests on one that was thrown out
        parser = Parser(families, speech)
        before = sum(len(family.parses) for family in families)
        readings = _verify(families, parser)
        if sum(len(family.parses) for family in families) == before:
            break
    reconcile(families, speech, _SHARP)  # last, since each parse moves the cuts apart again
    for slots in classes(families):
        regroup(slots, parser, numbers, splitting=False)
    return Parser(families, speech), readings
