"""What the page shows. A sound is a name from `Sounds`, or None if there is nothing to play."""

from dataclasses import dataclass

from phrasebox.corpus.pair import Unused
from phrasebox.corrections.marks import Mark


@dataclass
class Row:
    """Two sounds that should mean the same."""

    title: str
    source: str | None
    target: str | None
    mark: Mark | None = None
    label: str = ""  # the user's own text
    warning: str = ""


@dataclass
class Chip:
    """One step of a pattern: a slot, by its number from 1, or fixed words."""

    slot: int = 0
    sound: str | None = None


@dataclass
class Slot:
    number: int
    fillers: list[Row]
    same_as: tuple[int, int] | None = None  # an earlier pattern and slot that list them


@dataclass
class Pattern:
    number: int
    example: Row
    source: list[Chip]
    target: list[Chip]
    slots: list[Slot]


@dataclass
class Link:
    """A filler in a waveform, in seconds."""

    slot: int
    start: float
    end: float


@dataclass
class Wave:
    seconds: float
    outline: str  # the points of an SVG polygon
    links: list[Link]


@dataclass
class Drawn:
    row: Row
    waves: list[Wave | None]  # source and target


@dataclass
class Advice:
    heading: str
    step: str
    rows: list[Row]


@dataclass
class Direction:
    phrases: list[Row]
    patterns: list[Pattern]
    combinations: list[Row]
    alike: list[tuple[Row, Row]]
    advice: list[Advice]
    pairs: list[Drawn]


@dataclass
class Page:
    book: str
    identity: str  # differs between dictionaries, and between sets of earlier marks
    place: str  # where the corrections file belongs
    warnings: list[str]
    directions: list[Direction]
    sentences: list[int]  # that each direction can say
    earlier: list[Row]  # the marks that there already are
    unused: list[Unused]
