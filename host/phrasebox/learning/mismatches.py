"""Pairs whose source says one sentence of the patterns, and whose target says another."""

from phrasebox.learning.family import SIDES, UNKNOWN, Family, Slot
from phrasebox.learning.parsing import Parser
from phrasebox.learning.refinement import MOST_MISFIT


def is_mismatched(pair: int, families: list[Family], fillers: dict[Slot, tuple[int, ...]], parser: Parser) -> bool:
    """A side that follows no pattern proves nothing: it may be an idiom, or another wording."""
    followed = set()
    for family in families:
        known = [list(fillers[family, slot]) for slot in family.slots]
        for side in SIDES:
            chosen = parser.choose(family, pair, known, [side])
            if UNKNOWN in chosen:
                continue
            readings = {each: parser.read(family, pair, chosen, [each]) for each in SIDES}
            fitting = {each for each, reading in readings.items() if reading and reading.misfits.max() <= MOST_MISFIT}
            if len(fitting) == len(SIDES):
                return False
            followed |= fitting
    return len(followed) == len(SIDES)
