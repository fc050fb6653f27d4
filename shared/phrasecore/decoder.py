"""Vectors to a pattern and its fillers, or a refusal."""

from micropython import const

from phrasecore import dictionary
from phrasecore.dictionary import Dictionary, zeros
from phrasecore.kernels import Kernels
from phrasecore.kernels.search import (
    BEGAN_AT,
    BEGAN_MASK,
    CAPACITY,
    CLEARANCE,
    CODES,
    EXPECTED,
    FINDINGS,
    FRAME,
    KEY,
    LIVE,
    MARGIN,
    MISFIT,
    NEVER,
    NODES,
    PART,
    PAST,
    PEAK,
    SCORE,
    SENTENCE,
    SPOKEN,
    STAGES,
    STRAY,
    TOKEN,
    TRAIL,
    VARIABLES,
    WAITED,
    WAS_LEVEL,
    WAS_SPEECH,
    WEIGHED,
    WORST_PART,
)
from phrasecore.refusal import MOST_DOUBT, doubt, opening_margin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

TRANSLATED = "translated"
UNKNOWN = "unknown"
SILENCE = "silence"
TOO_LONG = "too_long"

PATTERN = const(3)  # words: its last node, then its first and end entries in the word order
_LEAST_SPEECH = const(4 * 256)


class Decoder:
    def __init__(
        self,
        book: Dictionary,
        width: int,
        delay: int,
        most_frames: int,
        kernels: Kernels,
        other: "Decoder | None" = None,
    ) -> None:
        """`other` is the other direction's, which lends its working space."""
        self._kernels = kernels
        self._width = width
        self._shape = STAGES * CODES << 16 | width
        self._delay = delay
        self._codebook = book.load(dictionary.CODEBOOK)
        kernels.arrange(self._codebook, self._shape)
        self._states = book.load(dictionary.STATES)
        self.chains = book.load(dictionary.CHAINS)
        self._slots = book.load(dictionary.SLOTS)
        self.patterns = book.words(dictionary.PATTERNS)
        self.search = book.words(dictionary.SETTINGS)
        self.search += zeros(VARIABLES - len(self.search))
        self._products: bytearray = other._products if other else bytearray(4 * STAGES * CODES)
        self._counts = bytearray(4 * 64)
        settings = [each.words(dictionary.SETTINGS) for each in book.directions()]
        most_tokens = max(each[CAPACITY] + each[NODES] for each in settings)
        self._tokens: array[int] = other._tokens if other else zeros(TOKEN * most_tokens)
        self._trail: bytearray = other._trail if other else bytearray(TRAIL * (most_frames + 2 * delay))
        self._findings = zeros(FINDINGS)
        # What `verdict` found.
        self.pattern = self.sentence = 0
        self.doubt: int | None = None
        self.signs: tuple[int, ...] = ()  # from which `refusal.doubt` has it

    def reset(self) -> None:
        search, tokens = self.search, self._tokens
        for node in range(search[NODES]):
            tokens[node * TOKEN + SCORE] = NEVER
        tokens[SCORE] = tokens[SENTENCE] = tokens[MISFIT] = tokens[PAST] = tokens[PART] = 0
        tokens[MARGIN] = NEVER
        search[LIVE] = search[NODES]
        search[PEAK] = search[FRAME] = 0
        for frame in range(self._delay):
            self._trail[frame * TRAIL + WAS_LEVEL] = 0

    def push(self, vector: bytearray, level: int) -> None:
        """`level` is the newest frame's, and `vector` lags it by the encoder's delay."""
        kernels, search, tokens = self._kernels, self.search, self._tokens
        self._trail[(search[FRAME] + self._delay) * TRAIL + WAS_LEVEL] = level
        kernels.match(self._codebook, vector, self._products, self._shape)
        worth = kernels.weigh(vector, self._width, self._products, search, self._trail)
        if worth < 256:
            kernels.discount(tokens, search, self._trail, worth)
        kernels.prune(tokens, self._counts, search)
        kernels.set_aside(tokens, search)
        kernels.advance(tokens, self._slots, self.chains, self._states, self._products, search)

    def in_speech(self) -> bool:
        return self.search[FRAME] > 0 and self._trail[(self.search[FRAME] - 1) * TRAIL + WAS_SPEECH] > 32

    def verdict(self) -> str:
        """TRANSLATED only if one sentence explains all the speech, and clearly better than any other."""
        search, tokens, findings = self.search, self._tokens, self._findings
        best = rival = NEVER
        winner, self.pattern = 0, -1
        for pattern in range(len(self.patterns) // PATTERN):
            token = self.patterns[pattern * PATTERN] * TOKEN
            score = tokens[token + SCORE]
            if score < best:
                best, rival, winner, self.pattern = score, best, token, pattern
            elif score < rival:
                rival = score
        past = tokens[winner + PAST]
        self._kernels.review(self._trail, search, past >> BEGAN_AT & BEGAN_MASK, tokens[winner + KEY], findings)
        self.doubt, self.signs = None, ()
        self.sentence = tokens[winner + SENTENCE]
        if findings[SPOKEN] < _LEAST_SPEECH:
            return SILENCE
        if best == NEVER:
            return UNKNOWN
        weight = findings[WEIGHED] + 1
        misfit = tokens[winner + MISFIT] >> 16
        margin = min(rival - best, tokens[winner + MARGIN])
        first = self._delay * TRAIL + WAS_LEVEL
        opening = max(self._trail[first], self._trail[first + TRAIL])
        margin = opening_margin(search, margin, search[PEAK] - opening, findings[CLEARANCE])
        cost, expected = (best - findings[WAITED]) * 256 // weight, findings[EXPECTED] * 256 // weight
        self.signs = (
            cost,
            expected,
            misfit,
            margin,
            findings[CLEARANCE],
            findings[STRAY],
            weight >> 8,
            past & WORST_PART,
        )
        self.doubt = doubt(search, *self.signs)
        return UNKNOWN if self.doubt is None or self.doubt > search[MOST_DOUBT] else TRANSLATED
