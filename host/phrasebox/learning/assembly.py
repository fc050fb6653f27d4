"""Families to patterns: the chains that the board listens for, and the takes that it plays."""

import statistics
from collections import defaultdict

from phrasebox.corpus.pair import Recording
from phrasebox.learning import cutting
from phrasebox.learning.discovery import Grammar
from phrasebox.learning.family import SOURCE, TARGET, Family
from phrasebox.learning.hearing import Heard
from phrasebox.learning.models import Key
from phrasebox.learning.rules import Filler, FillerClass, Pattern, Piece, Saying


class Assembler:
    def __init__(self, grammar: Grammar, listeners: dict[Key, Filler], targets: list[Recording], heard: list[Heard]):
        self._grammar, self._listeners, self._targets, self._heard = grammar, listeners, targets, heard
        self._classes: dict[tuple[Key, ...], FillerClass] = {}
        self._takes: dict[int, list[tuple[Family, int, int]]] = defaultdict(list)
        self._endings: set[tuple[Family, int]] = set()  # slots that end their translation
        for family in grammar.families:
            if not family.has_words(TARGET, 2 * len(family.slots)):
                self._endings.add((family, 2 * len(family.slots) - 1))
            for pair, parse in family.parses.items():
                for slot, filler in enumerate(parse.fillers):
                    self._takes[filler].append((family, family.step(TARGET, slot), pair))

    def _class(self, keys: tuple[Key, ...]) -> FillerClass:
        return self._classes.setdefault(keys, FillerClass([self._listeners[key] for key in keys]))

    def _best_piece(self, takes: list[tuple[Family, int, int]], home: Family, step: int) -> Piece:
        """The clearest take, from this very place if there is one, or else from one with the same intonation."""

        def length(take: tuple[Family, int, int]) -> int:
            family, its_step, pair = take
            span = family.span(TARGET, pair, its_step)
            return span.stop - span.start

        usual = statistics.median(map(length, takes))

        def merit(take: tuple[Family, int, int]) -> tuple[bool, bool, float]:
            family, its_step, pair = take
            reading = self._grammar.readings[pair]
            clearness = reading.likeness[TARGET, its_step] - reading.misfits[TARGET, its_step] / 10
            clearness -= abs(length(take) - usual) / usual  # an odd length is likely a bad cut
            same_tune = ((family, its_step) in self._endings) == ((home, step) in self._endings)
            return (family, its_step) == (home, step), same_tune, clearness

        family, its_step, pair = max(takes, key=merit)
        return cutting.part(self._targets[pair], self._heard[pair], family.span(TARGET, pair, its_step))

    def pattern(self, family: Family) -> Pattern:
        fillers = [self._grammar.fillers[family, slot] for slot in family.slots]
        pattern = Pattern([], [])
        places = {}
        steps = range(2 * len(family.slots) + 1)
        for step in steps:
            if step % 2:
                slot = family.orders[SOURCE][step // 2]
                places[slot] = len(pattern.slots)
                pattern.slots.append(self._class(fillers[slot]))
            elif (family, step) in self._listeners:
                pattern.slots.append(self._class(((family, step),)))
        for step in steps:
            if step % 2:
                slot = family.orders[TARGET][step // 2]
                forms = [self._best_piece(self._takes[filler], family, step) for filler in fillers[slot]]
                pattern.sayings.append(Saying(places[slot], list(forms)))
            elif family.has_words(TARGET, step):
                takes = [(family, step, pair) for pair in family.parses]
                pattern.sayings.append(Saying(None, [self._best_piece(takes, family, step)]))
        for pair, parse in family.parses.items():
            digits = [0] * len(pattern.slots)
            for slot, filler in enumerate(parse.fillers):
                digits[places[slot]] = fillers[slot].index(filler)
            pattern.wholes.setdefault(tuple(digits), cutting.whole(self._targets[pair], self._heard[pair]))
        return pattern
