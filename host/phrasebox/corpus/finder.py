"""Finding the sound files that a table or an annotation names, though it was written on another computer."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from phrasebox.corpus.entry import Clip
from phrasebox.errors import PhraseboxError


def folded(name: str) -> str:
    """Equal for names that Windows or macOS would take for the same."""
    return unicodedata.normalize("NFC", name).casefold()


class Finder:
    """Looks for files from one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._outsiders: dict[Path, str] = {}

    def clip(self, written: str) -> Clip:
        spelling = PureWindowsPath(written)  # which splits at either kind of slash
        if not spelling.anchor:
            if path := self._follow(spelling.parts):
                return Clip(path.resolve(), written)
        elif os.path.isfile(written):
            path = Path(written).resolve()
            return Clip(path, self._relative_name(path))
        else:
            # The folder has moved, so only the end of the path still holds.
            for first in range(1, len(spelling.parts)):
                if path := self._follow(spelling.parts[first:]):
                    return Clip(path.resolve(), "/".join(spelling.parts[first:]))
        raise PhraseboxError(f'"{written}" is missing. Correct the name, or copy the file into "{self._folder.name}".')

    def _relative_name(self, path: Path) -> str:
        if path.is_relative_to(self._folder):
            return path.relative_to(self._folder).as_posix()
        # The folders above could name a person. A number keeps files of one name apart.
        return self._outsiders.setdefault(path, f"elsewhere-{len(self._outsiders) + 1}/{path.name}")

    def _follow(self, parts: Sequence[str]) -> Path | None:
        path = self._folder
        for part in parts:
            if not os.path.exists(path / part):
                alike = self._listing(path).get(folded(part), [])
                if len(alike) != 1:
                    return None
                part = alike[0]
            path /= part
        return path if os.path.isfile(path) else None

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list)
            with suppress(OSError):
                for name in os.listdir(folder):
                    self._listings[folder][folded(name)].append(name)
        return self._listings[folder]
