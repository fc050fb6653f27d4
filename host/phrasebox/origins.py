"""Where each rule of a dictionary was heard. The report and corrections need it; a board does not."""

import zlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import msgspec

from phrasebox.contents import DictionaryFile
from phrasebox.corpus.pair import Pair, Recording
from phrasebox.errors import PhraseboxError
from phrasebox.learning.hearing import Heard
from phrasebox.learning.rules import Rules
from phrasecore import dictionary
from phrasecore.dictionary import DictionaryError
from phrasecore.features import HOP, RATE

SAMPLES_A_MS = RATE // 1000
_FRAME_MS = HOP // SAMPLES_A_MS
SOURCE, TARGET = 0, 1


class Stretch(NamedTuple):
    """Of a sound file, in milliseconds."""

    fingerprint: str
    start: int
    end: int

    @classmethod
    def of(cls, recording: Recording) -> Self:
        start = recording.offset // SAMPLES_A_MS
        return cls(recording.fingerprint, start, start + len(recording.samples) // SAMPLES_A_MS)

    @property
    def length(self) -> int:
        return self.end - self.start

    def overlap(self, other: Stretch) -> int:
        shared = min(self.end, other.end) - max(self.start, other.start)
        return max(shared, 0) if self.fingerprint == other.fingerprint else 0


class Take(NamedTuple):
    """Frames of one side of a pair."""

    pair: int
    start: int
    end: int


class Part(NamedTuple):
    """A whole phrase, a filler, or fixed words."""

    sources: list[Take]
    targets: list[Take]  # only of a filler


@dataclass
class Outline:
    """A pattern, without its sounds."""

    slots: list[int]  # the class of each
    sayings: list[int | None]  # the slot that each step of the translation says, or None for fixed words
    recorded: list[tuple[int, tuple[int, ...]]]  # a pair, and its filler in each slot
    ordered: bool  # the slots are always said in turn


@dataclass
class Origins:
    pairs: list[tuple[Stretch, Stretch]]  # those that were learnt from, then those that held no speech
    parts: list[Part]
    classes: list[list[int]]  # of parts
    patterns: list[Outline]  # numbered as in the dictionary
    phrases: bool  # the first pattern stands for the whole phrases
    alike: list[tuple[int, int]]  # pairs
    mismatched: list[int]
    corrections: list[str]  # the key of each that `learn` was given

    def stretch(self, take: Take, side: int = SOURCE) -> Stretch:
        whole = self.pairs[take.pair][side]
        return Stretch(whole.fingerprint, whole.start + take.start * _FRAME_MS, whole.start + take.end * _FRAME_MS)

    def slots(self, pattern: int) -> list[list[int]]:
        """The parts that each of its slots can hold."""
        return [self.classes[slot] for slot in self.patterns[pattern].slots]

    def is_phrases(self, pattern: int) -> bool:
        return self.phrases and pattern == 0

    def fixed_parts(self) -> set[int]:
        return {parts[0] for parts in self.classes[self.phrases :] if len(parts) == 1}

    def section(self) -> bytes:
        return zlib.compress(msgspec.json.encode(self), 9)


def read_origins(file: DictionaryFile) -> list[Origins]:
    """For each direction."""
    try:
        sections = (zlib.decompress(book.load(dictionary.ORIGINS)) for book in file.open().directions())
        return [msgspec.json.decode(section, type=Origins) for section in sections]
    except DictionaryError, zlib.error, msgspec.DecodeError:
        raise PhraseboxError(
            f'"{file.path}" does not say where its rules were heard. Make it again with `phrasebox learn`.'
        ) from None


def _numbered[Thing: Hashable](things: Iterable[Thing]) -> dict[Thing, int]:
    return {thing: number for number, thing in enumerate(dict.fromkeys(things))}


def origins_of(
    rules: Rules, pairs: list[Pair], heard: list[list[Heard]], silent: list[Pair], corrections: list[str]
) -> Origins:
    def takes(spans: list[tuple[int, slice]], side: int) -> list[Take]:
        frames = ((pair, heard[side][pair].frames[span]) for pair, span in spans)
        return [Take(pair, int(each[0]), int(each[-1]) + 1) for pair, each in frames if len(each)]

    classes = _numbered(slot for pattern in rules.all_patterns for slot in pattern.slots)
    fillers = _numbered(filler for slot in classes for filler in slot.fillers)
    numbers = _numbered(pairs)
    first_of = {pair.target: numbers[pair] for pair in reversed(pairs)}
    return Origins(
        pairs=[(Stretch.of(pair.source), Stretch.of(pair.target)) for pair in (*pairs, *silent)],
        parts=[Part(takes(filler.takes, SOURCE), takes(filler.target_takes, TARGET)) for filler in fillers],
        classes=[[fillers[filler] for filler in slot.fillers] for slot in classes],
        patterns=[
            Outline(
                [classes[slot] for slot in pattern.slots],
                [saying.slot for saying in pattern.sayings],
                [(first_of[piece.recording], tuple(map(int, digits))) for digits, piece in pattern.wholes.items()],
                ordered=not pattern.routes,
            )
            for pattern in rules.all_patterns
        ],
        phrases=bool(rules.phrases),
        alike=[(numbers[one], numbers[other]) for one, other in rules.alike],
        mismatched=[numbers[pair] for pair in rules.mismatched],
        corrections=corrections,
    )
