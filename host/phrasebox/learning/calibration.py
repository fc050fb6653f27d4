"""How much doubt this phrasebook can bear, found by playing its own phrases to it as if they were never taught."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from phrasebox.corpus.pair import Pair
from phrasebox.learning.hearing import Condition, as_pressed, in_the_field
from phrasebox.learning.rules import Filler, Rules
from phrasebox.packing.fitting import without_speech
from phrasebox.packing.listening import chain_owners, listening_sections
from phrasecore.dictionary import Dictionary
from phrasecore.features import HOP
from phrasecore.kernels import Kernels
from phrasecore.translator import Translator

USUAL_DOUBT = 2000  # lets about one unknown phrase in twenty through, over many phrasebooks
_CONDITIONS = (Condition(100, 45, room=False), Condition(100, 10, room=True))
_MOST_TRIALS = 120
_TRUST = 0.3
_RULED_OUT = 10_000
_LET_THROUGH = 0.05


@contextmanager
def _forgetting(filler: Filler, rules: Rules, chains: np.ndarray) -> Iterator[None]:
    """Each of the filler's chains is replaced by a neighbour from its class, which keeps them in order."""
    before = chains.copy()
    first = 0
    for owners in chain_owners(rules).values():
        others = np.flatnonzero([owner is not filler for owner in owners])
        if len(others) < len(owners):
            nearest = others[np.minimum(np.searchsorted(others, range(len(owners))), len(others) - 1)]
            chains[first : first + len(owners)] = before[first + nearest]
        first += len(owners)
    yield
    chains[:] = before


def _impostor_doubts(rules: Rules, said: list[tuple[Filler, Pair]]) -> np.ndarray:
    random = np.random.default_rng(0)
    choices = {filler for slot in chain_owners(rules) if len(slot.fillers) > 1 for filler in slot.fillers}
    choices -= {slot.fillers[0] for slot in chain_owners(rules) if len(slot.fillers) == 1}
    trials = [trial for trial in said if trial[0] in choices]
    translator = Translator(Dictionary(io.BytesIO(without_speech(rules, listening_sections(rules)))), Kernels())
    chains = np.frombuffer(translator.decoder.chains, "<u4").reshape(-1, 2)
    voices = [pair.target.samples for _, pair in said]
    doubts = []
    for number in random.permutation(len(trials))[:_MOST_TRIALS]:
        filler, pair = trials[number]
        with _forgetting(filler, rules, chains):
            for condition in _CONDITIONS:
                samples = in_the_field(as_pressed(pair.source.samples, random), condition, voices, random)
                translator.start()
                for hop in samples[: len(samples) // HOP * HOP].reshape(-1, HOP):
                    translator.push(hop)
                translator.finish()
                doubts.append(_RULED_OUT if translator.decoder.doubt is None else translator.decoder.doubt)
    return np.array(doubts)


def calibrate(rules: Rules, said: list[tuple[Filler, Pair]]) -> int:
    """The usual limit, moved part of the way that the trials suggest: they are few, and easier than real strangers."""
    doubts = np.minimum(_impostor_doubts(rules, said), _RULED_OUT)
    if len(doubts) < 1 / _LET_THROUGH:
        return USUAL_DOUBT
    return USUAL_DOUBT + int(np.clip(_TRUST * (np.quantile(doubts, _LET_THROUGH) - USUAL_DOUBT), -500, 300))
