"""The folder that a session fills. Its files are the only record of progress, so nothing can fall out of step."""

import itertools
import re
from pathlib import Path

import numpy as np

from phrasebox.corpus.audio import wav_bytes
from phrasebox.corpus.entry import SIDES
from phrasebox.corpus.finder import children, folded
from phrasebox.corpus.folders import LABEL_SUFFIX, phrase_stem, read_label, side_folders, sounds_by_name
from phrasebox.errors import PhraseboxError
from phrasebox.files import write_atomically

_LONGEST_HINT = 40  # characters of a label in a file name


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folders = {side: folder / side for side in SIDES}
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._folders |= side_folders(folder)
            for side_folder in self._folders.values():
                side_folder.mkdir(exist_ok=True)
        except OSError as error:
            raise PhraseboxError(f'Cannot record into "{folder}": {error.strerror}. Choose another folder.') from None
        self._sounds = {side: sounds_by_name(self._folders[side]) for side in SIDES}
        labels = [path for path in children(self._folders["target"]) if path.suffix == LABEL_SUFFIX]
        self._stems = {read_label(path): path.stem for path in labels}
        names = itertools.chain(*self._sounds.values(), self._stems.values())
        self._last_number = max((int(found[0]) for name in names if (found := re.match(r"\d{1,4}", name))), default=0)

    def recorded_labels(self) -> list[str]:
        return [label for label, stem in self._stems.items() if any(self.find(side, stem) for side in SIDES)]

    def stem_of(self, label: str) -> str | None:
        return self._stems.get(label)

    def untranslated_stems(self) -> list[str]:
        return list(
            dict.fromkeys(stem for stem in map(phrase_stem, self._sounds["source"]) if not self.find("target", stem))
        )

    def label_of(self, stem: str) -> str:
        return next((label for label, each in self._stems.items() if folded(each) == folded(stem)), "")

    def count_pairs(self) -> int:
        return sum(1 for name in self._sounds["source"] if self.find("target", phrase_stem(name)))

    def find(self, side: str, stem: str) -> Path | None:
        return next(iter(self._sounds[side].get(folded(stem), ())), None)

    def new_stem(self, label: str) -> str:
        """A name for a new pair, such as `014-take-two-tablets`."""
        self._last_number += 1
        hint = "-".join(re.findall(r"\w+", label.lower()))[:_LONGEST_HINT]
        stem = f"{self._last_number:03}-{hint}".rstrip("-")
        if label:
            # With its signature, no editor or reader has to guess the encoding of so short a text.
            _write_new(self._folders["target"] / (stem + LABEL_SUFFIX), f"{label}\n".encode("utf-8-sig"))
            self._stems[label] = stem
        return stem

    def save(self, side: str, stem: str, samples: np.ndarray) -> None:
        path = self._folders[side] / f"{stem}.wav"
        _write_new(path, wav_bytes(samples))
        self._sounds[side][folded(stem)] = [path]


def _write_new(path: Path, data: bytes) -> None:
    try:
        path.touch(exist_ok=False)  # claims the name, even against another program recording into this folder
    except FileExistsError:
        raise PhraseboxError(f'"{path}" has appeared meanwhile, and was left as it is. Run this again.') from None
    except OSError as error:
        raise PhraseboxError(f'Cannot write "{path}": {error.strerror}. Mend that and run this again.') from None
    try:
        write_atomically(path, data)
    except BaseException:
        path.unlink()
        raise
