"""SayMore's oral annotations: `X.wav`, and `X.wav_Annotations/40_to_46.795_Translation.wav`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from phrasebox.corpus.entry import Clip, Entry
from phrasebox.corpus.finder import Finder, children, is_sound
from phrasebox.corpus.pair import Unused
from phrasebox.errors import PhraseboxError

ANNOTATIONS = "_Annotations"
_SEGMENT = re.compile(r"(\d+(?:\.\d+)?)_to_(\d+(?:\.\d+)?)_(translation|careful)")


def read_saymore(annotations: Path, finder: Finder) -> Iterator[Entry | Unused]:
    segments: dict[tuple[float, float], dict[str, Path]] = defaultdict(dict)
    for path in filter(is_sound, children(annotations)):
        if named := _SEGMENT.fullmatch(path.stem.lower().replace(",", ".")):
            segments[float(named[1]), float(named[2])][named[3]] = path
        else:
            yield Unused(finder.name(path), 'Its name gives no times. Name it like "40_to_46.795_Translation.wav".')
    for times, files in sorted(segments.items()):
        origin = finder.name(files.get("translation") or files["careful"])
        try:
            if "translation" not in files:
                raise PhraseboxError("It has no oral translation. Record one in SayMore.")
            careful = files.get("careful")
            source = finder.clip(careful) if careful else _original(annotations, finder).between(*times)
            yield Entry(source, finder.clip(files["translation"]), origin)
        except PhraseboxError as error:
            yield Unused(origin, str(error))


def _original(annotations: Path, finder: Finder) -> Clip:
    name = annotations.name.removesuffix(ANNOTATIONS)
    if not (path := finder.find(name, annotations.parent)):
        raise PhraseboxError(f'"{name}" is missing. Put it beside "{annotations.name}".')
    return finder.clip(path)
