"""Refusal limits for an encoder that has practised, from pairs that were kept out of its practice.

The usual weights suit phrases that differ by whole words. Two sentences of a pattern may differ by one short filler,
which hardly moves their mean cost, so here the doubt goes by the part that fits worst.
"""

from array import array
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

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
    refusal.PART_WEIGHT: 60,
    refusal.MISFIT_WEIGHT: 55,
    refusal.MARGIN_WEIGHT: 70,
    refusal.STRAY_WEIGHT: 130,
    refusal.NOISE_WEIGHT: 15,
    refusal.COST_WEIGHT: 0,
    refusal.EXPECTED_WEIGHT: 0,
    refusal.BREVITY_WEIGHT: 0,
    refusal.QUIET_WEIGHT: 0,
    refusal.LEAST_MARGIN: 70,
    refusal.NOISE_MARGIN: 100,
    refusal.OPENING_EXTRA: refusal.DECISIVE_MARGIN,  # out of reach: practice makes even half a word a clear winner
}
_CONDITIONS = (QUIET,) * 3 + (FIELD,) * 6  # in which each pair is played
_SAME_WORD = 0.8
_MOST_WRONG = 0.027  # of the known sentences in noise, where most mistakes are made
_ODDS_DOUBT = 2200  # over which the odds of a wrong answer rise e times
_LET_THROUGH = 0.05  # of the unknown ones
# A forgotten filler is easier to refuse than a near miss that the encoder never met. So the trials may raise the limit
# past the usual one only as far as it takes to hear so many sentences in noise, as with many speakers.
_USUAL_DOUBT, _HEARD_IN_NOISE, _MOST_DOUBT = 3600, 0.6, 9000
_BRIEF, _BRIEF_DOUBT = 28, 3000  # the frames that a word lacks to be a sentence, and the doubt that it may then have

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


def _doubts(signs: list[Signs]) -> np.ndarray:
    settings = USUAL_SETTINGS | _SETTINGS
    words = array("I", (settings.get(index, 0) for index in range(search.SETTING_COUNT)))
    doubts = (refusal.doubt(words, *each) if each else None for each in signs)
    return np.array([RULED_OUT if doubt is None else min(doubt, RULED_OUT) for doubt in doubts])


def _seldom_wrong(doubts: np.ndarray, wrong: np.ndarray) -> int:
    """The highest limit with few wrong answers. Those are too few to count, so a curve through all gives the risk."""
    possible = doubts < RULED_OUT

    def risks(midpoint: float) -> np.ndarray:
        return special.expit((doubts - midpoint) / _ODDS_DOUBT) * possible

    mistakes = np.clip(wrong[possible].sum(), 0.5, possible.sum() - 0.5)
    risk = risks(optimize.brentq(lambda midpoint: risks(midpoint).sum() - mistakes, -5 * RULED_OUT, 5 * RULED_OUT))
    shares = (doubts <= doubts[:, None]) @ risk / len(doubts)
    return int(doubts[shares > _MOST_WRONG].min(initial=RULED_OUT)) - 1


def _most_doubt(trials: list[_Trial]) -> int:
    noisy, wrong = np.array([(trial.noisy, trial.wrong) for trial in trials]).T
    known, unknown = _doubts([trial.known for trial in trials]), _doubts([trial.unknown for trial in trials])
    if not (right := known[noisy & ~wrong]).size or right.min() == RULED_OUT:
        return _BRIEF_DOUBT
    limit = min(
        _seldom_wrong(known[noisy], wrong[noisy]),
        np.quantile(unknown, _LET_THROUGH, method="lower") - 1,
        max(np.quantile(right, _HEARD_IN_NOISE), _USUAL_DOUBT),
    )
    return int(np.clip(limit, 0, _MOST_DOUBT))


def vet(rules: Rules, said: list[tuple[Filler, Pair]], unpractised: list[Pair]) -> None:
    """Set `settings`, `most_doubt` and `alike`, given each filler with each pair that says it."""
    rules.settings = dict(_SETTINGS)
    impostors = Impostors(rules, said)
    rules.alike = alike(impostors, _BRIEF_DOUBT)
    rules.most_doubt = _most_doubt(_trials(rules, impostors, unpractised))
    # A limit that suits long sentences would let any word pass for a short phrase beside them.
    rules.settings[refusal.BREVITY_WEIGHT] = max(rules.most_doubt - _BRIEF_DOUBT, 0) // _BRIEF
