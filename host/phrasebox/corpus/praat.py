"""A Praat TextGrid with a source tier and a target tier, beside a recording of the same name.

Praat's intervals cover the whole recording, so one with no label may be a phrase or the gap between two.
"""

import bisect
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr

from phrasebox.corpus.audio import RATE
from phrasebox.corpus.decoding import read_spans
from phrasebox.corpus.entry import SIDES, Entry
from phrasebox.corpus.finder import Finder
from phrasebox.corpus.limits import LEAST_PHRASE_SECONDS, MOST_PHRASE_SECONDS, MOST_RECORDING_HOURS, check_pair_count
from phrasebox.corpus.loudness import measure_loudness
from phrasebox.corpus.pair import Unused
from phrasebox.corpus.text import read_text
from phrasebox.corpus.tiers import Interval, choose_tier, pair_intervals
from phrasebox.errors import PhraseboxError

_PAUSE_BELOW_SPEECH_DB = 20

Marks = list[tuple[float, float, str]]


def read_praat(path: Path, finder: Finder) -> Iterator[Entry | Unused]:
    tiers = _interval_tiers(path)
    names = [name for name, _ in tiers]
    marks = {side: tiers[names.index(choose_tier(names, side, path))][1] for side in SIDES}
    check_pair_count(len(marks["source"]) // 2, path)  # a gap for each phrase
    media = finder.clip(finder.sound_named(path.stem, path.parent))
    sources, targets = ([Interval(side, media, *mark) for mark in marks[side]] for side in SIDES)
    return pair_intervals(_phrases(sources, targets), _phrases(targets, sources), finder.name(path))


def _interval_tiers(path: Path) -> list[tuple[str, Marks]]:
    try:
        return [
            (tier["name"], [(float(start), float(end), label.strip()) for start, end, label in tier["entries"]])
            for tier in parseTextgridStr(read_text(path), includeEmptyIntervals=True)["tiers"]
            if tier["class"] == "IntervalTier"
        ]
    except PraatioException, ValueError, LookupError, AttributeError:
        raise PhraseboxError(f'"{path}" is damaged or is not a TextGrid. Save it from Praat as a text file.') from None


def _phrases(tier: list[Interval], other_tier: list[Interval]) -> list[Interval]:
    phrases = [each for each in tier if each.label or _could_be_phrase(each, other_tier)]
    margins = {each for each in tier[:1] + tier[-1:] if not each.label}
    inner = [each for each in phrases if each not in margins]
    if inner and all(each.label for each in inner):
        return inner  # someone who labels every phrase did not mean the talk before and after them
    return _without_pauses(phrases)


def _could_be_phrase(blank: Interval, other_tier: list[Interval]) -> bool:
    """A gap on one tier is where the other tier has its phrase."""
    if not LEAST_PHRASE_SECONDS <= blank.length <= MOST_PHRASE_SECONDS:
        return False
    first = bisect.bisect_right(other_tier, blank.start, key=lambda each: each.end)
    last = bisect.bisect_left(other_tier, blank.end, key=lambda each: each.start)
    return not any(
        (other.lies_mostly_in(blank) and (other.label or other.length < blank.length))
        or (other.label and blank.lies_mostly_in(other))
        for other in other_tier[first:last]
    )


def _without_pauses(intervals: list[Interval]) -> list[Interval]:
    if not intervals:
        return []
    media = intervals[0].media
    spans = [
        (round(each.start * RATE), round(min(each.end, each.start + MOST_PHRASE_SECONDS) * RATE)) for each in intervals
    ]
    cuts = read_spans(media.path, spans, MOST_RECORDING_HOURS, name=media.name)
    levels = [measure_loudness(samples) for samples in cuts]
    least = np.percentile([level.speech for level in levels], 75) - _PAUSE_BELOW_SPEECH_DB
    return [
        each
        for each, level in zip(intervals, levels, strict=True)
        if each.label or (level.speech > least and not level.silent)
    ]
