"""From pairs to the patterns that they follow."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from phrasebox.learning.adaptation import evened
from phrasebox.learning.family import SIDES, SOURCE, Family, Slot, Speech
from phrasebox.learning.hearing import Heard
from phrasebox.learning.parsing import Reading
from phrasebox.learning.parts import find_parts
from phrasebox.learning.recurrence import profiles
from phrasebox.learning.refinement import MOST_MISFIT, ROUNDS, refine
from phrasebox.learning.sharing import drop_contradictions, slot_fillers, useful
from phrasebox.learning.sketching import LEAST_PAIRS, sketch

STEPS = 3 + ROUNDS
_MOST_COMPARED = 600
_MOST_FRAMES = 90_000


@dataclass
class Grammar:
    families: list[Family] = field(default_factory=list)
    fillers: dict[Slot, tuple[int, ...]] = field(default_factory=dict)
    readings: dict[int, Reading] = field(default_factory=dict)  # by pair


def _shortlist(speech: Speech, phrases: int) -> list[int]:
    """The pairs to compare all with all. The others are tried against the patterns that these show."""
    order = np.random.default_rng(0).permutation(phrases)[:_MOST_COMPARED]
    frames = np.cumsum([max(len(speech[side][pair]) for side in SIDES) for pair in order])
    return sorted(order[frames <= _MOST_FRAMES].tolist())


def _sketches(speech: Speech, shortlist: list[int], tick: Callable[[], None]) -> list[Family]:
    listed = [[speech[side][pair] for pair in shortlist] for side in SIDES]
    sides = []
    for side in SIDES:
        sides.append(profiles(listed[side]))
        tick()
    families = sketch(find_parts(*sides), sides, listed)
    for family in families:
        family.parses = {shortlist[number]: parse for number, parse in family.parses.items()}
    tick()
    return families


def discover(heard: list[list[Heard]], firsts: list[int], tick: Callable[[], None]) -> Grammar:
    """`firsts` has, for each pair, the first pair with the same target. Those come before all further takes."""
    phrases = len(set(firsts))
    if phrases <= LEAST_PAIRS:
        return Grammar()
    speech = [evened([each.sounds[0] for each in heard[side]]) for side in SIDES]
    families = _sketches(speech, _shortlist(speech, phrases), tick)
    if not families:
        return Grammar()
    parser, readings = refine(families, speech, heard, phrases, tick)
    drop_contradictions(families, parser)
    families = useful(families, parser)
    for family in families:
        for take, first in enumerate(firsts[phrases:], phrases):
            reading = parser.read(family, take, family.parses[first].fillers) if first in family.parses else None
            if reading and reading.misfits[SOURCE].max() <= MOST_MISFIT:
                family.parses[take], readings[take] = reading.parse, reading
    return Grammar(families, slot_fillers(families, parser), readings)
