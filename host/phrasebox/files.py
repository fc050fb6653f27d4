"""Writing files so that a failure leaves the old one whole."""

import os
from pathlib import Path

from phrasebox.errors import PhraseboxError


def write_atomically(path: Path, data: bytes) -> None:
    partial = path.parent / f".{path.name}.{os.getpid()}.part"
    try:
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise PhraseboxError(f'Cannot write "{path}": {error.strerror}. Choose another place.') from None


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PhraseboxError(f'Cannot make the folder "{folder}": {error.strerror}. Name another.') from None
