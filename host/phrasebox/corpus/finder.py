"""Finding the sound files that a table or an annotation names, though it was written on another computer."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath

from phrasebox.corpus.entry import Clip
from phrasebox.errors import PhraseboxError

# For telling recordings from the notes and thumbnails beside them. A file that a table names may have any suffix.
SOUND_SUFFIXES = frozenset(
    ".3gp .3gpp .aac .aif .aiff .amr .au .caf .flac .m4a .mka .mov .mp3 .mp4 .oga .ogg .opus .wav .webm .wma".split()  # noqa: SIM905
)
_DEEPEST = 4  # folders; a SayMore project needs three


def folded(name: str) -> str:
    """Equal for names that Windows or macOS would take for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def is_sound(path: Path) -> bool:
    return path.suffix.lower() in SOUND_SUFFIXES


def children(folder: Path) -> list[Path]:
    """In order of name, without hidden files such as the `._` twins that macOS leaves on a memory card."""
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise PhraseboxError(f'Cannot read "{folder}": {error.strerror}. Name a folder that you can open.') from None


def descendants(folder: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    for path in children(folder):
        yield path
        if depth > 1 and os.path.isdir(path) and os.access(path, os.R_OK):
            yield from descendants(path, depth - 1)


class Finder:
    """Makes clips whose names are relative to the phrasebook's folder."""

    def __init__(self, root: Path) -> None:
        self._root = Path(os.path.abspath(root))
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._outsiders: dict[Path, str] = {}

    def name(self, path: Path) -> str:
        path = Path(os.path.abspath(path))
        if path.is_relative_to(self._root):
            name = path.relative_to(self._root).as_posix()
        else:
            # The folders above could name a person. A number keeps files of one name apart.
            name = self._outsiders.setdefault(path, f"elsewhere-{len(self._outsiders) + 1}/{path.name}")
        return name.encode(errors="replace").decode()  # an archive may have left bytes that are not text

    def clip(self, path: Path, name: str | None = None) -> Clip:
        return Clip(Path(os.path.realpath(path)), name or self.name(path))

    def find(self, written: str, folder: Path) -> Path | None:
        """The file that a document in `folder` means by a path."""
        spelling = PureWindowsPath(written)  # which splits at either kind of slash
        if not spelling.anchor:
            return self._follow(folder, spelling.parts)
        if os.path.isfile(written):
            return Path(written)
        # The folder has moved, so only the end of the path still holds.
        endings = (self._follow(folder, spelling.parts[first:]) for first in range(1, len(spelling.parts)))
        return next(filter(None, endings), None)

    def sound_named(self, stem: str, folder: Path) -> Path:
        """The recording with this stem in `folder`, or else the only one in the whole phrasebook."""
        everywhere = self._sounds_by_stem.get(folded(stem), [])
        found = [path for path in everywhere if path.parent == Path(os.path.abspath(folder))] or everywhere
        found = [path for path in found if path.suffix.lower() == ".wav"] or found  # the original, not its copies
        if not found:
            raise PhraseboxError(f'The recording "{stem}" is missing. Copy it into "{folder}".')
        if len(found) > 1:
            names = " and ".join(f'"{self.name(path)}"' for path in found)
            raise PhraseboxError(f'{names} could each be the recording "{stem}". Keep only the right one.')
        return found[0]

    @cached_property
    def _sounds_by_stem(self) -> dict[str, list[Path]]:
        sounds = defaultdict(list)
        for path in filter(is_sound, descendants(self._root)):
            sounds[folded(path.stem)].append(path)
        return sounds

    def _follow(self, path: Path, parts: Sequence[str]) -> Path | None:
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
            for name in os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else ():
                self._listings[folder][folded(name)].append(name)
        return self._listings[folder]
