"""Text files in whatever encoding they were saved."""

from pathlib import Path

import chardet

from phrasebox.corpus.limits import MOST_TEXT_MEGABYTES
from phrasebox.errors import PhraseboxError

_MOST_BYTES = MOST_TEXT_MEGABYTES * 2**20


def check_text_file(path: Path) -> None:
    """Refuse a file that cannot be opened, or is too large to parse."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise PhraseboxError(f'Cannot read "{path}": {error.strerror}. Check its name and folder.') from None
    if path.stat().st_size > _MOST_BYTES:
        raise PhraseboxError(f'"{path}" is larger than {MOST_TEXT_MEGABYTES} MB. Keep only the phrasebook in it.')


def read_text(path: Path) -> str:
    check_text_file(path)
    data = path.read_bytes()
    encoding = chardet.detect(data, max_bytes=_MOST_BYTES, prefer_superset=True)["encoding"]
    if encoding is None:
        raise PhraseboxError(f'"{path}" is not a text file. Save it as UTF-8 text, or a spreadsheet as "CSV UTF-8".')
    return data.decode(encoding, "replace")
