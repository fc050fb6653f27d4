"""Pairs to rules for the packer, by the paper's method."""

import numpy as np

from phrasebox.corpus.pair import Pair
from phrasebox.learning import cutting
from phrasebox.learning.calibration import calibrate
from phrasebox.learning.family import SOURCE, TARGET
from phrasebox.learning.hearing import Heard
from phrasebox.learning.learner import Progress
from phrasebox.learning.listeners import listeners_of
from phrasebox.learning.models import Key
from phrasebox.learning.network import Network
from phrasebox.learning.rules import Filler, FillerClass, Pattern, Piece, Rules, Saying
from phrasebox.pairwise.comparison import Comparisons
from phrasebox.pairwise.parts import spans
from phrasebox.pairwise.rule import FIXED, Rule, shape
from phrasebox.pairwise.rulebook import Rulebook
from phrasebox.pairwise.selection import Selection, select
from phrasecore.features import HOP

_LEAST_FRAMES = 2


class _Assembler:
    """The selected rules as the board has them. The paper has no classes, so one class holds every filler."""

    def __init__(self, selection: Selection, comparisons: Comparisons, pairs: list[Pair], heard: list[list[Heard]]):
        self._selection, self._utterances, self._pairs, self._heard = selection, comparisons.utterances, pairs, heard

    def _frames(self, language: int, rule: Rule) -> list[slice]:
        """Each fixed part among the frames of speech, which leave out pauses."""
        heard, layout = self._heard[language][rule.pair], rule.layouts[language]
        utterance, body = self._utterances[language][rule.pair], heard.body()

        def frame(step: int) -> int:
            if step in (0, len(layout)):
                return body.stop if step else body.start
            return int(np.searchsorted(heard.frames, round(utterance.sample(step) / HOP)))

        found = []
        for first, end in spans(layout, FIXED):
            start = max(min(frame(first), len(heard) - _LEAST_FRAMES), 0)
            found.append(slice(start, min(max(frame(end), start + _LEAST_FRAMES), len(heard))))
        return found

    def _whole(self, rule: Rule) -> Piece:
        return cutting.whole(self._pairs[rule.pair].target, self._heard[TARGET][rule.pair])

    def _pieces(self, rule: Rule) -> list[Piece]:
        recording, heard = self._pairs[rule.pair].target, self._heard[TARGET][rule.pair]
        return [cutting.part(recording, heard, span) for span in self._frames(TARGET, rule)]

    def takes(self) -> dict[Key, list[tuple[int, slice]]]:
        """By a rule's first take and the number of a fixed part."""
        takes: dict[Key, list[tuple[int, slice]]] = {}
        for group in (*self._selection.phrases, *self._selection.fillers, *self._selection.forms):
            for take in group:
                for number, span in enumerate(self._frames(SOURCE, take)):
                    takes.setdefault((group[0], number), []).append((take.pair, span))
        return takes

    def rules(self, network: Network, listeners: dict[Key, Filler]) -> Rules:
        fillers = FillerClass([listeners[filler, 0] for filler, *_ in self._selection.fillers])
        said: list[Piece | None] = [self._pieces(filler)[0] for filler, *_ in self._selection.fillers]
        numbers = {take: number for number, group in enumerate(self._selection.fillers) for take in group}
        patterns = []
        for takes in self._selection.forms:
            form = takes[0]
            source, target = map(shape, form.layouts)
            pieces = iter(self._pieces(form))
            pattern = Pattern(
                [
                    FillerClass([listeners[form, source.count(FIXED, 0, place)]]) if mark == FIXED else fillers
                    for place, mark in enumerate(source)
                ],
                [
                    Saying(None, [next(pieces)]) if mark == FIXED else Saying(source.index(mark), said)
                    for mark in target
                ],
            )
            for take in takes:
                digits = tuple(0 if mark == FIXED else numbers[take.part(mark)] for mark in source)
                pattern.wholes.setdefault(digits, self._whole(take))
            patterns.append(pattern)
        phrases = [(listeners[phrase, 0], self._whole(phrase)) for phrase, *_ in self._selection.phrases]
        return Rules(network, phrases, patterns)


def learn_rules(network: Network, pairs: list[Pair], heard: list[list[Heard]], progress: Progress) -> Rules:
    comparisons = Comparisons(pairs)
    rulebook = Rulebook(comparisons)
    for done in range(len(pairs)):
        progress("Comparing pairs", done, len(pairs))
        rulebook.learn_next_pair()
    progress("Tuning", 0, 1)
    assembler = _Assembler(select(rulebook), comparisons, pairs, heard)
    takes = assembler.takes()
    tuned, listeners = listeners_of(network, takes, heard[SOURCE])
    rules = assembler.rules(tuned, listeners)
    calibrate(rules, [(listeners[key], pairs[pair]) for key in takes for pair, _ in takes[key]])
    return rules
