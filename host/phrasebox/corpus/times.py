"""Times as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

from phrasebox.errors import PhraseboxError

_CLOCK = re.compile(r"(?:(?:(\d{1,2}):)?(\d{1,3}):(?=[0-5]\d(?!\d)))?(\d+(?:[.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?")
_GROUPED = re.compile(r"\d{1,2}(?:[\s'\u2019]\d{3}(?:[.,]\d+)?|,\d{3}\.\d+|\.\d{3},\d+)")
_PERHAPS_GROUPED = re.compile(r"[1-9]\d?([.,])\d{3}")


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that these cells use before a fraction, where they cannot be grouping thousands."""
    plain = (cell for cell in cells if not _PERHAPS_GROUPED.fullmatch(cell))
    return {found[1] for cell in plain if (found := re.search(r"([.,])\d+$", cell))}


def parse_seconds(cell: str, marks: set[str]) -> float:
    """Seconds from `62.5`, `62,5 s`, `1:02.5` or `0:01:02,5`. `marks` are the table's `decimal_marks`."""
    text = unicodedata.normalize("NFKC", cell).lower().removesuffix("s").strip()
    if (doubt := _PERHAPS_GROUPED.fullmatch(text)) and marks - {doubt[1]}:
        raise PhraseboxError(
            f'The time "{cell}" is ambiguous, as other rows have another decimal mark. '
            "Write all the times with one mark and no thousands separator."
        )
    if _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text, count=1)
    if not (clock := _CLOCK.fullmatch(text)):
        raise PhraseboxError(f'"{cell}" is not a time. Write seconds, such as 62.5, or minutes and seconds, as 1:02.5.')
    hours, minutes, seconds, exponent = clock.groups("")
    return int(hours or 0) * 3600 + int(minutes or 0) * 60 + float(seconds.replace(",", ".") + exponent)
