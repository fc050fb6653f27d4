"""Corrections files, and where they are looked for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from phrasebox.contents import PathLike
from phrasebox.corpus.finder import children
from phrasebox.corpus.pair import Pair
from phrasebox.corpus.text import read_text
from phrasebox.corrections.marks import Mark
from phrasebox.errors import PhraseboxError

NAME = "corrections.json"
FORMAT = "phrasebox corrections"
VERSION = 1
MOST_MARKS = 2000

Given = PathLike | Sequence[PathLike] | None  # files, or None to look beside the pairs


@dataclass(frozen=True)
class _Heading:
    format: str
    version: int


@dataclass(frozen=True)
class _File:
    wrong: list[Mark]


@dataclass(frozen=True)
class Corrections:
    files: list[Path]
    marks: list[Mark]


def read_marks(path: Path) -> list[Mark]:
    text = read_text(path)
    try:
        heading = msgspec.json.decode(text, type=_Heading)
        if heading.format != FORMAT:
            raise msgspec.DecodeError(f'its format is not "{FORMAT}"')
        if heading.version > VERSION:
            raise PhraseboxError(f'"{path}" was made by a newer Phrasebox. Upgrade this one.')
        return msgspec.json.decode(text, type=_File).wrong
    except (msgspec.DecodeError, RecursionError) as error:
        raise PhraseboxError(
            f'"{path}" is damaged, or is not a corrections file: {error}. Save it again from the report\'s page, or '
            "move it away."
        ) from None


def _in_folder(folder: Path) -> list[Path]:
    """A browser names a second download "corrections (1).json", and two people may each save a file."""
    names = ((path, path.name.casefold()) for path in (children(folder) if os.access(folder, os.R_OK) else ()))
    return [path for path, name in names if name.startswith(Path(NAME).stem) and name.endswith(Path(NAME).suffix)]


def read_corrections(given: Given, place: Path, pairs: list[Pair]) -> Corrections:
    """`place` is the table or folder that `pairs` were read from."""
    if given is not None:
        files = {
            Path(path): read_marks(Path(path)) for path in ([given] if isinstance(given, str | os.PathLike) else given)
        }
    else:
        files = {path: read_marks(path) for path in _in_folder(place if place.is_dir() else place.parent)}
        ours = {side.fingerprint for pair in pairs for side in (pair.source, pair.target)}
        # A file beside a folder may belong to its neighbour.
        for path in _in_folder(Path(os.path.normpath(place / ".."))) if place.is_dir() else ():
            marks = read_marks(path)
            if any(take.fingerprint in ours for mark in marks for part in mark.parts for take in part.takes):
                files[path] = marks
    unique = {mark.key: mark for marks in files.values() for mark in marks}
    if len(unique) > MOST_MARKS:
        raise PhraseboxError(
            f"The corrections hold more than {MOST_MARKS:,} marks. Mark patterns or fillers, not their sentences."
        )
    return Corrections(list(files), list(unique.values()))
