"""Refusal limits for an encoder that has practised, from pairs that were kept out of its practice.

The usual limits suit phrases that differ by whole words. In a large pattern two sentences may differ by one short
sound, so the margin between them gets a limit of its own, and the doubt is left to catch unknown words.
"""

import numpy as np

from phrasebox.corpus.pair import Pair
from phrasebox.learning.calibration import FIELD, QUIET, RULED_OUT, Impostors
from phrasebox.learning.hearing import Condition
from phrasebox.learning.rules import Filler, Rules
from phrasecore import refusal
from phrasecore.kernels import search

_SETTINGS = {
    search.BEAM: 4000,  # an unusual opening must not end the search
    search.SILENCE_COST: 110,  # or noise after the sentence is taken for an optional word
    refusal.MISFIT_WEIGHT: 40,  # or a long sentence is refused for any slurred word
    refusal.MARGIN_WEIGHT: 0,
    refusal.LEAST_MARGIN: 0,
}
_TRIALS = {QUIET: 2, FIELD: 4}  # of each pair
_WRONG, _LET_THROUGH = 0.025, 0.05  # of the known sentences, and of the unknown ones in either condition
_LEAST_MARGIN = 60
_IN_NOISE = 2  # times as much again, if the noise is as loud as the speech
_IN_THE_FIELD = 1 + _IN_NOISE / 2


def vet(rules: Rules, said: list[tuple[Filler, Pair]], unpractised: list[Pair]) -> None:
    """Set `settings` and `most_doubt`, given each filler with each pair that says it."""
    rules.settings = dict(_SETTINGS)
    impostors = Impostors(rules, said)
    fillers: dict[Pair, list[Filler]] = {pair: [] for pair in unpractised}
    for filler, pair in impostors.trials:
        fillers.get(pair, []).append(filler)
    meaningful = {filler for filler, _ in impostors.trials}

    def most_doubt(condition: Condition) -> int:
        trials = [*fillers.items()] * _TRIALS[condition]
        random = np.random.default_rng(0)
        doubts = [impostors.doubt(own[random.integers(len(own))], pair, condition) for pair, own in trials]
        return int(np.quantile(doubts, _LET_THROUGH))

    rules.most_doubt = min(RULED_OUT - 1, *map(most_doubt, _TRIALS))

    def mistake(pair: Pair, condition: Condition) -> float:
        """The least margin, in quiet, that would have kept it from being said."""
        spoken = impostors.doubt(None, pair, condition) <= rules.most_doubt
        wrong = spoken and meaningful.intersection(impostors.taken_for()) != set(fillers[pair])
        return wrong * impostors.margin / (_IN_THE_FIELD if condition == FIELD else 1)

    mistakes = [mistake(pair, condition) for condition, times in _TRIALS.items() for pair in unpractised * times]
    least = max(_LEAST_MARGIN, int(np.quantile(mistakes, 1 - _WRONG)) + 1)
    rules.settings |= {refusal.LEAST_MARGIN: least, refusal.NOISE_MARGIN: _IN_NOISE * least}
