"""A sentence to its pieces of target speech, and pieces to joined samples at 16 kHz."""

from micropython import const

from phrasecore import dictionary
from phrasecore.dictionary import Dictionary, zeros
from phrasecore.kernels import Kernels
from phrasecore.kernels.speech import (
    KILOHERTZ,
    LENGTH,
    NIBBLE,
    NIBBLES,
    PHASE,
    PHASES,
    PLAYED,
    PLAYER,
    RECENT,
    STEP,
    TAPS,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

# Records, in words.
ORDER = const(3)  # place value, fillers, first form
WHOLE = const(3)  # pattern, sentence, piece; sorted
PIECE = const(6)  # offset in the speech, samples at 16 kHz, kHz, first ADPCM step, recording, its first sample
NO_PIECE = const(0x3FFFFFFF)  # a filler with no counterpart in the target
UNSAID = const(0x3FFFFFFE)  # a form that makes its sentence a refusal
ECHO = const(2)  # a pattern's first and end entries in the word order, for saying it back

_BLOCK_BYTES = const(256)


class Voice:
    def __init__(self, book: Dictionary, kernels: Kernels) -> None:
        self._book = book
        self._kernels = kernels
        self._tables = book.load(dictionary.RESAMPLER)
        self._block = bytearray(_BLOCK_BYTES)
        self._player = zeros(PLAYER)
        self._player[NIBBLES] = 2 * _BLOCK_BYTES
        self._queue: list[array[int]] = []
        self._offset = 0

    def pieces(self, pattern: int, sentence: int, first: int, end: int) -> list[int]:
        """What to play: a recording of that very sentence if there is one, or its parts in the target's order.

        Nothing, if the sentence must not be said.
        """
        book = self._book
        low, high = 0, book.span(dictionary.WHOLES)[1] // (4 * WHOLE)
        while low < high:
            middle = (low + high) // 2
            whole = book.words(dictionary.WHOLES, middle * WHOLE, WHOLE)
            if (whole[0], whole[1]) == (pattern, sentence):
                return [whole[2]]
            if (whole[0], whole[1]) < (pattern, sentence):
                low = middle + 1
            else:
                high = middle
        pieces = []
        for entry in range(first, end):
            place_value, fillers, forms = book.words(dictionary.WORD_ORDER, entry * ORDER, ORDER)
            piece = book.words(dictionary.FORMS, forms + sentence // place_value % fillers, 1)[0]
            if piece == UNSAID:
                return []
            if piece != NO_PIECE:
                pieces.append(piece)
        return pieces

    def echo(self, pattern: int, sentence: int) -> list[int]:
        """The pieces that say a sentence back in the source language. Echoes are numbered on from the patterns."""
        patterns = self._book.span(dictionary.ECHOES)[1] // (4 * ECHO)
        return self.pieces(patterns + pattern, sentence, *self._book.words(dictionary.ECHOES, pattern * ECHO, ECHO))

    def start(self, pieces: list[int]) -> None:
        self._queue = [self._book.words(dictionary.PIECES, piece * PIECE, PIECE) for piece in reversed(pieces)]
        self._player[PLAYED] = self._player[LENGTH] = 0

    def fill(self, samples: bytearray) -> int:
        """Write the next int16 samples and return how many, which is fewer than fit only at the end."""
        player = self._player
        at, end = 0, len(samples) // 2
        while at < end:
            if player[PLAYED] == player[LENGTH]:
                if not self._queue:
                    break
                self._begin(self._queue.pop())
            if player[NIBBLE] == player[NIBBLES]:
                self._book.read_into(self._offset, self._block)
                self._offset += _BLOCK_BYTES
                player[NIBBLE] = 0
            at = self._kernels.play(self._block, self._tables, player, samples, at, end)
        return at

    def _begin(self, piece: "array[int]") -> None:
        player = self._player
        self._offset = self._book.span(dictionary.SPEECH)[0] + piece[0]
        player[LENGTH] = piece[1]
        player[KILOHERTZ] = piece[2]
        player[STEP] = piece[3]
        player[PLAYED] = 0
        player[NIBBLE] = player[NIBBLES]
        player[PHASE] = PHASES * (TAPS // 2 + 1)  # reads ahead until the first sample is mid-filter
        for tap in range(TAPS):
            player[RECENT + tap] = 32768
