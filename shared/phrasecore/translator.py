"""The whole pipeline: `start`, `push` each frame while the button is held, `finish`, then drain `voice`."""

from micropython import const

from phrasecore import dictionary
from phrasecore.decoder import PATTERN, TOO_LONG, TRANSLATED, Decoder
from phrasecore.dictionary import Dictionary
from phrasecore.encoder import Encoder
from phrasecore.features import HOP, Features
from phrasecore.kernels import Kernels
from phrasecore.voice import Voice

MOST_FRAMES = const(800)  # 15 s of speech, and a second of hesitation around it


class Translator:
    def __init__(self, book: Dictionary, kernels: Kernels) -> None:
        # The largest buffer first, while the heap is still in one piece.
        self.encoder = Encoder(book.load(dictionary.ENCODER), kernels)
        self.decoder = Decoder(book, self.encoder.width, self.encoder.delay, MOST_FRAMES, kernels)
        self.features = Features(book.load(dictionary.FRONT_END), kernels)
        self.voice = Voice(book, kernels)
        self.pieces: list[int] = []
        self._zeros = bytearray(2 * HOP)
        self._frames = 0

    def start(self) -> None:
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
        """Return a status of `phrasecore.decoder`. `pieces` and `voice` then hold the translation, if any."""
        decoder = self.decoder
        if decoder.in_speech():
            for _ in range(self.encoder.delay):
                self._listen(self._zeros)
        status = TOO_LONG if self._frames > MOST_FRAMES else decoder.verdict()
        self.pieces = []
        if status == TRANSLATED:
            _, first, end = decoder.patterns[decoder.pattern * PATTERN : (decoder.pattern + 1) * PATTERN]
            self.pieces = self.voice.pieces(decoder.pattern, decoder.sentence, first, end)
        self.voice.start(self.pieces)
        return status

    def _listen(self, samples: bytearray | memoryview) -> None:
        self.features.push(samples)
        self.encoder.push(self.features.frame)
        self.decoder.push(self.encoder.vector, self.features.level())
