"""Text files in whatever encoding they were saved."""

from pathlib import Path

import charset_normalizer

from phrasebox.corpus.limits import MOST_TEXT_MEGABYTES
from phrasebox.errors import PhraseboxError


def read_text(path: Path) -> str:
    most = MOST_TEXT_MEGABYTES * 2**20
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise PhraseboxError(f'Cannot read "{path}": {error.strerror}. Check its name and folder.') from None
    if len(data) > most:
        raise PhraseboxError(f'"{path}" is larger than {MOST_TEXT_MEGABYTES} MB. Keep only the phrasebook in it.')
    text = charset_normalizer.from_bytes(data).best()
    if text is None:
        raise PhraseboxError(f'"{path}" is not a text file. Save it as UTF-8 text, or a spreadsheet as "CSV UTF-8".')
    return str(text)
