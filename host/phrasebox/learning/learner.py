"""Pairs to rules."""

from collections.abc import Callable

import numpy as np

from phrasebox.corpus.pair import Corpus, Unused
from phrasebox.learning.adaptation import adapt, unit
from phrasebox.learning.chains import chains_of
from phrasebox.learning.hearing import hear
from phrasebox.learning.rules import Filler, Piece, Rules, Thresholds

Progress = Callable[[str, int, int], None]


def learn_rules(corpus: Corpus, progress: Progress) -> tuple[Rules, list[Unused]]:
    random = np.random.default_rng(0)
    voices = [pair.target.samples for pair in corpus.pairs]
    heard = [hear(pair.source.samples, random, voices) for pair in corpus.pairs]
    projection = adapt((each.sounds, each.sounds.mean(0)) for each in heard)
    takes: dict = {}
    for pair, each in zip(corpus.pairs, heard, strict=True):
        takes.setdefault(pair.target, []).append(unit(projection(each.sounds).mean(0)))
    phrases = [(Filler([c.states for c in chains_of(t)]), Piece(r, 0, len(r.samples))) for r, t in takes.items()]
    return Rules(
        projection.network(), phrases, [], Thresholds(2000, 120, 200, 110, 0, 26, 500, 100, 1000, 256 - 25)
    ), []
