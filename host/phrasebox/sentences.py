"""Sentences by their pattern and fillers: hearing one as the board does, and joining one from the user's sources."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from phrasebox.corpus.pair import Pair, Recording
from phrasebox.learning.hearing import as_pressed
from phrasebox.origins import SAMPLES_A_MS, Origins, Stretch
from phrasebox.pressing import press
from phrasecore.decoder import TRANSLATED
from phrasecore.translator import Translator

_FADE = 64  # samples


class Sentence(NamedTuple):
    pattern: int
    fillers: tuple[int, ...]  # one for each slot


def sentence_heard(translator: Translator, origins: Origins, samples: np.ndarray) -> Sentence | None:
    """What the board takes a recording for, whether or not it may say that."""
    press(translator, as_pressed(samples, np.random.default_rng(0)))
    decoder = translator.decoder
    if decoder.verdict() != TRANSLATED:
        return None
    sizes = [len(parts) for parts in origins.slots(decoder.pattern)]
    return Sentence(decoder.pattern, tuple(map(int, np.unravel_index(decoder.sentence, sizes, order="F"))))


class Archive:
    """The recordings of some pairs, found by their sound files and not by their names."""

    def __init__(self, pairs: Iterable[Pair], *, targets: bool = True) -> None:
        self._files: dict[str, list[tuple[Stretch, Recording, Pair]]] = defaultdict(list)
        for pair in pairs:
            for recording in (pair.source, pair.target) if targets else (pair.source,):
                self._files[recording.fingerprint].append((Stretch.of(recording), recording, pair))

    def find(self, stretch: Stretch) -> tuple[Recording, Pair] | None:
        """The recording that holds nearly all of it, with the first pair that has that recording."""
        for whole, recording, pair in self._files[stretch.fingerprint]:
            if stretch.overlap(whole) > 0.8 * stretch.length:
                return recording, pair
        return None

    def cut(self, stretch: Stretch) -> np.ndarray | None:
        if not (found := self.find(stretch)):
            return None
        start, end = (max(time * SAMPLES_A_MS - found[0].offset, 0) for time in (stretch.start, stretch.end))
        return found[0].samples[start:end]

    def joined(self, parts: Iterable[Sequence[Stretch]]) -> np.ndarray | None:
        """Each part's take of middling length, which is the least likely to be badly cut. None if one is not here."""
        pieces = []
        for takes in parts:
            cuts = sorted((cut for cut in map(self.cut, takes) if cut is not None), key=len)
            if not cuts:
                return None
            cut = cuts[len(cuts) // 2]
            from_an_end = np.minimum(np.arange(len(cut)), np.arange(len(cut))[::-1])
            pieces.append((cut * np.minimum(from_an_end / _FADE, 1)).astype(np.int16))
        return np.concatenate(pieces) if pieces else None
