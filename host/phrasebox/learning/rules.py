"""What learning hands to packing."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phrasebox.corpus.pair import Pair, Recording
from phrasebox.learning.network import Network

SENTENCE_LIMIT = 1 << 30  # the board numbers the sentences of a pattern below this


@dataclass(frozen=True)
class Piece:
    """A span of a target recording, in samples."""

    recording: Recording
    start: int
    end: int


@dataclass(frozen=True)
class Sound:
    """A chain of states, as the board listens for it."""

    states: np.ndarray  # unit vectors
    loud: np.ndarray  # whether each is among the loudest parts of its sentence, which cannot go unheard


@dataclass(eq=False)
class Filler:
    """Something with one meaning: a whole phrase, a word for a slot, or a pattern's fixed words."""

    chains: list[Sound]  # one for each way of saying it
    takes: list[tuple[int, slice]] = field(default_factory=list)  # each a pair's number, and a span of its source
    target_takes: list[tuple[int, slice]] = field(default_factory=list)  # the same in the target, of a slot's word


@dataclass(eq=False)
class FillerClass:
    fillers: list[Filler]


@dataclass
class Saying:
    """One step of a translation: the form of the filler that is in a slot, or fixed words."""

    slot: int | None
    forms: list[Piece | None]  # one for each filler of the slot; None says nothing


class Link(NamedTuple):
    """One step of a source sentence, between two nodes. Every sentence leaves from the node `()`."""

    start: Hashable
    end: Hashable  # None ends the sentence
    slot: int


@dataclass
class Pattern:
    slots: list[FillerClass]  # in the source's order; fixed words are a class of one
    sayings: list[Saying]  # in the target's order
    wholes: dict[tuple[int, ...], Piece] = field(default_factory=dict)  # recorded sentences, by their fillers
    # The ways through its slots, if not each in turn. A slot that is passed by takes its first filler.
    routes: list[Link] = field(default_factory=list)

    @property
    def links(self) -> list[Link]:
        """Patterns that begin alike name their nodes alike, and so share them."""
        nodes = [*(tuple(self.slots[:place]) for place in range(len(self.slots))), None]
        return self.routes or [Link(nodes[place], nodes[place + 1], place) for place in range(len(self.slots))]

    @property
    def sentences(self) -> int:
        return math.prod(len(slot.fillers) for slot in self.slots)


@dataclass
class Rules:
    network: Network
    phrases: list[tuple[Filler, Piece]]
    patterns: list[Pattern]
    most_doubt: int = 0  # the decoder refuses a sentence against which more speaks
    alike: list[tuple[Pair, Pair]] = field(default_factory=list)  # that may be mistaken, the most alike first
    mismatched: list[Pair] = field(default_factory=list)  # whose sides say different things; no rule comes from them
    settings: dict[int, int] = field(default_factory=dict)  # the decoder's, where they are not the usual ones

    @cached_property
    def all_patterns(self) -> list[Pattern]:
        """The patterns, after the whole phrases as a pattern of one slot."""
        if not self.phrases:
            return self.patterns
        choices = FillerClass([filler for filler, _ in self.phrases])
        return [Pattern([choices], [Saying(0, [piece for _, piece in self.phrases])]), *self.patterns]
