"""Refusal limits for an encoder that has practised, from pairs that were kept out of its practice.

The usual limits suit phrases that differ by whole words. In a large pattern two sentences may differ by one short
sound, so the margin between them is no part of the doubt, and is only held to a limit.
"""

from array import array
from typing import NamedTuple

import numpy as np

from phrasebox.corpus.pair import Pair
from phrasebox.learning.alignment import warp
from phrasebox.learning.backgrounds import background
from phrasebox.learning.calibration import FIELD, QUIET, RULED_OUT, Impostors, alike
from phrasebox.learning.degrade import degrade
from phrasebox.learning.hearing import as_pressed
from phrasebox.learning.rules import Filler, Rules
from phrasebox.packing.listening import USUAL_SETTINGS, chain_owners
from phrasebox.parallel import spread
from phrasecore import refusal
from phrasecore.kernels import search

_SETTINGS = {
    search.BEAM: 4000,  # an unusual opening must not end the search
    search.SILENCE_COST: 110,  # or noise after the sentence is taken for an optional word
    refusal.MISFIT_WEIGHT: 20,  # or a long sentence is refused for any slurred word
    refusal.STRAY_WEIGHT: 80,
    refusal.EXPECTED_WEIGHT: 0,  # so that no doubt is negative
    refusal.MARGIN_WEIGHT: 0,
    refusal.BREVITY_WEIGHT: 0,
    refusal.QUIET_WEIGHT: 0,
    # Not chosen by the trials, which would put too much on them: a forgotten filler leaves a small margin, but a word
    # that the encoder never met may not.
    refusal.LEAST_MARGIN: 80,
    refusal.NOISE_MARGIN: 200,
}
_CONDITIONS = (QUIET,) * 3 + (FIELD,) * 6  # in which each pair is played
_SAME_WORD = 0.8
_WRONG_IN_QUIET, _WRONG_IN_NOISE = 0.03, 0.02  # of the known sentences; these noises are familiar from practice
_LET_THROUGH = 0.05  # of the unknown ones, in either condition
_MISFITS = 200, 250, 300, 400, 550  # to choose from; noise excuses a misfit, so a low one is a limit for quiet alone
_MOST_DOUBT = 6000  # even if no trial speaks for a limit
_BRIEF, _BRIEF_DOUBT = 28, 4300  # the frames that a word lacks to be a sentence, and the doubt that it may then have

Settings = dict[int, int]
Signs = tuple[int, ...]  # as `refusal.doubt` takes them; none if no sentence was found


class _Trial(NamedTuple):
    noisy: bool
    wrong: bool
    known: Signs
    unknown: Signs  # when one of its fillers is forgotten


def _namesakes(filler: Filler, rules: Rules) -> list[Filler]:
    """It, and the same word in other slots."""
    others = (other for slot in chain_owners(rules) if filler not in slot.fillers for other in slot.fillers)
    return [filler] + [
        other
        for other in others
        if any(warp(a.states @ b.states.T).mean() > _SAME_WORD for a in filler.chains for b in other.chains)
    ]


def _trials(rules: Rules, impostors: Impostors, pairs: list[Pair]) -> list[_Trial]:
    fillers: dict[Pair, list[Filler]] = {pair: [] for pair in pairs}
    for filler, pair in impostors.trials:
        fillers.get(pair, []).append(filler)
    meaningful = {filler for filler, _ in impostors.trials}
    namesakes = {filler: _namesakes(filler, rules) for filler in set().union(*fillers.values())}

    def trial(number: int) -> _Trial:
        random = np.random.default_rng(number)
        pair, condition = pairs[number // len(_CONDITIONS)], _CONDITIONS[number % len(_CONDITIONS)]
        pressed = as_pressed(pair.source.samples, random)
        noise = background(len(pressed), random)
        samples = degrade(pressed, noise, condition.snr_db, random, room=condition.room, narrow=False)
        known = impostors.play(samples, []).signs
        wrong = meaningful.intersection(impostors.taken_for()) != set(fillers[pair])
        forgotten = namesakes[fillers[pair][number % len(fillers[pair])]]
        return _Trial(condition == FIELD, wrong, known, impostors.play(samples, forgotten).signs)

    return list(spread(trial, range(len(pairs) * len(_CONDITIONS))))


def _doubts(settings: Settings, signs: list[Signs]) -> np.ndarray:
    words = array("I", (settings.get(index, 0) for index in range(search.SETTING_COUNT)))
    doubts = (refusal.doubt(words, *each) if each else None for each in signs)
    return np.array([RULED_OUT if doubt is None else doubt for doubt in doubts])


def _most_doubt(settings: Settings, trials: list[_Trial]) -> tuple[float, int]:
    """How much it gets right, and the highest limit that keeps the mistakes few in both conditions."""
    noisy, wrong = np.array([(trial.noisy, trial.wrong) for trial in trials]).T
    known = _doubts(settings, [trial.known for trial in trials])
    unknown = _doubts(settings, [trial.unknown for trial in trials])
    mistaken = np.where(wrong, known, RULED_OUT)
    limits = [
        np.quantile(doubts[condition], share, method="lower")
        for condition, most_wrong in ((~noisy, _WRONG_IN_QUIET), (noisy, _WRONG_IN_NOISE))
        for doubts, share in ((mistaken, most_wrong), (unknown, _LET_THROUGH))
    ]
    limit = int(np.clip(min(limits) - 1, 0, _MOST_DOUBT))
    right = ~wrong & (known <= limit)
    return right[noisy].mean() + right[~noisy].mean(), limit


def vet(rules: Rules, said: list[tuple[Filler, Pair]], unpractised: list[Pair]) -> None:
    """Set `settings`, `most_doubt` and `alike`, given each filler with each pair that says it."""
    rules.settings = dict(_SETTINGS)
    impostors = Impostors(rules, said)
    rules.alike = alike(impostors)
    trials = _trials(rules, impostors, unpractised)
    choices = [{refusal.MOST_MISFIT: misfit} for misfit in _MISFITS]
    outcomes = [_most_doubt(USUAL_SETTINGS | _SETTINGS | choice, trials) for choice in choices]
    (_, rules.most_doubt), best = max(zip(outcomes, choices, strict=True), key=lambda each: each[0][0])
    # A limit that suits long sentences would let any word pass for a short phrase beside them.
    rules.settings |= best | {refusal.BREVITY_WEIGHT: max(rules.most_doubt - _BRIEF_DOUBT, 0) // _BRIEF}
