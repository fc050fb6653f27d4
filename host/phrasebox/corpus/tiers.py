"""Pairing the intervals of a source tier and a target tier, for ELAN and Praat alike."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from phrasebox.corpus.entry import Clip, Entry
from phrasebox.corpus.pair import Unused
from phrasebox.errors import PhraseboxError


@dataclass(frozen=True)
class Interval:
    side: str
    media: Clip
    start: float  # seconds of the media file
    end: float
    label: str

    @property
    def length(self) -> float:
        return self.end - self.start

    def lies_mostly_in(self, other: Interval) -> bool:
        shared = min(self.end, other.end) - max(self.start, other.start)
        return self.media == other.media and shared > self.length / 2


Turn = tuple[list[Interval], list[Interval]]  # sources said in a row, and the targets that answer them


def mentions(name: str, side: str) -> bool:
    """True of `Source`, `source@Amina` and `day1_source.wav`, but not of `resources`."""
    return side in re.findall(r"[a-z]+", name.lower())


def choose_tier(names: Sequence[str], side: str, path: Path) -> str:
    found = [name for name in names if name.strip().lower() == side] or [name for name in names if mentions(name, side)]
    if len(found) != 1:
        listed = ", ".join(f'"{name}"' for name in names) or "none"
        raise PhraseboxError(f'"{path}" needs one tier named "{side}". Its tiers are: {listed}. Rename the right one.')
    return found[0]


def pair_intervals(sources: list[Interval], targets: list[Interval], name: str) -> Iterator[Entry | Unused]:
    """By label where the tiers share one, and otherwise by turns. In doubt, a pair is left out."""
    turns = _turns_by_label(sources, targets)
    labelled = {interval for turn in turns for side in turn for interval in side}
    rest = sorted((each for each in sources + targets if each not in labelled), key=lambda each: each.start)
    turns += _turns_by_time(rest, name)
    for said, answered in sorted(turns, key=lambda turn: (turn[0] or turn[1])[0].start):
        if len(said) == len(answered):
            yield from (_entry(source, target, name) for source, target in zip(said, answered, strict=True))
        else:
            yield Unused(
                _origin(name, (said or answered)[0]),
                f"Here the source tier has {len(said)} and the target tier {len(answered)} phrases. "
                "Mark the missing one, or give each phrase and its translation the same label.",
            )


def _turns_by_label(sources: list[Interval], targets: list[Interval]) -> list[Turn]:
    said, answered = _by_unique_label(sources), _by_unique_label(targets)
    return [([said[label]], [answered[label]]) for label in said if label in answered]


def _by_unique_label(intervals: list[Interval]) -> dict[str, Interval]:
    counts = Counter(interval.label for interval in intervals)
    return {interval.label: interval for interval in intervals if interval.label and counts[interval.label] == 1}


def _turns_by_time(intervals: list[Interval], name: str) -> list[Turn]:
    runs = [list(run) for _, run in itertools.groupby(intervals, key=lambda interval: interval.side)]
    if len(runs) < 2 or len({interval.media for interval in intervals}) > 1:
        # Two recordings share no clock, so only their order is known.
        return [_turn(intervals)] if intervals else []
    turns = [_turn(itertools.chain(*runs[first : first + 2])) for first in range(0, len(runs), 2)]
    if intervals[0].side == "target" and any(len(said) != len(answered) for said, answered in turns):
        # Either the translations come first or the first source is not marked. A wrong guess shifts every pair.
        raise PhraseboxError(
            f'"{name}" starts with a target phrase, and its tiers do not take even turns. '
            "Mark the missing phrase, or give each phrase and its translation the same label."
        )
    return turns


def _turn(intervals: Iterable[Interval]) -> Turn:
    turn: Turn = [], []
    for interval in intervals:
        turn[interval.side == "target"].append(interval)
    return turn


def _entry(source: Interval, target: Interval, name: str) -> Entry | Unused:
    origin = _origin(name, source)
    if source.lies_mostly_in(target) or target.lies_mostly_in(source):
        return Unused(origin, "Both tiers mark the same sound. On the target tier, mark only the spoken translation.")
    try:
        said, answered = (each.media.between(each.start, each.end) for each in (source, target))
    except PhraseboxError as error:
        return Unused(origin, str(error))
    return Entry(said, answered, origin, source.label or target.label)


def _origin(name: str, interval: Interval) -> str:
    return f"{name}, at {interval.start:g} s"
