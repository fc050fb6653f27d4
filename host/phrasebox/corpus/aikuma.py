"""Lig-Aikuma's translations: `X.wav`, `X.map` and `X-metadata.json`, which names the original recording."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from phrasebox.corpus.decoding import sample_rate
from phrasebox.corpus.entry import Entry
from phrasebox.corpus.finder import Finder
from phrasebox.corpus.pair import Unused
from phrasebox.corpus.text import read_text
from phrasebox.errors import PhraseboxError

_LINE = re.compile(r"(\d{1,12}),(\d{1,12}):(\d{1,12}),(\d{1,12})")


def read_aikuma(path: Path, finder: Finder) -> Iterator[Entry | Unused]:
    lines = read_text(path).splitlines()
    source, target = (finder.clip(finder.sound_named(stem, path.parent)) for stem in (_source_stem(path), path.stem))
    source_rate, target_rate = (sample_rate(clip.path, name=clip.name) for clip in (source, target))
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        origin = f"{finder.name(path)}, line {number}"
        try:
            if not (samples := _LINE.fullmatch("".join(line.split()))):
                raise PhraseboxError('It is not four counts of samples, as in "0,32000:0,28000". Correct or remove it.')
            source_start, source_end, target_start, target_end = map(int, samples.groups())
            yield Entry(
                source.between(source_start / source_rate, source_end / source_rate),
                target.between(target_start / target_rate, target_end / target_rate),
                origin,
            )
        except PhraseboxError as error:
            yield Unused(origin, str(error))


def _source_stem(path: Path) -> str:
    metadata = path.with_name(f"{path.stem}-metadata.json")
    try:
        return str(json.loads(read_text(metadata))["suffix"])
    except ValueError, KeyError, TypeError:
        raise PhraseboxError(
            f'"{metadata}" has no "suffix" field that names the original recording. Copy it from the phone again.'
        ) from None
