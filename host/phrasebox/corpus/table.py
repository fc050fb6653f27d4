"""A CSV or TSV table with a row for each pair."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from phrasebox.corpus.entry import Clip, Entry
from phrasebox.corpus.finder import Finder
from phrasebox.corpus.pair import Unused
from phrasebox.corpus.text import read_text
from phrasebox.corpus.times import decimal_marks, parse_seconds
from phrasebox.errors import PhraseboxError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_SIDES = ("source", "target")
_TIMES = ("source start", "source end", "target start", "target end")
_COLUMNS = (*_SIDES, *_TIMES, "label")

Row = dict[str, str]  # by column, with no empty cells


def read_table(path: Path) -> Iterator[Entry | Unused]:
    rows = dict(_rows(path))
    marks = decimal_marks(row[column] for row in rows.values() for column in _TIMES if column in row)
    finder = Finder(path.parent)
    for number, row in rows.items():
        origin = f"{path.name}, row {number}"
        clips, faults = [], []
        for side in _SIDES:
            try:
                clips.append(_clip(row, side, finder, marks))
            except PhraseboxError as error:
                faults.append(str(error))
        if faults:
            yield Unused(origin, " ".join(dict.fromkeys(faults)))
        else:
            yield Entry(clips[0], clips[1], origin, row.get("label", ""))


def _clip(row: Row, side: str, finder: Finder, marks: set[str]) -> Clip:
    if "overflow" in row:
        raise PhraseboxError("The row has more cells than the header. Put quotes around a cell that holds a comma.")
    if side not in row:
        raise PhraseboxError(f"The {side} cell is empty. Name a sound file or remove the row.")
    clip = finder.clip(row[side])
    start, end = row.get(f"{side} start"), row.get(f"{side} end")
    if start and end:
        return clip.between(parse_seconds(start, marks), parse_seconds(end, marks))
    if start or end:
        raise PhraseboxError(f"The {side} has only one of its start and end. Give both, or neither for the whole file.")
    return clip


def _rows(path: Path) -> Iterator[tuple[int, Row]]:
    """The rows under the header, numbered as a spreadsheet shows them."""
    try:
        header, records = _header_and_records(read_text(path), path)
        columns = _columns(header, path)
        for number, cells in records:
            row = {column: cell for column, cell in zip(columns, cells, strict=False) if cell and column in _COLUMNS}
            # An unquoted decimal comma shifts the cells, which would give other times without a sign.
            if any(cells[len(columns) :]) and row.keys() & _TIMES:
                row["overflow"] = "yes"
            if row and cells != header:
                yield number, row
    except csv.Error as error:
        raise PhraseboxError(f'"{path}" is not a sound table: {error}. Look for a quote that is not closed.') from None


def _header_and_records(text: str, path: Path) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        records = enumerate(([cell.strip() for cell in cells] for cells in reader), start=1)
        for _, cells in itertools.islice(records, _HEADER_WITHIN_ROWS):
            if set(_SIDES) <= set(map(_heading, cells)):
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
        if column in _SIDES:
            side = column
        elif column in ("start", "end"):
            # Once, it is the source's. Twice, each belongs to the file on its left.
            twice = sum(_heading(cell) == column for cell in header) > 1
            columns[index] = f"{side if twice else 'source'} {column}"
    for column in _COLUMNS:
        if columns.count(column) > 1:
            raise PhraseboxError(f'"{path}" has two columns for "{column}". Remove or rename one.')
    return columns
