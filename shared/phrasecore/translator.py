"""The whole pipeline: `start`, `push` each frame while the button is held, `finish`, then drain `voice`."""

from micropython import const

from phrasecore import dictionary
from phrasecore.bars import is_barred
from phrasecore.decoder import PATTERN, TOO_LONG, TRANSLATED, UNKNOWN, Decoder
from phrasecore.dictionary import Dictionary
from phrasecore.encoder import Encoder
from phrasecore.features import HOP, Features
from phrasecore.kernels import Kernels
from phrasecore.voice import Voice

MOST_FRAMES = const(800)  # 15 s of speech, and a second of hesitation around it


class Translator:
    def __init__(self, book: Dictionary, kernels: Kernels, other: "Translator | None" = None) -> None:
        """`other` is the other direction's. The two then share what they can, and only one may listen at a time."""
        self._book = book
        # The largest buffer first, while the heap is still in one piece.
        self.encoder: Encoder = other.encoder if other else Encoder(book.load(dictionary.ENCODER), kernels)
        lender = other.decoder if other else None
        self.decoder: Decoder = Decoder(book, self.encoder.width, self.encoder.delay, MOST_FRAMES, kernels, lender)
        self.features: Features = other.features if other else Features(book.load(dictionary.FRONT_END), kernels)
        self.voice = Voice(book, kernels)
        self.pieces: list[int] = []
        self.echo: list[int] = []  # to be played first, and confirmed
        self._zeros: bytearray = other._zeros if other else bytearray(2 * HOP)
        self._frames = 0

    def start(self) -> None:
        self.encoder.tune(self._book)
        self.features.reset()
        self.encoder.reset()
        self.decoder.reset()
        self._frames = 0

    def push(self, samples: bytearray | memoryview) -> None:
        """Listen to HOP int16 samples. Allocates nothing."""
        self._frames += 1
        if self._frames <= MOST_FRAMES:
            self._listen(samples)

    def finish(self) -> str:
        """Return a status of `phrasecore.decoder`. `pieces`, `echo` and `voice` then hold the translation, if any."""
        decoder = self.decoder
        if decoder.in_speech():
            for _ in range(self.encoder.delay):
                self._listen(self._zeros)
        status = TOO_LONG if self._frames > MOST_FRAMES else decoder.verdict()
        self.pieces, self.echo = self._wording(decoder.pattern, decoder.sentence) if status == TRANSLATED else ([], [])
        self.voice.start(self.pieces)
        return UNKNOWN if status == TRANSLATED and not self.pieces else status

    def _wording(self, pattern: int, sentence: int) -> tuple[list[int], list[int]]:
        if is_barred(self._book, pattern, sentence):
            return [], []
        _, first, end = self.decoder.patterns[pattern * PATTERN : (pattern + 1) * PATTERN]
        pieces = self.voice.pieces(pattern, sentence, first, end)
        if not pieces or dictionary.ECHOES not in self._book.sections:
            return pieces, []
        echo = self.voice.echo(pattern, sentence)
        return pieces if echo else [], echo

    def _listen(self, samples: bytearray | memoryview) -> None:
        self.features.push(samples)
        self.encoder.push(self.features.frame)
        self.decoder.push(self.encoder.vector, self.features.level())


def translators(book: Dictionary, kernels: Kernels) -> list[Translator]:
    """One for each direction."""
    first = Translator(book, kernels)
    return [first] + [Translator(reverse, kernels, first) for reverse in book.directions()[1:]]
