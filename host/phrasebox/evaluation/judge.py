"""Whether an answer says what the interpreter said, as far as sound alone can tell."""

from typing import Literal

import numpy as np

from phrasebox.corpus.pair import Pair
from phrasebox.learning.adaptation import evened
from phrasebox.learning.alignment import warp, worst_run
from phrasebox.learning.hearing import hear
from phrasebox.learning.network import shipped_network
from phrasebox.phrasebook import Translation
from phrasecore.features import RATE

Verdict = Literal["right", "unsure", "wrong", "refused"]

_LIKENESS = 0.5  # a frame that matches less adds to the difference
# Takes of one word and of two words overlap between these; docs/review.md has the measurements.
SAME, DIFFERENT = 1.0, 6.0
_VOICE_SAMPLE = 100  # recordings


def vectors_of(recordings: list[np.ndarray]) -> list[np.ndarray]:
    """Of one speaker, without what all of that speaker's recordings have in common."""
    network, random = shipped_network(), np.random.default_rng(0)
    heard = [hear(network, samples, random) for samples in recordings]
    return evened([each.sounds[0][each.body() if len(each) else slice(0)] for each in heard])


def difference(one: np.ndarray, other: np.ndarray) -> float:
    """The worst stretch between two recordings' vectors. A mean would hide one changed word."""
    return worst_run(_LIKENESS - warp(one @ other.T)) if len(one) and len(other) else np.inf


def judge(answers: list[tuple[Pair, Translation]], learnt: list[Pair]) -> list[Verdict]:
    """Of the answers to pairs that were held back from `learnt`."""
    spoken = [(pair, translation) for pair, translation in answers if translation.translated]
    targets = list(dict.fromkeys(pair.target for pair in learnt))
    compared = [samples for pair, translation in spoken for samples in (translation.samples, pair.target.samples)]
    vectors = iter(vectors_of(compared + [each.samples for each in targets[:: 1 + len(targets) // _VOICE_SAMPLE]]))
    verdicts: dict[Translation, Verdict] = {}
    for pair, translation in spoken:
        found = difference(next(vectors), next(vectors))
        # The right recording was there to be played, so a doubtful match is some other phrase.
        had_it = pair.target in targets and len(translation.pieces) == 1
        if found <= SAME or _is_own_target(pair, translation):
            verdicts[translation] = "right"
        else:
            verdicts[translation] = "wrong" if had_it or found > DIFFERENT else "unsure"
    return [verdicts.get(translation, "refused") for _, translation in answers]


def _is_own_target(pair: Pair, translation: Translation) -> bool:
    target, (piece, *others) = pair.target, translation.pieces
    middle = (piece.start + piece.end) / 2 * RATE - target.offset
    return not others and piece.recording == target.name and 0 <= middle < len(target.samples)
