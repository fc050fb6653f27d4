"""From pairs to the patterns that they follow."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from phrasebox.learning import target_first
from phrasebox.learning.adaptation import evened
from phrasebox.learning.agreement import find_agreement
from phrasebox.learning.analogy import analogues
from phrasebox.learning.family import LEAST_PAIRS, SIDES, SOURCE, Family, Slot, Speech
from phrasebox.learning.free import FreeFamily
from phrasebox.learning.hearing import Heard
from phrasebox.learning.linking import link
from phrasebox.learning.mirroring import mirrored
from phrasebox.learning.mismatches import mismatched
from phrasebox.learning.outlining import Outliner
from phrasebox.learning.parsing import MOST_MISFIT, Parser, Reading
from phrasebox.learning.parts import find_parts
from phrasebox.learning.recurrence import profiles
from phrasebox.learning.refinement import ROUNDS, refine
from phrasebox.learning.sharing import drop_contradictions, slot_fillers, useful
from phrasebox.learning.sketching import sketch

_TRIES = 3
_WORTH_A_TRY = 0.04  # new pairs, as a share of those that must be refined again with them
_LARGE = 20  # pairs
STEPS = target_first.ROUNDS + 3 + _TRIES * ROUNDS
_MOST_COMPARED = 600
_MOST_FRAMES = 90_000


@dataclass
class Grammar:
    families: list[Family] = field(default_factory=list)
    fillers: dict[Slot, tuple[int, ...]] = field(default_factory=dict)
    readings: dict[int, Reading] = field(default_factory=dict)  # by pair
    free: FreeFamily | None = None
    mismatched: set[int] = field(default_factory=set)


def _shortlist(speech: Speech, phrases: int) -> list[int]:
    """The pairs to compare all with all. The others are tried against the patterns that these show."""
    order = np.random.default_rng(0).permutation(phrases)[:_MOST_COMPARED]
    frames = np.cumsum([max(len(speech[side][pair]) for side in SIDES) for pair in order])
    return sorted(order[frames <= _MOST_FRAMES].tolist())


def _renumbered(family: Family, numbers: dict[int, int]) -> Family:
    return Family(family.orders, {numbers[pair]: parse for pair, parse in family.parses.items() if pair in numbers})


class _Proposals:
    """Rough families of the shortlisted pairs. Parts show large families best, and outlines small ones."""

    def __init__(self, speech: Speech, shortlist: list[int], tick: Callable[[], None]) -> None:
        self._shortlist = shortlist
        listed = [[speech[side][pair] for pair in shortlist] for side in SIDES]
        sides = []
        for side in SIDES:
            sides.append(profiles(listed[side]))
            tick()
        self._sketches = sketch(find_parts(*sides), sides, listed)
        self._sides = [side.sameness() for side in sides]
        self._outliner = Outliner(self._sides, listed)
        tick()

    def beside(self, families: list[Family], numbers: Iterator[int]) -> list[Family]:
        """Families not offered before, of the pairs that these lack."""
        known = [_renumbered(family, {pair: n for n, pair in enumerate(self._shortlist)}) for family in families]
        free = set(range(len(self._shortlist))).difference(*(family.parses for family in known))
        found = self._sketched(free, _LARGE)
        if outlined := self._outliner.families(free):
            link([*known, *found, *outlined], self._sides, numbers)
        free.difference_update(*(family.parses for family in outlined))
        found += outlined + self._sketched(free, LEAST_PAIRS)
        return [_renumbered(family, dict(enumerate(self._shortlist))) for family in found]

    def _sketched(self, free: set[int], least: int) -> list[Family]:
        chosen = [each for each in self._sketches if len(each.parses) >= least and each.parses.keys() <= free]
        self._sketches = [each for each in self._sketches if each not in chosen]
        free.difference_update(*(family.parses for family in chosen))
        return chosen


def _pairs_in(families: list[Family]) -> int:
    return sum(len(family.parses) for family in families)


def _by_analogy(families: list[Family], parser: Parser, phrases: int) -> list[Family]:
    """These may take a pair from its family if it has a filler of its own there, which could be several words."""
    settled = {n for family in families for n, parse in family.parses.items() if not parser.unvouched(parse, n)}
    found = analogues(sorted(set(range(phrases)) - settled), families, parser)
    taken = set().union(*(family.parses for family in found))
    for family in families:
        family.parses = {pair: parse for pair, parse in family.parses.items() if pair not in taken}
    families[:] = [family for family in families if family.parses]
    return found


def _ordered(speech: Speech, heard: list[list[Heard]], firsts: list[int], tick: Callable[[], None]) -> Grammar:
    """The patterns that say each of their slots in turn."""
    phrases = len(set(firsts))
    if phrases <= LEAST_PAIRS:
        return Grammar()
    proposals = _Proposals(speech, _shortlist(speech, phrases), tick)
    families: list[Family] = []
    numbers = itertools.count(10**6)
    parser = None
    for _ in range(_TRIES):
        analogous: list[Family] = _by_analogy(families, parser, phrases) if parser else []
        new = proposals.beside(families + analogous, numbers)
        if not analogous and _pairs_in(new) <= _WORTH_A_TRY * _pairs_in(families):
            break
        families += analogous + new
        parser, readings = refine(families, speech, heard, phrases, numbers, tick)
    if not families or not parser:
        return Grammar()
    drop_contradictions(families, parser)
    families = useful(families, parser)
    for family in families:
        for take, first in enumerate(firsts[phrases:], phrases):
            reading = parser.read(family, take, family.parses[first].fillers) if first in family.parses else None
            if reading and reading.misfits[SOURCE].max() <= MOST_MISFIT:
                family.parses[take], readings[take] = reading.parse, reading
    fillers = slot_fillers(families, parser)
    left = sorted(set(range(len(firsts))).difference(*(family.parses for family in families)))
    return Grammar(families, fillers, readings, mismatched=mismatched(left, families, fillers, parser))


def _beside(free: FreeFamily, speech: Speech, heard: list[list[Heard]], firsts: list[int]) -> Grammar:
    """A free family, and the patterns of the pairs that it lacks."""
    rest = [pair for pair, first in enumerate(firsts) if first not in free.targets]
    numbers = {pair: number for number, pair in enumerate(rest)}
    grammar = _ordered(
        [[side[pair] for pair in rest] for side in speech],
        [[side[pair] for pair in rest] for side in heard],
        [numbers[firsts[pair]] for pair in rest],
        lambda: None,
    )
    for family in grammar.families:
        family.parses = {rest[number]: parse for number, parse in family.parses.items()}
    readings = {rest[number]: reading for number, reading in grammar.readings.items()}
    named = {rest[number] for number in grammar.mismatched} | free.mismatched
    return Grammar(grammar.families, grammar.fillers, readings, free, named)


def discover(
    heard: list[list[Heard]], firsts: list[int], tick: Callable[[], None], *, backwards: bool = False
) -> Grammar:
    """`firsts` has, for each pair, the first pair with the same target. Those come before all further takes.

    If the pairs were recorded the other way round, it is their sources that keep to one voice and one word order.
    """
    phrases = len(set(firsts))
    if phrases <= LEAST_PAIRS:
        return Grammar()
    speech = [evened([each.sounds[0] for each in heard[side]]) for side in SIDES]
    shortlist = _shortlist(speech, phrases)
    if backwards:
        free = target_first.free_family(speech[::-1], heard[::-1], list(range(len(firsts))), shortlist, tick)
        free = free and mirrored(free)
    else:
        free = target_first.free_family(speech, heard, firsts, shortlist, tick)
    if not free:
        return _ordered(speech, heard, firsts, tick)
    find_agreement(free, speech)
    return _beside(free, speech, heard, firsts)
