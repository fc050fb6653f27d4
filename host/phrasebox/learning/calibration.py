"""How much doubt this phrasebook can bear, found by playing its own phrases to it as if they were never taught."""

import io
import itertools
import math
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from phrasebox.corpus.pair import Pair
from phrasebox.learning.hearing import Condition, as_pressed, in_the_field
from phrasebox.learning.rules import Filler, Rules
from phrasebox.packing.fitting import without_speech
from phrasebox.packing.listening import USUAL_SETTINGS, chain_owners, listening_sections, place_values
from phrasebox.pressing import press
from phrasebox.viper import compiled_kernels
from phrasecore import refusal
from phrasecore.decoder import Decoder
from phrasecore.dictionary import Dictionary
from phrasecore.translator import Translator

USUAL_DOUBT = 5550  # lets about one unknown phrase in twenty-five through, over many phrasebooks
QUIET, FIELD = Condition(100, 45, room=False), Condition(100, 10, room=True)
_MOST_TRIALS = 120
_TRUST = 0.3
RULED_OUT = 20_000
_LET_THROUGH = 0.1
_USUAL_IMPOSTOR = 6500  # the doubt that so many trials stay under, in a usual phrasebook
_FILLER_DOUBT, _FILLER_MARGIN_WEIGHT, _FILLER_MARGIN = 300, 100, 70
_ALIKE_DOUBT = 4500  # with which one phrase would be taken for another


class Impostors:
    """The board's own decoder, made to forget one filler at a time."""

    def __init__(self, rules: Rules, said: list[tuple[Filler, Pair]]) -> None:
        self._rules, self._owners = rules, chain_owners(rules)
        self._random = np.random.default_rng(0)
        self._voices = [pair.target.samples for _, pair in said]
        self._translator = Translator(
            Dictionary(io.BytesIO(without_speech(rules, listening_sections(rules)))), compiled_kernels()
        )
        self._chains = np.frombuffer(self._translator.decoder.chains, "<u4").reshape(-1, 2)
        self._all_chains = self._chains.copy()
        fixed = {slot.fillers[0] for slot in self._owners if len(slot.fillers) == 1}
        self.trials = [(filler, pair) for filler, pair in said if filler not in fixed]

    def _forget(self, fillers: Collection[Filler]) -> None:
        """Each of its chains is replaced by a neighbour from its class, which keeps them in order."""
        first = 0
        for owners in self._owners.values():
            others = np.flatnonzero([owner not in fillers for owner in owners])
            others = others if len(others) else np.arange(len(owners))
            nearest = others[np.minimum(np.searchsorted(others, range(len(owners))), len(others) - 1)]
            self._chains[first : first + len(owners)] = self._all_chains[first + nearest]
            first += len(owners)

    def doubt(self, filler: Filler | None, pair: Pair, condition: Condition) -> int:
        pressed = as_pressed(pair.source.samples, self._random)
        decoder = self.play(in_the_field(pressed, condition, self._voices, self._random), [filler] if filler else [])
        return RULED_OUT if decoder.doubt is None else decoder.doubt

    def play(self, samples: np.ndarray, forgotten: Collection[Filler]) -> Decoder:
        self._forget(forgotten)
        press(self._translator, samples)
        return self._translator.decoder

    def taken_for(self) -> list[Filler]:
        """The fillers of the last trial's best sentence."""
        decoder = self._translator.decoder
        if decoder.pattern < 0:
            return []
        pattern = self._rules.all_patterns[decoder.pattern]
        places = zip(pattern.slots, place_values(pattern), strict=True)
        return [slot.fillers[decoder.sentence // value % len(slot.fillers)] for slot, value in places]


def _most_doubt(impostors: Impostors) -> int:
    """The usual limit, moved part of the way that the trials suggest: they are few, and easier than real strangers."""
    chosen = [impostors.trials[int(n)] for n in np.random.default_rng(0).permutation(len(impostors.trials))]
    doubts = [impostors.doubt(*trial, condition) for trial in chosen[:_MOST_TRIALS] for condition in (QUIET, FIELD)]
    if len(doubts) < 1 / _LET_THROUGH:
        return USUAL_DOUBT
    trust = _TRUST * (len(doubts) / (2 * _MOST_TRIALS)) ** 2
    return USUAL_DOUBT + int(np.clip(trust * (np.quantile(doubts, _LET_THROUGH) - _USUAL_IMPOSTOR), -300, 800))


def alike(impostors: Impostors, least_doubt: int = _ALIKE_DOUBT) -> list[tuple[Pair, Pair]]:
    """The pairs that may be mistaken for each other, the most alike first."""
    pairs_of, fillers_of = defaultdict(list), defaultdict(set)
    for filler, pair in impostors.trials:
        pairs_of[filler].append(pair)
        fillers_of[pair].add(filler)
    found: dict[frozenset[Filler], tuple[int, Pair, Pair]] = {}
    for filler, pairs in pairs_of.items():
        given_back = impostors.doubt(None, pairs[0], QUIET) < RULED_OUT and filler in impostors.taken_for()
        doubt = impostors.doubt(filler, pairs[0], QUIET)
        if doubt <= least_doubt or (not given_back and len(pairs_of[filler]) == 1):
            for rival in (
                each for each in impostors.taken_for() if each in pairs_of and each not in fillers_of[pairs[0]]
            ):
                # The two pairs that differ least show best what is meant.
                twos = itertools.product(pairs, pairs_of[rival])
                one, other = min(twos, key=lambda two: len(fillers_of[two[0]] ^ fillers_of[two[1]]))
                found.setdefault(frozenset((filler, rival)), (doubt, one, other))
    return [(pair, other) for _, pair, other in sorted(found.values(), key=lambda each: each[0])]


def calibrate(rules: Rules, said: list[tuple[Filler, Pair]]) -> None:
    """Set `most_doubt`, `settings` and `alike`, given each filler with each pair that says it."""
    impostors = Impostors(rules, said)
    rules.most_doubt, rules.alike = _most_doubt(impostors), alike(impostors)
    if rules.patterns:
        # An untaught filler hardly spoils a sentence's fit, so less doubt is allowed, and a small margin adds more.
        rules.settings[refusal.MARGIN_WEIGHT] = USUAL_SETTINGS[refusal.MARGIN_WEIGHT] + _FILLER_MARGIN_WEIGHT
        rules.settings[refusal.LEAST_MARGIN] = _FILLER_MARGIN  # two fillers may differ by one faint sound
        rules.most_doubt -= _FILLER_DOUBT + _FILLER_MARGIN_WEIGHT * math.isqrt(refusal.DECISIVE_MARGIN)
