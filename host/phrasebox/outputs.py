"""Choosing the files that translations go to, before any is written."""

import itertools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from phrasebox.errors import PhraseboxError


def names_in(folder: Path, inputs: Sequence[Path]) -> list[Path]:
    """A WAV file for each input, named after it. Later inputs of one name get -2, -3 and so on."""
    # Case is ignored, as many file systems ignore it.
    taken = {path.stem.casefold() for path in inputs}
    seen = set()
    outputs = []
    for path in inputs:
        stem = path.stem
        if stem.casefold() in seen:
            numbered = (f"{path.stem}-{number}" for number in itertools.count(2))
            stem = next(name for name in numbered if name.casefold() not in taken)
            taken.add(stem.casefold())
        seen.add(stem.casefold())
        outputs.append(folder / f"{stem}.wav")
    return outputs


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that is an input, by any name or link, or that is not a WAV file."""
    protected = {_identity(path): path for path in inputs}
    for output in outputs:
        if clash := protected.get(_identity(output)):
            raise PhraseboxError(f'Writing "{output}" would replace the input "{clash}". Choose another place.')
        if os.path.isdir(output):
            raise PhraseboxError(f'"{output}" is a folder. Give a file name, or use --out-dir.')
        if output.suffix.lower() != ".wav":
            raise PhraseboxError(f'Translations are WAV files, and "{output}" is not. End its name with .wav.')


def clear_outputs(outputs: Iterable[Path]) -> None:
    """Make their folders and remove what an earlier run left, which would pass for this run's translation."""
    for output in outputs:
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            output.unlink(missing_ok=True)
        except OSError as error:
            raise PhraseboxError(f'Cannot write "{output}": {error.strerror}. Choose another place.') from None


def _identity(path: Path) -> object:
    real = os.path.realpath(path)  # also sees through a folder that is yet to be made, as in new/../a.wav
    try:
        status = os.stat(real)
    except OSError:
        return real
    return status.st_dev, status.st_ino
