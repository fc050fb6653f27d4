"""Text files in whatever encoding they were saved."""

from contextlib import suppress
from pathlib import Path

import charset_normalizer

from phrasebox.corpus.limits import MOST_TEXT_MEGABYTES
from phrasebox.errors import PhraseboxError


def check_text_file(path: Path) -> None:
    """Refuse a file that cannot be opened, or is too large to parse."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise PhraseboxError(f'Cannot read "{path}": {error.strerror}. Check its name and folder.') from None
    if path.stat().st_size > MOST_TEXT_MEGABYTES * 2**20:
        raise PhraseboxError(f'"{path}" is larger than {MOST_TEXT_MEGABYTES} MB. Keep only the phrasebook in it.')


def read_text(path: Path) -> str:
    check_text_file(path)
    data = path.read_bytes()
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:  # as UTF-16 has
            return data.decode("utf-8-sig")  # a guess can pass over UTF-8 that has rare letters
    text = charset_normalizer.from_bytes(data).best()
    if text is None:
        raise PhraseboxError(f'"{path}" is not a text file. Save it as UTF-8 text, or a spreadsheet as "CSV UTF-8".')
    return str(text)
