"""Reading the sound of the entries that an importer found, and setting aside those that cannot be used."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from phrasebox.corpus.audio import RATE, TooLong, read_audio
from phrasebox.corpus.decoding import read_spans
from phrasebox.corpus.entry import Clip, Entry
from phrasebox.corpus.limits import LEAST_PHRASE_SECONDS, MOST_PHRASE_SECONDS, MOST_RECORDING_HOURS
from phrasebox.corpus.loudness import measure_loudness
from phrasebox.corpus.pair import Corpus, Pair, Recording, Unused
from phrasebox.errors import PhraseboxError

_OVERRUN = RATE // 10  # times are rounded, and decoders disagree a little on where a file ends
_FINGERPRINT_DIGITS = 12

Reading = Recording | str  # or why the clip is of no use


def load(entries: Sequence[Entry | Unused]) -> Corpus:
    readings = _read_clips(
        [clip for entry in entries if isinstance(entry, Entry) for clip in (entry.source, entry.target)]
    )
    corpus = Corpus([])
    origins: dict[tuple[Clip, Clip], str] = {}
    for entry in entries:
        if isinstance(entry, Unused):
            corpus.unused.append(entry)
            continue
        source, target = readings[entry.source], readings[entry.target]
        if isinstance(source, str) or isinstance(target, str):
            faults = dict.fromkeys(side for side in (source, target) if isinstance(side, str))
            corpus.unused.append(Unused(entry.origin, " ".join(faults)))
        elif earlier := origins.get((entry.source, entry.target)):
            # A copy would pass for a second take that matches perfectly.
            corpus.unused.append(Unused(entry.origin, f"It repeats {earlier}. Remove it or name another take."))
        else:
            origins[entry.source, entry.target] = entry.origin
            corpus.pairs.append(Pair(source, target, entry.origin, entry.label))
    return corpus


def _read_clips(clips: list[Clip]) -> dict[Clip, Reading]:
    readings: dict[Clip, Reading] = {}
    spans_by_file: dict[Path, list[Clip]] = defaultdict(list)
    for clip in dict.fromkeys(clips):
        if clip.span:
            spans_by_file[clip.path].append(clip)
        else:
            readings[clip] = _read_whole(clip)
    for spans in spans_by_file.values():
        readings.update(zip(spans, _read_spans_of_one_file(spans), strict=True))
    return readings


def _read_whole(clip: Clip) -> Reading:
    try:
        return _checked(clip, read_audio(clip.path, MOST_PHRASE_SECONDS, name=clip.name), _fingerprint(clip.path))
    except TooLong:
        return (
            f"{clip} is longer than {MOST_PHRASE_SECONDS} s. Cut it down to one phrase, or give its times in a table."
        )
    except PhraseboxError as error:
        return str(error)


def _read_spans_of_one_file(clips: list[Clip]) -> list[Reading]:
    spans = [clip.span for clip in clips if clip.span]
    try:
        cuts = read_spans(clips[0].path, spans, MOST_RECORDING_HOURS, name=clips[0].name)
    except PhraseboxError as error:
        return [str(error)] * len(clips)
    fingerprint = _fingerprint(clips[0].path)
    return [_checked(clip, samples, fingerprint) for clip, samples in zip(clips, cuts, strict=True)]


def _fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_FINGERPRINT_DIGITS]


def _checked(clip: Clip, samples: np.ndarray, fingerprint: str) -> Reading:
    start, end = clip.span or (0, len(samples))
    if start + len(samples) < end - _OVERRUN:
        return f"{clip} runs past the end of the recording. Correct the times, or check that the file is whole."
    if len(samples) < LEAST_PHRASE_SECONDS * RATE:
        return f"{clip} is shorter than {LEAST_PHRASE_SECONDS} s. Record it again or remove the pair."
    if measure_loudness(samples).silent:
        return f"{clip} is silent. Record it again or remove the pair."
    return Recording(clip.name, samples, start, fingerprint)
