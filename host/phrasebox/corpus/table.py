"""A CSV or TSV table with a row for each pair."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from phrasebox.corpus.entry import SIDES, Clip, Entry
from phrasebox.corpus.finder import Finder, is_sound
from phrasebox.corpus.limits import MOST_PAIRS, check_pair_count
from phrasebox.corpus.pair import Unused
from phrasebox.corpus.text import read_text
from phrasebox.corpus.times import decimal_marks, parse_seconds
from phrasebox.errors import PhraseboxError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_TIMES = ("source start", "source end", "target start", "target end")
_COLUMNS = (*SIDES, *_TIMES, "label")


@dataclass(frozen=True)
class _Row:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # by column, none of them empty
    overflows: bool


def read_table(path: Path, finder: Finder) -> Iterator[Entry | Unused]:
    rows = list(itertools.islice(_rows(path), MOST_PAIRS + 1))
    check_pair_count(len(rows), path)
    marks = decimal_marks(row.cells[column] for row in rows for column in _TIMES if column in row.cells)
    for row in rows:
        origin = f"{path.name}, row {row.number}"
        clips, faults = [], []
        for side in SIDES:
            try:
                clips.append(_timed(_file(row, side, path.parent, finder), row, side, marks))
            except PhraseboxError as error:
                faults.append(str(error))
        if faults:
            yield Unused(origin, " ".join(dict.fromkeys(faults)))
        else:
            yield Entry(clips[0], clips[1], origin, row.cells.get("label", ""))


def _file(row: _Row, side: str, folder: Path, finder: Finder) -> Clip:
    if not (written := row.cells.get(side)):
        raise PhraseboxError(f"The {side} cell is empty. Name a sound file or remove the row.")
    if not (path := finder.find(written, folder)):
        advice = "Give its path from the table's folder, or remove the row."
        if not written.isascii():
            advice += ' If its letters look wrong here, save the table as "CSV UTF-8".'
        raise PhraseboxError(f'"{written}" is missing. {advice}')
    return finder.clip(path, None if PureWindowsPath(written).anchor else written)


def _timed(clip: Clip, row: _Row, side: str, marks: set[str]) -> Clip:
    start, end = row.cells.get(f"{side} start"), row.cells.get(f"{side} end")
    if not start and not end:
        return clip
    if row.overflows:  # an unquoted decimal comma shifts the cells, which would give other times
        raise PhraseboxError("The row has more cells than the header. Put quotes around a cell that holds a separator.")
    if not start or not end:
        raise PhraseboxError(f"The {side} has only one of its start and end. Give both, or neither for the whole file.")
    return clip.between(parse_seconds(start, marks), parse_seconds(end, marks))


def _rows(path: Path) -> Iterator[_Row]:
    try:
        header, records = _header_and_records(read_text(path), path)
        columns = _columns(header, path)
        for number, cells in records:
            known = {column: cell for column, cell in zip(columns, cells, strict=False) if cell and column in _COLUMNS}
            if any(map(_holds_rows, cells)):
                raise PhraseboxError(
                    f"{path}, row {number}: an open quote takes in the rows below. Close or remove it."
                )
            if known and cells != header:
                yield _Row(number, known, overflows=any(cells[len(columns) :]))
    except csv.Error as error:
        raise PhraseboxError(f'"{path}" is not a valid table: {error}. Look for a quote that is not closed.') from None


def _holds_rows(cell: str) -> bool:
    """A note may run over several lines, but not one that lists recordings as a row does."""
    later_lines = cell.splitlines()[1:]
    return any(is_sound(Path(part.strip(' "'))) for line in later_lines for part in re.split(f"[{_SEPARATORS}]", line))


def _header_and_records(text: str, path: Path) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        records = enumerate(([cell.strip() for cell in cells] for cells in reader), start=1)
        for _, cells in itertools.islice(records, _HEADER_WITHIN_ROWS):
            if set(SIDES) <= set(map(_heading, cells)):
                return cells, records
    raise PhraseboxError(f'"{path}" has no header row. Put "source" and "target" above the two columns of file names.')


def _heading(cell: str) -> str:
    """`Source_Start`, `sourceStart` and `Source start (s)` are all `source start`."""
    words = re.findall(r"source|target|start|end|[^\W_]+", cell.casefold())
    return " ".join(word for word in words if word not in ("file", "path", "time", "s", "sec", "seconds"))


def _columns(header: list[str], path: Path) -> list[str]:
    columns = [_heading(cell) for cell in header]
    side = "source"
    for index, column in enumerate(columns):
        if column in SIDES:
            side = column
        elif column in ("start", "end"):
            # Once, it is the source's. Twice, each belongs to the file on its left.
            twice = sum(_heading(cell) == column for cell in header) > 1
            columns[index] = f"{side if twice else 'source'} {column}"
    for column in _COLUMNS:
        if columns.count(column) > 1:
            raise PhraseboxError(f'"{path}" has two columns for "{column}". Remove or rename one.')
    return columns
