"""A folder holding `source/` and `target/`, whose files are matched by name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from phrasebox.corpus.entry import SIDES, Entry
from phrasebox.corpus.finder import Finder, children, descendants, folded, is_sound
from phrasebox.corpus.pair import Unused
from phrasebox.corpus.text import read_text
from phrasebox.errors import PhraseboxError

LABEL_SUFFIX = ".txt"
# Not "name (2)": phones number unrelated recordings that way.
_TAKE = re.compile(r"\.take\d+$")


def take_stem(stem: str, take: int) -> str:
    return stem if take == 1 else f"{stem}.take{take}"


def phrase_stem(stem: str) -> str:
    """The name that all the takes of a phrase share."""
    return _TAKE.sub("", stem)


def side_folders(folder: Path) -> dict[str, Path]:
    """Those of `source/` and `target/` that the folder holds, in any letter case."""
    return {folded(path.name): path for path in children(folder) if folded(path.name) in SIDES and path.is_dir()}


def read_label(target: Path) -> str:
    """What the text file beside a target says, or else the target's name."""
    try:
        return read_text(target.with_suffix(LABEL_SUFFIX)).strip()
    except PhraseboxError:
        return target.stem


def read_folders(folder: Path, finder: Finder) -> Iterator[Entry | Unused]:
    sides = side_folders(folder)
    sources, targets = (sounds_by_name(sides[side]) for side in SIDES)
    answered = set()
    for name, paths in sources.items():
        origin = finder.name(paths[0])
        phrase = name if name in targets else phrase_stem(name)
        partners = targets.get(phrase, [])
        answered.add(phrase)
        if not partners:
            yield _alone(origin, "target")
        elif len(paths) > 1 or len(partners) > 1:
            twins = " and ".join(f'"{finder.name(path)}"' for path in (paths if len(paths) > 1 else partners))
            yield Unused(origin, f"{twins} have the same name. Remove or rename one.")
        else:
            yield Entry(finder.clip(paths[0]), finder.clip(partners[0]), origin, read_label(partners[0]))
    for name, paths in targets.items():
        if name not in answered:
            yield _alone(finder.name(paths[0]), "source")


def sounds_by_name(folder: Path) -> dict[str, list[Path]]:
    sounds = defaultdict(list)
    for path in filter(is_sound, descendants(folder)):
        sounds[folded(path.relative_to(folder).with_suffix("").as_posix())].append(path)
    return dict(sorted(sounds.items()))


def _alone(origin: str, lacking: str) -> Unused:
    return Unused(origin, f"No file in {lacking}/ has this name. Record its partner, or give the two the same name.")
