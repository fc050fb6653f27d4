"""From pairs to the patterns that they follow."""

from collections.abc import Callable
from dataclasses import dataclass, field

from phrasebox.learning.adaptation import evened
from phrasebox.learning.family import SIDES, SOURCE, Family, Slot
from phrasebox.learning.hearing import Heard
from phrasebox.learning.parsing import Reading
from phrasebox.learning.parts import find_parts
from phrasebox.learning.recurrence import profiles
from phrasebox.learning.refinement import MOST_MISFIT, ROUNDS, refine
from phrasebox.learning.sharing import drop_contradictions, says_more, slot_fillers
from phrasebox.learning.sketching import LEAST_PAIRS, sketch

STEPS = 3 + ROUNDS


@dataclass
class Grammar:
    families: list[Family] = field(default_factory=list)
    fillers: dict[Slot, tuple[int, ...]] = field(default_factory=dict)
    readings: dict[int, Reading] = field(default_factory=dict)  # by pair


def discover(heard: list[list[Heard]], firsts: list[int], tick: Callable[[], None]) -> Grammar:
    """`firsts` has, for each pair, the first pair with the same target. Those come before all further takes."""
    phrases = len(set(firsts))
    if phrases <= LEAST_PAIRS:
        return Grammar()
    speech = [evened([each.sounds[0] for each in heard[side]]) for side in SIDES]
    sides = []
    for side in SIDES:
        sides.append(profiles(speech[side][:phrases]))
        tick()
    families = sketch(find_parts(*sides), sides, speech)
    tick()
    if not families:
        return Grammar()
    parser, readings = refine(families, speech, heard, phrases, tick)
    drop_contradictions(families, parser)
    fillers = slot_fillers(families, parser)
    families = [family for family in families if says_more(family, fillers)]
    for family in families:
        for take, first in enumerate(firsts[phrases:], phrases):
            reading = parser.read(family, take, family.parses[first].fillers) if first in family.parses else None
            if reading and reading.misfits[SOURCE].max() <= MOST_MISFIT:
                family.parses[take], readings[take] = reading.parse, reading
    return Grammar(families, slot_fillers(families, parser), readings)
