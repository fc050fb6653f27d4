"""Vectors to a pattern and its fillers, or a refusal."""

from micropython import const

from phrasecore import dictionary
from phrasecore.dictionary import Dictionary, zeros
from phrasecore.kernels import Kernels
from phrasecore.kernels.search import (
    BEGAN,
    CAPACITY,
    CODES,
    EXCUSED,
    FINDINGS,
    FRAME,
    KEY,
    LIMIT,
    LIVE,
    MARGIN,
    MISFIT,
    NEVER,
    NODES,
    SCORE,
    SENTENCE,
    SETTING_COUNT,
    SPEECH,
    SPOKEN,
    STRAY,
    TOKEN,
    TRAIL,
    VARIABLES,
    WAS_LEVEL,
)

TRANSLATED = "translated"
UNKNOWN = "unknown"
SILENCE = "silence"
TOO_LONG = "too_long"

# Settings that only the verdict reads.
MOST_MISFIT = const(10)
LEAST_MARGIN = const(11)
MOST_STRAY = const(12)
MOST_EXCESS = const(13)

PATTERN = const(3)  # words: its last node, then its first and end entries in the word order
_LEAST_SPEECH = const(4 * 256)


class Decoder:
    def __init__(self, book: Dictionary, width: int, delay: int, most_frames: int, kernels: Kernels) -> None:
        self._kernels = kernels
        self._width = width
        self._delay = delay
        self._codebook = book.load(dictionary.CODEBOOK)
        self._states = book.load(dictionary.STATES)
        self._chains = book.load(dictionary.CHAINS)
        self._slots = book.load(dictionary.SLOTS)
        self.patterns = book.words(dictionary.PATTERNS)
        self.search = book.words(dictionary.SETTINGS) + zeros(VARIABLES - SETTING_COUNT)
        self._products = bytearray(4 * 3 * CODES)
        self._counts = bytearray(4 * 64)
        self._tokens = zeros(TOKEN * self.search[CAPACITY])
        self._spare = zeros(TOKEN * self.search[CAPACITY])
        self._trail = bytearray(TRAIL * (most_frames + 2 * delay))
        self._findings = zeros(FINDINGS)
        # What `verdict` found.
        self.pattern = self.sentence = self.excess = self.misfit = self.margin = self.stray = 0

    def reset(self) -> None:
        search, tokens = self.search, self._tokens
        for node in range(search[NODES]):
            tokens[node * TOKEN + SCORE] = NEVER
        tokens[SCORE] = tokens[SENTENCE] = tokens[MISFIT] = tokens[BEGAN] = 0
        tokens[MARGIN] = NEVER
        search[LIVE] = search[NODES]
        search[LIMIT] = search[SPEECH] = search[FRAME] = 0
        for frame in range(self._delay):
            self._trail[frame * TRAIL + WAS_LEVEL] = 0

    def push(self, vector: bytearray, level: int) -> None:
        """`level` is the newest frame's, and `vector` lags it by the encoder's delay."""
        kernels, search, old, new = self._kernels, self.search, self._tokens, self._spare
        self._trail[(search[FRAME] + self._delay) * TRAIL + WAS_LEVEL] = level
        kernels.matmul(self._codebook, vector, self._products, 3 * CODES << 16 | self._width)
        kernels.weigh(vector, self._width, self._products, search, self._trail)
        kernels.advance(old, new, self._slots, self._chains, self._states, self._products, search)
        kernels.prune(new, self._counts, search)
        self._tokens = new
        self._spare = old

    def in_speech(self) -> bool:
        return self.search[SPEECH] > 32

    def verdict(self) -> str:
        """TRANSLATED only if one sentence explains all the speech, and clearly better than any other."""
        search, tokens, findings = self.search, self._tokens, self._findings
        self._kernels.review(self._trail, search, 0, search[FRAME] - 1, findings)
        if findings[SPOKEN] < _LEAST_SPEECH:
            return SILENCE
        best = rival = NEVER
        winner = 0
        for pattern in range(len(self.patterns) // PATTERN):
            token = self.patterns[pattern * PATTERN] * TOKEN
            score = tokens[token + SCORE]
            if score < best:
                best, rival, winner, self.pattern = score, best, token, pattern
            elif score < rival:
                rival = score
        if best == NEVER:
            self.misfit, self.margin = NEVER, 0
            return UNKNOWN
        self.sentence = tokens[winner + SENTENCE]
        self._kernels.review(self._trail, search, tokens[winner + BEGAN], tokens[winner + KEY], findings)
        self.excess = (best - findings[EXCUSED]) * 256 // (findings[SPOKEN] + 1)
        self.stray = findings[STRAY]
        self.misfit = tokens[winner + MISFIT] >> 16
        self.margin = min(rival - best, tokens[winner + MARGIN])
        fits = self.misfit <= search[MOST_MISFIT] and self.excess + 256 <= search[MOST_EXCESS]
        sure = self.stray <= search[MOST_STRAY] and self.margin >= search[LEAST_MARGIN]
        return TRANSLATED if fits and sure else UNKNOWN
