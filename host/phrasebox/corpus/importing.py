"""Reading a phrasebook in any of its forms."""

import itertools
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from phrasebox.corpus.aikuma import read_aikuma
from phrasebox.corpus.elan import read_elan
from phrasebox.corpus.entry import SIDES, Entry
from phrasebox.corpus.finder import Finder, descendants, is_sound
from phrasebox.corpus.folders import read_folders, side_folders
from phrasebox.corpus.limits import MOST_PAIRS, check_pair_count
from phrasebox.corpus.loading import load
from phrasebox.corpus.pair import Corpus, Unused
from phrasebox.corpus.praat import read_praat
from phrasebox.corpus.saymore import ANNOTATIONS, read_saymore
from phrasebox.corpus.table import read_table
from phrasebox.errors import PhraseboxError

Importer = Callable[[Path, Finder], Iterator[Entry | Unused]]

_BY_SUFFIX: dict[str, Importer] = {".map": read_aikuma, ".eaf": read_elan, ".textgrid": read_praat}
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_USUAL_TABLE = "pairs.csv"
_FORMS = "a table of pairs, a folder with source/ and target/, or files from SayMore, Lig-Aikuma, ELAN or Praat"


def read_corpus(path: Path | str) -> Corpus:
    """The pairs of a phrasebook, and those that cannot be used, each with its reason."""
    path = Path(path)
    # Both halves of a pair may be reported alone. Past that there is no need to look further.
    entries = list(itertools.islice(_entries(path), 2 * MOST_PAIRS + 2))
    check_pair_count(max(len(entries) // 2, sum(isinstance(entry, Entry) for entry in entries)), path)
    if not entries:
        raise PhraseboxError(f'"{path}" holds no pairs. Give {_FORMS}.')
    return load(entries)


def _entries(path: Path) -> Iterator[Entry | Unused]:
    finder = Finder(path.parent)
    if not os.path.exists(path):
        raise PhraseboxError(f'"{path}" does not exist. Check its name and folder.')
    if annotations := _saymore_annotations(path):
        return read_saymore(annotations, finder)
    if path.is_dir():
        return _folder_entries(path)
    if path.suffix.lower() in _WORKBOOKS:
        raise PhraseboxError(f'"{path}" is a workbook. Save it as "CSV UTF-8" in the same folder, and give that file.')
    if is_sound(path):
        raise PhraseboxError(f'"{path}" is a recording on its own. Give {_FORMS}.')
    return _BY_SUFFIX.get(path.suffix.lower(), read_table)(path, finder)


def _saymore_annotations(path: Path) -> Path | None:
    """The folder of oral annotations, given itself, its recording, or the ELAN file of its written ones."""
    recording = path.name.removesuffix(ANNOTATIONS).removesuffix(".annotations.eaf")
    annotations = path.parent / (recording + ANNOTATIONS)
    return annotations if os.path.isdir(annotations) else None


def _folder_entries(folder: Path) -> Iterator[Entry | Unused]:
    finder = Finder(folder)
    table = finder.find(_USUAL_TABLE, folder)
    has_sides = len(side_folders(folder)) == len(SIDES)
    if table and has_sides:
        raise PhraseboxError(
            f'"{folder}" holds both {table.name} and source/ and target/, which may pair the files differently. '
            f'Give "{table}", or move it away to match the files by name.'
        )
    if table:
        return read_table(table, finder)
    return read_folders(folder, finder) if has_sides else _annotated_entries(folder, finder)


def _annotated_entries(folder: Path, finder: Finder) -> Iterator[Entry | Unused]:
    """Everything annotated in a project's folder. One bad file does not hide the rest."""
    for path in descendants(folder):
        annotations = _saymore_annotations(path)
        if annotations and annotations != path:
            continue
        if importer := read_saymore if annotations else _BY_SUFFIX.get(path.suffix.lower()):
            try:
                yield from importer(path, finder)
            except PhraseboxError as error:
                yield Unused(finder.name(path), str(error))
