"""What one direction of a dictionary hears and says, asked of the board's own code."""

import numpy as np

from phrasebox.origins import Origins
from phrasebox.sentences import Sentence, sentence_heard
from phrasecore import dictionary, voice
from phrasecore.bars import is_barred
from phrasecore.decoder import PATTERN
from phrasecore.dictionary import Dictionary
from phrasecore.translator import Translator

_BLOCK_SAMPLES = 4096


class Device:
    def __init__(self, book: Dictionary, translator: Translator, origins: Origins) -> None:
        self._book, self._translator, self._origins = book, translator, origins

    def hears(self, samples: np.ndarray) -> Sentence | None:
        return sentence_heard(self._translator, self._origins, samples)

    def pieces(self, sentence: Sentence) -> list[int]:
        """Of its translation, even if it is barred. There are none if the dictionary has no speech for it."""
        return self._translator.voice.pieces(sentence.pattern, self._number(sentence), *self._entries(sentence.pattern))

    def is_barred(self, sentence: Sentence) -> bool:
        return is_barred(self._book, sentence.pattern, self._number(sentence))

    def forms(self, pattern: int) -> list[list[int]]:
        """For each step of its translation, each filler's piece, or `voice.NO_PIECE` or `voice.UNSAID`."""
        entries = (
            self._book.words(dictionary.WORD_ORDER, n * voice.ORDER, voice.ORDER)
            for n in range(*self._entries(pattern))
        )
        return [list(self._book.words(dictionary.FORMS, first, fillers)) for _, fillers, first in entries]

    def speech(self, pieces: list[int]) -> np.ndarray:
        player = self._translator.voice
        player.start([piece for piece in pieces if piece != voice.NO_PIECE])
        block, speech = bytearray(2 * _BLOCK_SAMPLES), bytearray()
        while count := player.fill(block):
            speech += block[: 2 * count]
        return np.frombuffer(speech, "<i2")

    def _entries(self, pattern: int) -> tuple[int, int]:
        _, first, end = self._translator.decoder.patterns[pattern * PATTERN : (pattern + 1) * PATTERN]
        return first, end

    def _number(self, sentence: Sentence) -> int:
        sizes = [len(parts) for parts in self._origins.slots(sentence.pattern)]
        return int(np.ravel_multi_index(sentence.fillers, sizes, order="F"))
