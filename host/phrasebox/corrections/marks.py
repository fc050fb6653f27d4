"""A rule or a sentence that was marked wrong, named by stretches of the recordings, which outlast any numbering."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from phrasebox.origins import SOURCE, TARGET, Origins, Stretch

MOST_PARTS = 64
_TAKES = 8  # of each filler; more would only make the file larger


@dataclass(frozen=True)
class Words:
    """One part of what is marked, by the places where it is said."""

    takes: Annotated[tuple[Stretch, ...], msgspec.Meta(min_length=1)]
    fixed: bool = False  # a pattern's own wording, and not a filler


@dataclass(frozen=True)
class Mark:
    """Every sentence that holds these parts, in this order, is to be refused."""

    kind: Literal["phrase", "filler", "pattern", "combination"]
    note: str  # for people
    parts: Annotated[tuple[Words, ...], msgspec.Meta(min_length=1, max_length=MOST_PARTS)]
    translation: tuple[Stretch, ...] = ()  # of a phrase or filler, which is as wrong in the other direction

    @property
    def key(self) -> str:
        return hashlib.sha256(msgspec.json.encode([self.kind, self.parts])).hexdigest()[:12]

    @property
    def is_sentence(self) -> bool:
        return self.kind in ("phrase", "combination")

    def __str__(self) -> str:
        return f"{self.kind} {self.note}".strip()

    def reversed(self) -> Mark | None:
        return Mark(self.kind, self.note, (Words(self.translation),)) if self.translation else None


def phrase_mark(origins: Origins, pair: int, note: str) -> Mark:
    """Of a recorded sentence, with all its takes."""
    target = origins.pairs[pair][TARGET]
    takes = tuple(each[SOURCE] for each in origins.pairs if each[TARGET] == target)
    return Mark("phrase", note, (Words(takes),), (target,))


def filler_mark(origins: Origins, part: int, note: str) -> Mark:
    sources, targets = origins.parts[part]
    takes = tuple(origins.stretch(take) for take in sources)
    return Mark("filler", note, (Words(takes),), tuple(origins.stretch(take, TARGET) for take in targets))


def pattern_mark(origins: Origins, pattern: int, note: str) -> Mark:
    """By its wording: the slots that do not change the translation, and that are never left out."""
    outline = origins.patterns[pattern]
    slots = {n: parts for n, parts in enumerate(origins.slots(pattern)) if all(origins.parts[p].sources for p in parts)}
    wording = [parts for slot, parts in slots.items() if len(parts) == 1 or slot not in outline.sayings]
    return Mark("pattern", note, _parts(origins, pattern, wording or origins.slots(pattern)[:1], [True] * len(slots)))


def combination_mark(origins: Origins, pattern: int, fillers: Sequence[int], note: str) -> Mark:
    slots = origins.slots(pattern)
    chosen = [[parts[filler]] for parts, filler in zip(slots, fillers, strict=True)]
    return Mark("combination", note, _parts(origins, pattern, chosen, [len(parts) == 1 for parts in slots]))


def _parts(origins: Origins, pattern: int, choices: list[list[int]], fixed: list[bool]) -> tuple[Words, ...]:
    """All parts are named in the same pairs, so that two neighbours are still found if they become one."""
    own = {pair for pair, _ in origins.patterns[pattern].recorded}
    pairs = {
        take.pair
        for parts in choices
        for part in parts
        for take in sorted(origins.parts[part].sources, key=lambda take: take.pair not in own)[:_TAKES]
    }
    takes = (
        tuple(origins.stretch(take) for part in parts for take in origins.parts[part].sources if take.pair in pairs)
        for parts in choices
    )
    return tuple(Words(each, is_fixed) for each, is_fixed in zip(takes, fixed, strict=False) if each)
