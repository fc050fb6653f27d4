"""An ELAN file with a source tier and a target tier."""

from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from pympi import Eaf

from phrasebox.corpus.entry import SIDES, Entry
from phrasebox.corpus.finder import Finder
from phrasebox.corpus.pair import Unused
from phrasebox.corpus.text import check_text_file
from phrasebox.corpus.tiers import Interval, choose_tier, mentions, pair_intervals
from phrasebox.errors import PhraseboxError

Descriptor = dict[str, str]  # the attributes of a linked media file


def read_elan(path: Path, finder: Finder) -> Iterator[Entry | Unused]:
    check_text_file(path)
    try:
        document = Eaf(path, suppress_version_warning=True)
    except Exception:  # pympi raises a plain Exception for bad XML, and whatever comes for bad content
        raise _damaged(path) from None
    sources, targets = (_intervals(document, side, path, finder) for side in SIDES)
    return pair_intervals(sources, targets, finder.name(path))


def _intervals(document: Eaf, side: str, path: Path, finder: Finder) -> list[Interval]:
    tier = choose_tier(list(document.get_tier_names()), side, path)
    descriptor = _choose_media(document.media_descriptors, side, path)
    media = finder.clip(_find_media(descriptor, path.parent, finder))
    try:
        annotations = document.get_annotation_data_for_tier(tier)
        origin = int(descriptor.get("TIME_ORIGIN") or 0)  # where in the media ELAN's clock starts
    except KeyError, ValueError:
        raise _damaged(path) from None
    if any(start is None or end is None for start, end, *_ in annotations):
        raise PhraseboxError(f'"{path}" has an annotation with no time on the tier "{tier}". Align it in ELAN.')
    return [
        Interval(side, media, (start + origin) / 1000, (end + origin) / 1000, label.strip())
        for start, end, label, *_ in annotations
    ]


def _choose_media(descriptors: list[Descriptor], side: str, path: Path) -> Descriptor:
    if not descriptors:
        raise PhraseboxError(f'"{path}" is linked to no recording. Add one in ELAN, under Edit > Linked Files.')
    # Videos show the same event as the sound beside them, or as each other.
    sounds = [each for each in descriptors if not each.get("MIME_TYPE", "").startswith("video")] or descriptors[:1]
    chosen = sounds if len(sounds) == 1 else [each for each in sounds if mentions(_file_name(each), side)]
    if len(chosen) != 1:
        raise PhraseboxError(
            f'"{path}" is linked to {len(sounds)} recordings. '
            'Link only one, or two with "source" and "target" in their file names.'
        )
    return chosen[0]


def _find_media(descriptor: Descriptor, folder: Path, finder: Finder) -> Path:
    # The relative link comes first: where a folder was copied, the absolute one still leads to the old place.
    for link in _links(descriptor):
        if path := finder.find(link, folder):
            return path
    return finder.sound_named(PureWindowsPath(_file_name(descriptor)).stem, folder)


def _links(descriptor: Descriptor) -> list[str]:
    urls = (descriptor.get(key, "") for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL"))
    paths = (url.removeprefix("file:").removeprefix("//") for url in urls if url)
    return [spelling for path in paths for spelling in (path, unquote(path))]  # ELAN escapes spaces only at times


def _file_name(descriptor: Descriptor) -> str:
    links = _links(descriptor)
    return PureWindowsPath(links[-1]).name if links else ""


def _damaged(path: Path) -> PhraseboxError:
    return PhraseboxError(f'"{path}" is damaged or is not an ELAN file. Open it in ELAN and save it again.')
